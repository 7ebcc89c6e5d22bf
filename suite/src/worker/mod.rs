//! Worker processes, which turn a crash or a hang into a result. They are no sandbox: a kernel runs
//! as native code with the user's rights.

mod failure;
mod process;
mod protocol;
mod server;
mod spread;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use clforge_catalog::Artifact;
use clforge_runtime::opencl::{Description, Platform};
use clforge_runtime::{Device, Launch};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

pub use failure::Failure;
use process::Process;
use protocol::{Reply, Request, receive, send};
pub use server::serve_if_asked;
pub use spread::{for_each, with_help};

/// The time that a kernel gets unless the user says otherwise.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// The time that a compiler gets.
const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// The bytes of each argument that asks to be read back.
pub type Outputs = Vec<Vec<u8>>;

/// A program that was compiled for a device. Any worker can run it.
pub struct Program {
    id: u64,
    device: Device,
    /// The code and the kernels.
    pub artifact: Artifact,
}

impl Program {
    /// The artifact is for the device.
    pub fn new(device: Device, artifact: Artifact) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), device, artifact }
    }
}

/// A worker. Its process starts on demand, and again after a failure. Linux ends that process with
/// the thread that started it, so keep a worker on one thread.
pub struct Worker {
    time_limit: Duration,
    environment: Vec<(&'static str, OsString)>,
    process: Option<Process>,
    /// Takes the place of the process.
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
    #[must_use]
    pub fn reaching(mut self, platform: &Platform) -> Self {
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

    /// Asks the function that the program gave to [`serve_if_asked`].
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
    pub fn run(&mut self, program: &Program, launch: Launch) -> Result<Outputs, Failure> {
        Ok(self.launch(program, launch, None)?.1)
    }

    /// The shortest of `repeats` runs on one core, and what [`Self::run`] would give.
    pub fn time(
        &mut self,
        program: &Program,
        launch: Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Failure> {
        self.launch(program, launch, Some(repeats))
    }

    /// Builds OpenCL C source on the platform whose name contains `platform`, and runs the launch if there is one.
    /// With `repeats` it is timed, and a process that starts so keeps to one core.
    pub fn on_platform(
        &mut self,
        platform: &str,
        source: &str,
        launch: Option<Launch>,
        repeats: Option<usize>,
    ) -> Result<(Description, Duration, Outputs), Failure> {
        let request = Request::OnPlatform {
            platform: platform.into(),
            source: source.into(),
            launch,
            repeats,
        };
        match self.ask(request, COMPILE_TIME_LIMIT)? {
            Reply::PlatformOutputs(description, time, outputs) => {
                Ok((description, time, unwrapped(outputs)))
            }
            _ => Err(out_of_turn()),
        }
    }

    /// Loads a program, as its first run would.
    pub fn load(&mut self, program: &Program) -> Result<(), Failure> {
        self.holding(program).map(drop)
    }

    /// The worker that has loaded a program: this one, or that of its platform.
    fn holding(&mut self, program: &Program) -> Result<&mut Self, Failure> {
        let Program { id, device, ref artifact } = *program;
        let holder = match device.installed_platform() {
            Some(platform) => self
                .platforms
                .entry(&platform.label)
                .or_insert_with(|| Self::new(self.time_limit).reaching(platform)),
            None => self,
        };
        if !holder.loaded.contains(&id) {
            let request = Request::Load { id, device, artifact: artifact.clone() };
            holder.ask(request, COMPILE_TIME_LIMIT)?;
            holder.loaded.insert(id);
        }
        Ok(holder)
    }

    fn launch(
        &mut self,
        program: &Program,
        launch: Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Outputs), Failure> {
        let (request, limit) =
            (Request::Launch { id: program.id, launch, repeats }, self.time_limit);
        match self.holding(program)?.ask(request, limit)? {
            Reply::Outputs(time, outputs) => Ok((time, unwrapped(outputs))),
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

fn unwrapped(outputs: Vec<ByteBuf>) -> Outputs {
    outputs.into_iter().map(ByteBuf::into_vec).collect()
}

fn out_of_turn() -> Failure {
    Failure::Setup("a worker process answered out of turn".into())
}
