//! The inside of a worker process.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use clforge_compiler::{self as compiler, Library, LibraryFile, SpirModule};
use clforge_runtime::opencl::Driver;
use clforge_runtime::{self as runtime, Program};
use rustix::process::{self, Resource, Rlimit, Signal};
use rustix::thread::{self, CpuSet};
use serde_bytes::ByteBuf;

use super::protocol::{Failure, LibraryChoice, Reply, Request, receive, send};
use crate::model;

pub(super) const FLAG: &str = "--clforge-worker";

/// If this process was started as a worker, serves its parent and exits. Otherwise does nothing.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        // The loop ends when the parent closes the socket.
        let _ = serve();
        std::process::exit(0);
    }
}

fn serve() -> io::Result<()> {
    // A kernel that never ends must not outlive the parent, and one that crashes must leave no core file.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let parent = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut server = Server::default();
    loop {
        send(&parent, &server.answer(receive(&parent)?))?;
    }
}

#[derive(Default)]
struct Server {
    libraries: HashMap<LibraryChoice, Library>,
    programs: HashMap<u64, Program>,
    peer: Option<Driver>,
    model: Option<SpirModule>,
}

impl Server {
    fn library(&mut self, choice: LibraryChoice) -> Result<&Library, Failure> {
        Ok(match self.libraries.entry(choice) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let library = match entry.key() {
                    LibraryChoice::Own => Library::Own,
                    LibraryChoice::Portable => Library::Portable,
                    LibraryChoice::File(path) => Library::File(
                        LibraryFile::open(path)
                            .map_err(|error| Failure::Setup(error.to_string()))?,
                    ),
                };
                entry.insert(library)
            }
        })
    }

    fn answer(&mut self, request: Request) -> Result<Reply, Failure> {
        Ok(match request {
            Request::Summarize(path) => match self.library(LibraryChoice::File(path))? {
                Library::File(file) => Reply::Summary(file.summary.clone()),
                _ => Reply::Done,
            },
            Request::ListExports(path) => Reply::Exports(compiler::Exports::of(&path)?),
            Request::Wrap { library, spelling, as_text } => {
                let (bytes, wrappers) = compiler::wrap_file(&library, &spelling, as_text)?;
                Reply::Wrapped(bytes.into(), wrappers)
            }
            Request::Compile { spir, library, options }
                if options.target.is_gpu() && !options.isa.is_gpu() =>
            {
                let model = self.model.clone().map_or_else(model::nvptx, Ok)?;
                let artifact =
                    compiler::compile_for_model(&spir, self.library(library)?, &options, &model);
                self.model = Some(model);
                Reply::Artifact(artifact?)
            }
            Request::Compile { spir, library, options } => {
                Reply::Artifact(compiler::compile(&spir, self.library(library)?, &options)?)
            }
            Request::Load { id, device, artifact } => {
                self.programs.insert(id, Program::load(&device, &artifact)?);
                Reply::Done
            }
            Request::TimePeer { platform, source, launch, repeats } => {
                let driver = match &mut self.peer {
                    Some(driver) => driver,
                    none => none.insert(on_one_core(&platform)?),
                };
                let (time, outputs) = driver.time(&source, &launch, repeats)?;
                Reply::PeerOutputs(
                    driver.version.clone(),
                    time,
                    outputs.into_iter().map(ByteBuf::from).collect(),
                )
            }
            Request::UnloadAll => {
                self.programs.clear();
                Reply::Done
            }
            Request::Launch { id, launch, repeats } => {
                let program = self
                    .programs
                    .get_mut(&id)
                    .ok_or_else(|| Failure::Setup("the program is not loaded".into()))?;
                let (time, outputs) = match repeats {
                    Some(repeats) => program.time(&launch, repeats)?,
                    None => (Duration::ZERO, program.run(&launch)?),
                };
                Reply::Outputs(time, outputs.into_iter().map(ByteBuf::from).collect())
            }
        })
    }
}

/// A driver's threads inherit the one core that this process is left with.
fn on_one_core(platform: &str) -> Result<Driver, Failure> {
    let mut core = CpuSet::new();
    core.set(thread::sched_getcpu());
    thread::sched_setaffinity(None, &core)
        .map_err(|error| Failure::Setup(format!("cannot keep to one core: {error}")))?;
    Ok(Driver::open(platform)?)
}

impl From<compiler::Error> for Failure {
    fn from(error: compiler::Error) -> Self {
        match error {
            compiler::Error::Toolchain(_) => Self::Setup(error.to_string()),
            compiler::Error::NeedsHardware(_) => Self::NeedsHardware(error.to_string()),
            _ if error.blames_the_program() => Self::Rejected(error.to_string()),
            _ => Self::Unsupported(error.to_string()),
        }
    }
}

impl From<runtime::Error> for Failure {
    fn from(error: runtime::Error) -> Self {
        match error {
            runtime::Error::Signal(number) => Self::signal(number),
            runtime::Error::Overrun(_) | runtime::Error::Diverged | runtime::Error::Fault(_) => {
                Self::Fault(error.to_string())
            }
            runtime::Error::InvalidLaunch(message) => Self::Rejected(message),
            _ => Self::Setup(error.to_string()),
        }
    }
}
