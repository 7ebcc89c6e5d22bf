//! A worker, as its parent sees it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clforge_runtime::{Device, Launch, Outputs, Platform};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::failure::Failure;
use crate::process::Process;
use crate::program::BuiltProgram;
use crate::protocol::{Reply, Request, out_of_turn, receive, send};
use crate::server;

/// The time that a kernel gets unless the user says otherwise.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// The time that a compiler gets.
pub const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// A worker. Its process starts on demand, and again after a failure. Linux ends that process with
/// the thread that started it, so keep a worker on one thread.
pub struct Worker {
    time_limit: Duration,
    environment: Vec<(&'static str, OsString)>,
    process: Option<Process>,
    /// Answers in place of the process, for a worker within this one.
    server: Option<server::Server>,
    loaded: HashSet<u64>,
    /// By label. Each OpenCL platform has a process of its own, with its own libraries.
    platforms: HashMap<&'static str, Worker>,
}

impl Worker {
    /// `time_limit` applies to each launch.
    pub fn new(time_limit: Duration) -> Self {
        Self {
            time_limit,
            environment: Vec::new(),
            process: None,
            server: None,
            loaded: HashSet::new(),
            platforms: HashMap::new(),
        }
    }

    /// A worker with no process and no time limit, for a GPU. Its kernels cannot harm this process, but one
    /// that crashes leaves the GPU unable to run more, and the rest are skipped.
    pub fn within_this_process() -> Self {
        Self { server: Some(server::Server::default()), ..Self::new(Duration::MAX) }
    }

    /// Sets a variable in the environment of its process.
    #[must_use]
    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// Gives its process what it needs to reach a platform.
    fn reaching(mut self, platform: &Platform) -> Self {
        self.environment.extend(platform.environment.iter().cloned());
        self
    }

    /// Makes it run kernels on one thread.
    #[must_use]
    pub fn on_one_thread(self) -> Self {
        self.with("RAYON_NUM_THREADS", "1")
    }

    fn ask(&mut self, request: Request, limit: Duration) -> Result<Reply, Failure> {
        if let Some(server) = &mut self.server {
            static CRASHED: AtomicBool = AtomicBool::new(false);
            return server.answer(request).map_err(|failure| {
                match CRASHED.fetch_or(matches!(failure, Failure::Fault(_)), Ordering::Relaxed) {
                    true => Failure::NeedsHardware(
                        "a kernel that ran before or beside it crashed on the GPU".into(),
                    ),
                    false => failure,
                }
            });
        }
        let loaded = std::mem::take(&mut self.loaded);
        let process = self.process.take().map_or_else(|| Process::start(&self.environment), Ok);
        let process = process
            .map_err(|error| Failure::Setup(format!("cannot start a worker process: {error}")))?;
        let socket = &process.socket;
        let reply = socket
            .set_read_timeout(Some(limit))
            .and_then(|()| send(socket, &request))
            .and_then(|()| receive(socket));
        match reply {
            // What a faulty kernel has done to the process is unknown, so it gets no more work.
            Ok(Err(fault @ Failure::Fault(_))) => Err(fault),
            Ok(reply) => {
                (self.process, self.loaded) = (Some(process), loaded);
                reply
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(Failure::TimedOut(limit))
            }
            Err(_) => Err(process.post_mortem()),
        }
    }

    /// Asks the function that the program gave to [`serve_if_asked`](crate::serve_if_asked).
    pub fn ask_other<A: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
    ) -> Result<A, Failure> {
        let bytes = postcard::to_stdvec(request)
            .map_err(|error| Failure::Setup(format!("cannot ask a worker: {error}")))?;
        match self.ask(Request::Other(bytes.into()), COMPILE_TIME_LIMIT)? {
            Reply::Other(bytes) => postcard::from_bytes(&bytes).map_err(|_| out_of_turn()),
            _ => Err(out_of_turn()),
        }
    }

    /// Runs a kernel.
    pub fn run(&mut self, program: &BuiltProgram, launch: Launch) -> Result<Outputs, Failure> {
        Ok(self.launch(program, launch, None)?.1)
    }

    /// The shortest of `repeats` runs on one core, and what [`Self::run`] would give.
    pub fn time(
        &mut self,
        program: &BuiltProgram,
        launch: Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Failure> {
        self.launch(program, launch, Some(repeats))
    }

    /// Keeps its process to one core from now on, with any driver that it has yet to open.
    pub fn keep_to_one_core(&mut self) -> Result<(), Failure> {
        self.ask(Request::KeepToOneCore, COMPILE_TIME_LIMIT).map(drop)
    }

    /// The version of the driver that its process reaches for a device, if that is an OpenCL platform.
    pub fn driver_version(&mut self, device: Device) -> Result<Option<String>, Failure> {
        match self.worker_for(&device).ask(Request::DriverVersion(device), COMPILE_TIME_LIMIT)? {
            Reply::DriverVersion(version) => Ok(version),
            _ => Err(out_of_turn()),
        }
    }

    /// Loads a program, as its first run would.
    pub fn load(&mut self, program: &BuiltProgram) -> Result<(), Failure> {
        self.holding(program).map(drop)
    }

    /// The worker that runs a device's programs: this one, or that of the device's installed platform.
    fn worker_for(&mut self, device: &Device) -> &mut Self {
        let Some(platform) = device.installed_platform() else { return self };
        let new = || Self::new(self.time_limit).reaching(platform);
        self.platforms.entry(&platform.label).or_insert_with(new)
    }

    /// The worker that has a program, which is loaded if it has not been.
    fn holding(&mut self, program: &BuiltProgram) -> Result<&mut Self, Failure> {
        let BuiltProgram { id, device, ref code } = *program;
        let holder = self.worker_for(&device);
        if !holder.loaded.contains(&id) {
            let request = Request::Load { id, device, code: code.clone() };
            holder.ask(request, COMPILE_TIME_LIMIT)?;
            holder.loaded.insert(id);
        }
        Ok(holder)
    }

    fn launch(
        &mut self,
        program: &BuiltProgram,
        launch: Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Outputs), Failure> {
        if launch.shares_memory() {
            return Err(Failure::Rejected("a worker cannot share this process's memory".into()));
        }
        let (request, limit) =
            (Request::Launch { id: program.id, launch, repeats }, self.time_limit);
        match self.holding(program)?.ask(request, limit)? {
            Reply::Outputs(time, outputs) => {
                Ok((time, outputs.into_iter().map(ByteBuf::into_vec).collect()))
            }
            _ => Err(out_of_turn()),
        }
    }

    /// Frees what the programs run so far hold. They load again when they next run.
    pub fn unload_all(&mut self) {
        self.platforms.values_mut().for_each(Self::unload_all);
        if !std::mem::take(&mut self.loaded).is_empty() {
            // A failure ends the process, which frees them too.
            let _ = self.ask(Request::UnloadAll, COMPILE_TIME_LIMIT);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicU8;

    use clforge_catalog::image::Layout;
    use clforge_runtime::{Argument, Code, NdRange, SharedMemory};

    use super::*;

    struct Byte([AtomicU8; 1]);

    impl SharedMemory for Byte {
        fn cells(&self) -> &[AtomicU8] {
            &self.0
        }

        fn layout(&self) -> Option<&Layout> {
            None
        }
    }

    #[test]
    fn shared_memory_is_refused_before_a_process_starts() {
        let program = BuiltProgram::from_code(Device::host().unwrap(), Code::source(""));
        let arguments = vec![Argument::Shared(Arc::new(Byte(Default::default())))];
        let launch = Launch { kernel: "k".into(), range: NdRange::linear(1), arguments };
        let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
        assert!(matches!(worker.run(&program, launch), Err(Failure::Rejected(_))));
        assert!(worker.process.is_none());
    }
}
