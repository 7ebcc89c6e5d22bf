//! The inside of a worker process.

use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use clforge_runtime::Program;
use clforge_runtime::opencl::{self, Driver};
use rustix::process::{self, Resource, Rlimit, Signal};
use rustix::thread::{self, CpuSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::protocol::{Reply, Request, receive, send};
use super::{Failure, out_of_turn};

pub(super) const FLAG: &str = "--clforge-worker";

/// If this process was started as a worker, serves its parent and exits. Otherwise does nothing. `answer` gets what
/// the parent gives to [`Worker::ask_other`](super::Worker::ask_other).
pub fn serve_if_asked<Q: DeserializeOwned, A: Serialize>(
    mut answer: impl FnMut(Q) -> Result<A, Failure>,
) {
    opencl::describe_if_asked();
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        // The loop ends when the parent closes the socket.
        let _ = serve(&mut |bytes| {
            let reply = answer(postcard::from_bytes(bytes).map_err(|_| out_of_turn())?)?;
            postcard::to_stdvec(&reply).map_err(|_| out_of_turn())
        });
        std::process::exit(0);
    }
}

fn serve(other: &mut impl FnMut(&[u8]) -> Result<Vec<u8>, Failure>) -> io::Result<()> {
    // A kernel that never ends must not outlive the parent, and one that crashes must leave no core file.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let parent = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut server = Server::default();
    loop {
        let reply = match receive(&parent)? {
            Request::Other(bytes) => other(&bytes).map(|bytes| Reply::Other(bytes.into())),
            request => server.answer(request),
        };
        send(&parent, &reply)?;
    }
}

#[derive(Default)]
pub(super) struct Server {
    programs: HashMap<u64, Program>,
    driver: Option<&'static Driver>,
    /// The last that the driver built, after its source.
    built: Option<(String, opencl::Program)>,
}

impl Server {
    pub(super) fn answer(&mut self, request: Request) -> Result<Reply, Failure> {
        let wrapped = |outputs: Vec<Vec<u8>>| outputs.into_iter().map(ByteBuf::from).collect();
        Ok(match request {
            Request::Load { id, device, artifact } => {
                self.programs.insert(id, Program::load(&device, &artifact)?);
                Reply::Done
            }
            Request::UnloadAll => {
                self.programs.clear();
                Reply::Done
            }
            Request::Launch { id, launch, repeats } => {
                let program = self.programs.get_mut(&id).ok_or_else(out_of_turn)?;
                let (time, outputs) = match repeats {
                    Some(repeats) => program.time(&launch, repeats)?,
                    None => (Duration::ZERO, program.run(&launch)?),
                };
                Reply::Outputs(time, wrapped(outputs))
            }
            Request::OnPlatform { platform, source, launch, repeats } => {
                let driver = match &mut self.driver {
                    Some(driver) => *driver,
                    none => {
                        repeats.map_or(Ok(()), |_| keep_to_one_core())?;
                        *none.insert(Driver::open(&platform)?)
                    }
                };
                let program = match self.built.take().filter(|(built, _)| *built == source) {
                    Some((_, program)) => program,
                    None => driver.build(&source, "")?,
                };
                let (_, program) = self.built.insert((source, program));
                let (time, outputs) = match (launch, repeats) {
                    (Some(launch), Some(repeats)) => program.time(&launch, repeats)?,
                    (Some(launch), None) => (Duration::ZERO, program.run(None, &launch)?),
                    (None, _) => Default::default(),
                };
                Reply::PlatformOutputs(driver.description.clone(), time, wrapped(outputs))
            }
            Request::Other(_) => return Err(out_of_turn()),
        })
    }
}

/// A driver's threads inherit the one core that this process is left with.
fn keep_to_one_core() -> Result<(), Failure> {
    let mut core = CpuSet::new();
    core.set(thread::sched_getcpu());
    thread::sched_setaffinity(None, &core)
        .map_err(|error| Failure::Setup(format!("cannot keep to one core: {error}")))
}
