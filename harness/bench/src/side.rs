//! Builds and times kernels on one side of a comparison: clforge, or another implementation of OpenCL C.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_compiler::{Inlining, Source};
use clforge_harness::Error;
use clforge_harness::worker::{self, BuiltProgram, Compiler, LibraryChoice, Worker};
use clforge_runtime::{Code, Device, Launch};

/// The paths of the implementations that clforge is compared with, and of clforge's own driver.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// SLEEF's shared library. By default the system's is used, if it is installed.
    pub sleef: Option<PathBuf>,
    /// The conda environment that has `intel-opencl-rt`.
    pub intel: Option<PathBuf>,
    /// The conda environment that has `pocl-cpu`.
    pub pocl: Option<PathBuf>,
    /// The folder that has `clforge.icd`. With one, clforge is timed through the OpenCL API, as its peers are.
    pub driver: Option<PathBuf>,
}

/// One implementation under measurement. Each has its own process, as a runtime loads its own LLVM and C++ library.
pub(crate) struct Side {
    device: Device,
    worker: Worker,
    /// The source of the last launch, and its program.
    last: Option<(String, BuiltProgram)>,
    /// The version of the platform's driver, which is known once a program has been built.
    pub(crate) version: Option<String>,
}

impl Side {
    pub(crate) fn ours(device: Device, peers: &Peers) -> Result<Self, Error> {
        let Some(vendors) = &peers.driver else {
            return Ok(Self::new(device, Worker::new(worker::DEFAULT_TIME_LIMIT)));
        };
        let worker = platform_worker().with("CLFORGE_TARGET", device.target.name);
        Self::platform(worker, "clforge's driver", "clforge", vendors)
    }

    /// Opens NVIDIA's OpenCL driver by the name of its library, as the system may not list it as an ICD.
    pub(crate) fn nvidia() -> Result<Self, Error> {
        const LIBRARY: &str = "libnvidia-opencl.so.1";
        let worker =
            platform_worker().with("OCL_ICD_VENDORS", LIBRARY).with("OCL_ICD_FILENAMES", LIBRARY);
        Ok(Self::new(Device::in_loader("NVIDIA")?, worker))
    }

    fn new(device: Device, worker: Worker) -> Self {
        Self { device, worker, last: None, version: None }
    }

    /// Intel's runtime and PoCL, where they are installed.
    pub(crate) fn others(peers: &Peers) -> Result<[Option<Self>; 2], Error> {
        let open = |prefix: &Option<PathBuf>, what, name| {
            let of_prefix = |prefix: &Path| {
                let worker = platform_worker().with("LD_LIBRARY_PATH", prefix.join("lib"));
                Self::platform(worker, what, name, &prefix.join("etc/OpenCL/vendors"))
            };
            prefix.as_deref().map(of_prefix).transpose()
        };
        Ok([
            open(&peers.intel, "Intel's runtime", "Intel")?,
            open(&peers.pocl, "PoCL", "Portable")?,
        ])
    }

    fn platform(
        worker: Worker,
        what: &str,
        name: &'static str,
        vendors: &Path,
    ) -> Result<Self, Error> {
        if !vendors.is_dir() {
            return Err(Error::Input(format!(
                "cannot find {what}: there is no folder {}",
                vendors.display()
            )));
        }
        Ok(Self::new(Device::in_loader(name)?, worker.with("OCL_ICD_VENDORS", vendors)))
    }

    /// Returns the shortest time of `repeats` launches, and the final bytes of the first argument. If this is a
    /// platform's first launch, its process is first pinned to one core.
    pub(crate) fn time(
        &mut self,
        source: &str,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<u8>), Error> {
        if self.device.has_own_builtins() && self.version.is_none() {
            self.worker.keep_to_one_core()?;
        }
        let program = self.program(source)?;
        let (_, program) = self.last.insert((source.into(), program));
        let (time, mut outputs) = self.worker.time(program, launch.clone(), repeats)?;
        Ok((time, outputs.swap_remove(0)))
    }

    /// Runs a launch once. If this is a platform's first launch, the platform stays free to use all cores.
    pub(crate) fn run(&mut self, source: &str, launch: &Launch) -> Result<(), Error> {
        let program = self.program(source)?;
        let (_, program) = self.last.insert((source.into(), program));
        self.worker.run(program, launch.clone())?;
        Ok(())
    }

    /// The program of the last launch if it had this source, and otherwise a new one.
    fn program(&mut self, source: &str) -> Result<BuiltProgram, Error> {
        if let Some((_, program)) = self.last.take().filter(|(built, _)| built == source) {
            return Ok(program);
        }
        self.worker.unload_all();
        if !self.device.has_own_builtins() {
            let spir = Source::new("the benchmark's kernel", source).to_spir(&[])?.module;
            return Ok(self.worker.build(&spir, &LibraryChoice::Own, self.device, Inlining::On)?);
        }
        if self.version.is_none() {
            self.version = self.worker.driver_version(self.device)?;
        }
        Ok(BuiltProgram::from_code(self.device, Code::source(source)))
    }
}

/// A worker whose launches have the time limit of a compilation, as a platform may compile a kernel only at its launch.
fn platform_worker() -> Worker {
    Worker::new(worker::COMPILE_TIME_LIMIT)
}
