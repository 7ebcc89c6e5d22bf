//! An implementation of OpenCL C that is being timed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_compiler::{Inlining, Source};
use clforge_runtime::Launch;

use crate::worker::{self, Compiler, LibraryChoice, Program, Worker};
use crate::{Device, Error};

/// Where the peers are.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// SLEEF's shared library. Without one, the system's is used if there is one.
    pub sleef: Option<PathBuf>,
    /// The conda environment that has `intel-opencl-rt`.
    pub intel: Option<PathBuf>,
    /// The one that has `pocl-cpu`.
    pub pocl: Option<PathBuf>,
    /// The folder that has `clforge.icd`. With one, clforge is timed through the OpenCL API, as its peers are.
    pub driver: Option<PathBuf>,
}

enum Route {
    /// With a part of the platform's name.
    Platform(&'static str),
    /// With the last program, after its source.
    Direct(Box<Device>, Option<(String, Program)>),
}

/// Each has a process of its own, as a runtime brings its own LLVM and C++ library.
pub(super) struct Side {
    route: Route,
    worker: Worker,
    /// A platform's, once it has run.
    pub(super) version: Option<String>,
}

impl Side {
    pub(super) fn ours(device: Device, peers: &Peers) -> Result<Self, Error> {
        let worker =
            Worker::new(worker::DEFAULT_TIME_LIMIT).with("CLFORGE_TARGET", device.target.name);
        match &peers.driver {
            Some(vendors) => Self::platform(worker, "clforge's driver", "clforge", vendors),
            None => Ok(Self { route: Route::Direct(device.into(), None), worker, version: None }),
        }
    }

    /// Intel's runtime and PoCL, where they are installed.
    pub(super) fn others(peers: &Peers) -> Result<[Option<Self>; 2], Error> {
        let open = |prefix: &Option<PathBuf>, what, name| {
            let of_prefix = |prefix: &Path| {
                let worker = Worker::new(worker::DEFAULT_TIME_LIMIT)
                    .with("LD_LIBRARY_PATH", prefix.join("lib"));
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
        Ok(Self {
            route: Route::Platform(name),
            worker: worker.with("OCL_ICD_VENDORS", vendors),
            version: None,
        })
    }

    /// The best of `repeats` launches, and the bytes of the first argument. A side whose first launch is timed keeps
    /// to one core.
    pub(super) fn time(
        &mut self,
        source: &str,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<u8>), Error> {
        self.launch(source, launch, Some(repeats))
    }

    /// A platform whose first launch is this one takes all the cores.
    pub(super) fn run(&mut self, source: &str, launch: &Launch) -> Result<Vec<u8>, Error> {
        Ok(self.launch(source, launch, None)?.1)
    }

    fn launch(
        &mut self,
        source: &str,
        launch: &Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Vec<u8>), Error> {
        let (time, mut outputs) = match &mut self.route {
            Route::Platform(name) => {
                let (platform, time, outputs) =
                    self.worker.on_platform(name, source, Some(launch.clone()), repeats)?;
                self.version = Some(platform.version);
                (time, outputs)
            }
            Route::Direct(device, last) => {
                let program = match last.take().filter(|(built, _)| built == source) {
                    Some((_, program)) => program,
                    None => {
                        let spir =
                            Source::new("the benchmark's kernel", source).to_spir(&[])?.module;
                        self.worker.build(&spir, &LibraryChoice::Own, **device, Inlining::On)?
                    }
                };
                let (_, program) = last.insert((source.into(), program));
                self.worker.time(program, launch.clone(), repeats.unwrap_or(1))?
            }
        };
        Ok((time, outputs.swap_remove(0)))
    }
}
