//! Worker processes, which turn a crash or a hang into a result. They are no sandbox: a kernel runs
//! as native code with the user's rights.

mod protocol;
mod server;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use clforge_catalog::{Artifact, Spelling};
use clforge_compiler::{Exports, Inlining, Options, SpirModule, Summary};
use clforge_runtime::{Device, Launch};

pub use protocol::{Failure, LibraryChoice};
use protocol::{Reply, Request, receive, send};
pub use server::serve_if_asked;

/// The time that a kernel gets unless the user says otherwise.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// The time that LLVM gets.
const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// A program that was compiled for a device. Any worker can run it.
pub struct Program {
    id: u64,
    device: Device,
    /// The code and the kernels.
    pub artifact: Artifact,
}

struct Process {
    child: Child,
    socket: UnixStream,
    log: File,
    loaded: HashSet<u64>,
}

impl Process {
    fn start(environment: &[(&str, OsString)]) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let log = tempfile::tempfile()?;
        // This path still leads to the running program after its file has been replaced.
        let mut command = Command::new("/proc/self/exe");
        command
            .arg(server::FLAG)
            .envs(environment.iter().cloned())
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        Ok(Self { child: command.spawn()?, socket, log, loaded: HashSet::new() })
    }

    /// Why the process stopped answering.
    fn post_mortem(mut self) -> Failure {
        let _ = self.child.kill();
        let cause = match self.child.wait() {
            Ok(status) => status.signal().map_or_else(
                || format!("ended with {status}"),
                |number| Failure::signal(number).to_string(),
            ),
            Err(error) => error.to_string(),
        };
        let mut log = Vec::new();
        let _ = self.log.rewind().and_then(|()| (&self.log).take(2000).read_to_end(&mut log));
        Failure::Fault(format!("{cause}\n{}", String::from_utf8_lossy(&log)).trim_end().into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A worker. Its process starts on demand, and again after a failure. Linux ends that process with
/// the thread that started it, so keep a worker on one thread.
pub struct Worker {
    time_limit: Duration,
    environment: Vec<(&'static str, OsString)>,
    process: Option<Process>,
}

impl Worker {
    /// `time_limit` applies to each launch.
    pub fn new(time_limit: Duration) -> Self {
        Self { time_limit, environment: Vec::new(), process: None }
    }

    /// Sets a variable in the environment of its process.
    pub(crate) fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// Makes it run kernels on one thread.
    pub(crate) fn on_one_thread(self) -> Self {
        self.with("RAYON_NUM_THREADS", "1")
    }

    fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, Failure> {
        let process = self.process.take().map_or_else(|| Process::start(&self.environment), Ok);
        let process = process
            .map_err(|error| Failure::Setup(format!("cannot start a worker process: {error}")))?;
        let socket = &process.socket;
        let reply = socket
            .set_read_timeout(Some(limit))
            .and_then(|()| send(socket, request))
            .and_then(|()| receive(socket));
        match reply {
            // What a faulty kernel has done to the process is unknown, so it gets no more work.
            Ok(Err(fault @ Failure::Fault(_))) => Err(fault),
            Ok(reply) => {
                self.process = Some(process);
                reply
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(Failure::TimedOut(limit))
            }
            Err(_) => Err(process.post_mortem()),
        }
    }

    /// Asks for something that LLVM does with `name`.
    fn ask_llvm(&mut self, request: &Request, name: &str) -> Result<Reply, Failure> {
        self.ask(request, COMPILE_TIME_LIMIT).map_err(|failure| match failure {
            Failure::Fault(_) | Failure::TimedOut(_) => {
                Failure::Unsupported(format!("LLVM could not process {name}: {failure}"))
            }
            _ => failure,
        })
    }

    /// Reads a library file.
    pub fn summarize(&mut self, library: &Path) -> Result<Summary, Failure> {
        match self.ask_llvm(&Request::Summarize(library.into()), &library.display().to_string())? {
            Reply::Summary(summary) => Ok(summary),
            _ => Err(out_of_turn()),
        }
    }

    /// Lists any bitcode file.
    pub fn exports(&mut self, library: &Path) -> Result<Exports, Failure> {
        match self
            .ask_llvm(&Request::ListExports(library.into()), &library.display().to_string())?
        {
            Reply::Exports(exports) => Ok(exports),
            _ => Err(out_of_turn()),
        }
    }

    /// See [`clforge_compiler::wrap_file`].
    pub fn wrap(
        &mut self,
        library: &Path,
        spelling: Spelling,
        as_text: bool,
    ) -> Result<(Vec<u8>, usize), Failure> {
        match self.ask_llvm(
            &Request::Wrap { library: library.into(), spelling, as_text },
            &library.display().to_string(),
        )? {
            Reply::Wrapped(bytes, wrappers) => Ok((bytes.into_vec(), wrappers)),
            _ => Err(out_of_turn()),
        }
    }

    /// Compiles a module.
    pub fn compile(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        options: Options,
    ) -> Result<Artifact, Failure> {
        match self.ask_llvm(
            &Request::Compile { spir: spir.clone(), library: library.clone(), options },
            spir.name(),
        )? {
            Reply::Artifact(artifact) => Ok(artifact),
            _ => Err(out_of_turn()),
        }
    }

    /// Compiles a module so that `device` can run it.
    pub fn build(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        device: Device,
        inlining: Inlining,
    ) -> Result<Program, Failure> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let artifact = self.compile(
            spir,
            library,
            Options { isa: device.isa, inlining, ..Options::new(device.target) },
        )?;
        Ok(Program { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), device, artifact })
    }

    /// Runs a kernel, and gives the bytes of each argument that asks to be read back.
    pub fn run(&mut self, program: &Program, launch: Launch) -> Result<Vec<Vec<u8>>, Failure> {
        Ok(self.launch(program, launch, None)?.1)
    }

    /// The shortest of `repeats` runs on one core, and what [`Self::run`] would give.
    pub fn time(
        &mut self,
        program: &Program,
        launch: Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<Vec<u8>>), Failure> {
        self.launch(program, launch, Some(repeats))
    }

    /// The same as [`Self::time`] for OpenCL C source on another runtime, after that runtime's version.
    /// The process keeps to one core from then on.
    pub(crate) fn time_peer(
        &mut self,
        platform: &str,
        source: &str,
        launch: Launch,
        repeats: usize,
    ) -> Result<(String, Duration, Vec<Vec<u8>>), Failure> {
        let request =
            Request::TimePeer { platform: platform.into(), source: source.into(), launch, repeats };
        match self.ask(&request, COMPILE_TIME_LIMIT)? {
            Reply::PeerOutputs(version, time, outputs) => {
                Ok((version, time, outputs.into_iter().map(|bytes| bytes.into_vec()).collect()))
            }
            _ => Err(out_of_turn()),
        }
    }

    fn launch(
        &mut self,
        program: &Program,
        launch: Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Vec<Vec<u8>>), Failure> {
        let id = program.id;
        if !self.process.as_ref().is_some_and(|process| process.loaded.contains(&id)) {
            self.ask(
                &Request::Load { id, device: program.device, artifact: program.artifact.clone() },
                COMPILE_TIME_LIMIT,
            )?;
            self.process.iter_mut().for_each(|process| process.loaded.extend([id]));
        }
        match self.ask(&Request::Launch { id, launch, repeats }, self.time_limit)? {
            Reply::Outputs(time, outputs) => {
                Ok((time, outputs.into_iter().map(|bytes| bytes.into_vec()).collect()))
            }
            _ => Err(out_of_turn()),
        }
    }

    /// Frees what the programs run so far hold in the process. They load again when they next run.
    pub fn unload_all(&mut self) {
        if self
            .process
            .as_mut()
            .is_some_and(|process| !std::mem::take(&mut process.loaded).is_empty())
        {
            // A failure ends the process, which frees them too.
            let _ = self.ask(&Request::UnloadAll, COMPILE_TIME_LIMIT);
        }
    }
}

fn out_of_turn() -> Failure {
    Failure::Setup("a worker process answered out of turn".into())
}

/// Does `work` for each item, with one thread and one worker for each core. The results keep the
/// items' order. After an error no new item starts.
pub(crate) fn for_each<T: Sync, R: Send, E: Send>(
    items: &[T],
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, &T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicU64::new(0);
    let each_thread = rayon::broadcast(|_| {
        let (mut worker, mut results) = (new_worker(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed) as usize;
            let Some(item) = items.get(index) else { return results };
            let result = work(&mut worker, item)
                .inspect_err(|_| next.store(items.len() as u64, Ordering::Relaxed));
            results.push((index, result));
            worker.unload_all();
        }
    });
    let mut results: Vec<_> = each_thread.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
