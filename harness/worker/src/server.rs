//! The loop in which a worker process serves its parent's requests.

use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clforge_runtime::{Program, describe_if_asked, spawn_launcher};
use rustix::process::{self, Resource, Rlimit, Signal};
use rustix::thread::{self, CpuSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::failure::Failure;
use crate::fingerprint::fingerprint;
use crate::protocol::{FLAG, Reply, Request, receive, send, unexpected_message};

/// If this process was started as a worker, serves its parent and exits. Otherwise does nothing. `answer` handles the
/// requests that the parent sends with [`Worker::ask_other`](crate::Worker::ask_other).
pub fn serve_if_asked<Q: DeserializeOwned, A: Serialize>(
    mut answer: impl FnMut(Q) -> Result<A, Failure> + Send + 'static,
) {
    describe_if_asked();
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        let (sender, ended) = mpsc::channel();
        // Any other thread would start a new one for each launch.
        let started = spawn_launcher("worker", move || {
            // The loop ends when the parent closes the socket.
            let _ = sender.send(serve(&mut |bytes| {
                let reply = answer(postcard::from_bytes(bytes).map_err(|_| unexpected_message())?)?;
                postcard::to_stdvec(&reply).map_err(|_| unexpected_message())
            }));
        });
        let has_served =
            started.inspect_err(|error| eprintln!("cannot start a thread: {error}")).is_ok()
                && ended.recv().is_ok();
        std::process::exit(i32::from(!has_served));
    }
}

fn serve(other: &mut impl FnMut(&[u8]) -> Result<Vec<u8>, Failure>) -> io::Result<()> {
    // A kernel that never ends must not outlive the parent, and one that crashes must leave no core file.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let parent = Arc::new(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut server = Server { parent: Some(Arc::clone(&parent)), ..Server::default() };
    loop {
        let reply = match receive(&parent)? {
            Request::Other(bytes) => other(&bytes).map(|bytes| Reply::Other(bytes.into())),
            request => server.answer(request),
        };
        send(&parent, &reply)?;
    }
}

#[derive(Default)]
pub(crate) struct Server {
    programs: HashMap<u64, Program>,
    parent: Option<Arc<UnixStream>>,
}

impl Server {
    pub(crate) fn answer(&mut self, request: Request) -> Result<Reply, Failure> {
        Ok(match request {
            Request::Load { id, device, code } => {
                let mut program = Program::from_code(&device, &code)?;
                if let Some(parent) = self.parent.clone() {
                    // If the parent is gone, sending the launch's own reply fails too.
                    program
                        .on_start(move || drop(send(&parent, &Ok::<_, Failure>(Reply::Started))));
                }
                self.programs.insert(id, program);
                Reply::Done
            }
            Request::UnloadAll => {
                self.programs.clear();
                Reply::Done
            }
            Request::CompileFor { id, launch } => {
                self.programs.get(&id).ok_or_else(unexpected_message)?.compile_for(&launch)?;
                Reply::Done
            }
            Request::Launch { id, launch, repeats } => {
                let program = self.programs.get(&id).ok_or_else(unexpected_message)?;
                let (time, outputs) = match repeats {
                    Some(repeats) => program.time(&launch, repeats)?,
                    None => (Duration::ZERO, program.run(&launch)?),
                };
                Reply::Outputs(time, outputs.into_iter().map(ByteBuf::from).collect())
            }
            Request::Fingerprints(launches) => {
                let one = |(id, launch, contents): (_, _, Vec<_>)| {
                    let program = self.programs.get(&id).ok_or_else(unexpected_message)?;
                    Ok(fingerprint(&program.run(&launch)?, &contents))
                };
                Reply::Fingerprints(launches.into_iter().map(one).collect::<Result<_, Failure>>()?)
            }
            Request::KeepToOneCore => keep_to_one_core().map(|()| Reply::Done)?,
            Request::DriverVersion(device) => Reply::DriverVersion(device.driver_version()?),
            Request::Other(_) => return Err(unexpected_message()),
        })
    }
}

/// Pins this thread to its current core. The threads that a driver starts later inherit that affinity. Intel's runtime
/// reads the main thread's, so that is pinned too.
fn keep_to_one_core() -> Result<(), Failure> {
    let mut core = CpuSet::new();
    core.set(thread::sched_getcpu());
    [None, Some(process::getpid())]
        .into_iter()
        .try_for_each(|id| thread::sched_setaffinity(id, &core))
        .map_err(|error| Failure::Setup(format!("cannot keep to one core: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_thread_is_pinned_too() {
        let main = Some(process::getpid());
        let before = thread::sched_getaffinity(main).unwrap();
        std::thread::spawn(keep_to_one_core).join().unwrap().unwrap();
        let cores = thread::sched_getaffinity(main).unwrap().count();
        thread::sched_setaffinity(main, &before).unwrap();
        assert_eq!(cores, 1);
    }
}
