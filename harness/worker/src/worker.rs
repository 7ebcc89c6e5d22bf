//! The handle through which a parent process uses a worker.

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
use crate::fingerprint::Contents;
use crate::process::{Environment, Process};
use crate::program::BuiltProgram;
use crate::protocol::{Reply, Request, receive, send, unexpected_message};
use crate::{idle, server};

/// The default time limit of a launch.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// The time limit of a compilation.
pub const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// A handle to a worker process, which starts on demand and restarts after a failure. Linux kills that process when the
/// thread that started it exits, so keep a worker on one thread.
pub struct Worker {
    time_limit: Duration,
    environment: Environment,
    process: Option<Process>,
    reuses_process: bool,
    /// The server that answers requests directly, for a worker that runs within this process.
    server: Option<server::Server>,
    loaded: HashSet<u64>,
    /// A worker for each OpenCL platform, by label. Each platform needs a process of its own, with its own libraries.
    platforms: HashMap<&'static str, Worker>,
}

impl Worker {
    /// Creates a worker. `time_limit` applies to each launch.
    pub fn new(time_limit: Duration) -> Self {
        Self {
            time_limit,
            environment: Vec::new(),
            process: None,
            reuses_process: false,
            server: None,
            loaded: HashSet::new(),
            platforms: HashMap::new(),
        }
    }

    /// A worker with no process and no time limit, for a GPU. Its kernels cannot harm this process, but after one
    /// crashes the GPU can run nothing more, and the remaining kernels are skipped.
    pub fn within_this_process() -> Self {
        let mut worker = Self::new(Duration::MAX);
        worker.server = Some(server::Server::default());
        worker
    }

    /// Sets a variable in the environment of the worker's process.
    #[must_use]
    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// Adds the environment variables that the worker's process needs in order to see a platform.
    fn reaching(mut self, platform: &Platform) -> Self {
        self.environment.extend(platform.environment.iter().cloned());
        self
    }

    /// Makes the worker run kernels on one thread.
    #[must_use]
    pub fn on_one_thread(self) -> Self {
        self.with("RAYON_NUM_THREADS", "1")
    }

    /// Lets the worker take the process that an earlier such worker of this thread has left, and leave it to the next.
    /// A process keeps the library files that it has read, so this is only for a worker that reads none.
    /// It has no effect unless the program has called [`keep_idle_processes`](crate::keep_idle_processes).
    #[must_use]
    pub fn reusing_process(mut self, reuses: bool) -> Self {
        self.reuses_process = reuses && idle::is_enabled();
        self
    }

    /// Sends a request, and waits for its reply. From a [`Reply::Started`] on, the time limit is that of a launch.
    fn ask(&mut self, request: Request, mut limit: Duration) -> Result<Reply, Failure> {
        if let Some(server) = &mut self.server {
            static CRASHED: AtomicBool = AtomicBool::new(false);
            return server.answer(request).map_err(|failure| {
                match CRASHED.fetch_or(matches!(failure, Failure::Fault(_)), Ordering::Relaxed) {
                    true => Failure::Skipped(
                        "a kernel that ran before or beside it crashed on the GPU".into(),
                    ),
                    false => failure,
                }
            });
        }
        let loaded = std::mem::take(&mut self.loaded);
        let left = || self.reuses_process.then(|| idle::take(&self.environment))?;
        let process = (self.process.take().or_else(left))
            .map_or_else(|| Process::start(&self.environment), Ok)
            .map_err(|error| Failure::Setup(format!("cannot start a worker process: {error}")))?;
        let socket = &process.socket;
        let wait = |limit| socket.set_read_timeout(Some(limit)).and_then(|()| receive(socket));
        let mut reply = send(socket, &request).and_then(|()| wait(limit));
        if matches!(reply, Ok(Ok(Reply::Started))) {
            limit = self.time_limit;
            reply = wait(limit);
        }
        match reply {
            // A kernel that failed this way may have corrupted the process, so the process is not used again.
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

    /// Sends a request to the handler that the program passed to [`serve_if_asked`](crate::serve_if_asked).
    pub fn ask_other<A: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
    ) -> Result<A, Failure> {
        let bytes = postcard::to_stdvec(request)
            .map_err(|error| Failure::Setup(format!("cannot ask a worker: {error}")))?;
        match self.ask(Request::Other(bytes.into()), COMPILE_TIME_LIMIT)? {
            Reply::Other(bytes) => postcard::from_bytes(&bytes).map_err(|_| unexpected_message()),
            _ => Err(unexpected_message()),
        }
    }

    /// Runs a kernel.
    pub fn run(&mut self, program: &BuiltProgram, launch: Launch) -> Result<Outputs, Failure> {
        Ok(self.launch(program, launch, None)?.1)
    }

    /// Runs kernels on devices that are not installed platforms, and returns the [`fingerprint`](crate::fingerprint) of
    /// each one's outputs. One message serves all, as waking a process takes longer than many kernels do.
    pub fn fingerprints(
        &mut self,
        launches: Vec<(&BuiltProgram, Launch, Vec<Contents>)>,
    ) -> Result<Vec<u128>, Failure> {
        launches
            .iter()
            .try_for_each(|(program, launch, _)| self.ready_for(program, launch).map(drop))?;
        let by_id =
            launches.into_iter().map(|(program, launch, contents)| (program.id, launch, contents));
        match self.ask(Request::Fingerprints(by_id.collect()), self.time_limit)? {
            Reply::Fingerprints(hashes) => Ok(hashes),
            _ => Err(unexpected_message()),
        }
    }

    /// Runs a kernel `repeats` times on one core, and returns the shortest time and the outputs.
    pub fn time(
        &mut self,
        program: &BuiltProgram,
        launch: Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Failure> {
        self.launch(program, launch, Some(repeats))
    }

    /// Pins the worker's process to one core, including the threads of any driver that it opens later.
    pub fn keep_to_one_core(&mut self) -> Result<(), Failure> {
        self.ask(Request::KeepToOneCore, COMPILE_TIME_LIMIT).map(drop)
    }

    /// The version of the driver that the worker's process uses for a device, if that is an OpenCL platform.
    pub fn driver_version(&mut self, device: Device) -> Result<Option<String>, Failure> {
        match self.worker_for(&device).ask(Request::DriverVersion(device), COMPILE_TIME_LIMIT)? {
            Reply::DriverVersion(version) => Ok(version),
            _ => Err(unexpected_message()),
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

    /// Returns the worker for a program's device, after loading the program there if necessary.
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

    /// Returns the worker for a program's device, after it has compiled all that a launch needs. A driver may compile
    /// for longer than a launch may run, and that is no hang of the kernel.
    fn ready_for(&mut self, program: &BuiltProgram, launch: &Launch) -> Result<&mut Self, Failure> {
        let holder = self.holding(program)?;
        if program.device.compiles_for_each_launch() {
            let request = Request::CompileFor { id: program.id, launch: launch.clone() };
            holder.ask(request, COMPILE_TIME_LIMIT)?;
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
        let compiles = program.device.compiles_within_a_launch();
        let limit = if compiles { COMPILE_TIME_LIMIT } else { self.time_limit };
        let holder = self.ready_for(program, &launch)?;
        match holder.ask(Request::Launch { id: program.id, launch, repeats }, limit)? {
            Reply::Outputs(time, outputs) => {
                Ok((time, outputs.into_iter().map(ByteBuf::into_vec).collect()))
            }
            _ => Err(unexpected_message()),
        }
    }

    /// Unloads all programs, to free their memory. Each is loaded again when it next runs.
    pub fn unload_all(&mut self) {
        self.platforms.values_mut().for_each(Self::unload_all);
        if !std::mem::take(&mut self.loaded).is_empty() {
            // An error can be ignored: it ends the process, which frees the programs too.
            let _ = self.ask(Request::UnloadAll, COMPILE_TIME_LIMIT);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.reuses_process {
            self.unload_all();
            if let Some(process) = self.process.take() {
                idle::keep(std::mem::take(&mut self.environment), process);
            }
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
        let launch = Launch::new("k", NdRange::linear(1), arguments);
        let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
        assert!(matches!(worker.run(&program, launch), Err(Failure::Rejected(_))));
        assert!(worker.process.is_none());
    }
}
