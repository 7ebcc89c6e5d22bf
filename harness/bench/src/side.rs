//! Builds and times kernels on one side of a comparison: clforge, or another implementation of OpenCL C.

use std::time::Duration;

use clforge_compiler::{Inlining, Source};
use clforge_harness::Error;
use clforge_harness::worker::{self, BuiltProgram, Compiler, Failure, LibraryChoice, Worker};
use clforge_runtime::{Code, Device, Launch};

use crate::platform::{Peers, Platform};

/// One implementation under measurement. Each has its own process, as a runtime loads its own LLVM and C++ library.
pub(crate) struct Side {
    device: Device,
    worker: Worker,
    /// The source of the last launch, and its program.
    last: Option<(String, BuiltProgram)>,
    /// The version of the platform's driver, which is known once the platform has started.
    pub(crate) version: Option<String>,
    /// Whether the worker has a process in which the platform is open.
    is_started: bool,
    /// Whether the platform may use all cores while it is timed.
    pub(crate) uses_all_cores: bool,
}

impl Side {
    pub(crate) fn ours(device: Device, peers: &Peers) -> Result<Self, Error> {
        match Platform::ours(device, peers)? {
            Some(driver) => Self::of(&driver),
            None => Ok(Self::new(device, Worker::new(worker::DEFAULT_TIME_LIMIT))),
        }
    }

    /// Intel's runtime and PoCL, where they are installed.
    pub(crate) fn others(peers: &Peers) -> Result<[Option<Self>; 2], Error> {
        let [intel, pocl] = Platform::others(peers)?.map(|each| each.as_ref().map(Self::of));
        Ok([intel.transpose()?, pocl.transpose()?])
    }

    pub(crate) fn of(platform: &Platform) -> Result<Self, Error> {
        // A launch has the time limit of a compilation, as a platform may compile a kernel only at its launch.
        let mut worker = Worker::new(worker::COMPILE_TIME_LIMIT);
        for (variable, value) in &platform.environment {
            worker = worker.with(variable, value);
        }
        Ok(Self::new(Device::in_loader(platform.name)?, worker))
    }

    fn new(device: Device, worker: Worker) -> Self {
        Self { device, worker, last: None, version: None, is_started: false, uses_all_cores: false }
    }

    /// Opens the platform, if this side is one that is not yet open.
    pub(crate) fn start(&mut self) -> Result<(), Error> {
        if self.device.has_own_builtins() && !self.is_started {
            self.version = self.worker.driver_version(self.device)?;
            self.is_started = true;
        }
        Ok(())
    }

    /// The peak resident memory of the side's process.
    pub(crate) fn peak_bytes(&mut self) -> Result<u64, Error> {
        Ok(worker::peak_bytes(&mut self.worker)?)
    }

    /// Returns the shortest time of `repeats` launches, and the final bytes of the first argument. If this is a
    /// platform's first launch, its process is first pinned to one core, unless it may use all.
    pub(crate) fn time(
        &mut self,
        source: &str,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<u8>), Error> {
        if self.device.has_own_builtins() && !self.is_started && !self.uses_all_cores {
            self.worker.keep_to_one_core()?;
        }
        let program = self.program(source)?;
        let (_, program) = self.last.insert((source.into(), program));
        let result = self.worker.time(program, launch.clone(), repeats);
        // These failures end the worker's process, and the next one must be pinned again.
        self.is_started &= !matches!(result, Err(Failure::Fault(_) | Failure::TimedOut(_)));
        let (time, mut outputs) = result?;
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
            let options = ["-cl-std=CL3.0".into()];
            let spir = Source::new("the benchmark's kernel", source).to_spir(&options)?.module;
            return Ok(self.worker.build(&spir, &LibraryChoice::Own, self.device, Inlining::On)?);
        }
        self.start()?;
        Ok(BuiltProgram::from_code(self.device, Code::source(source)))
    }
}
