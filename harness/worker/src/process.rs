//! Starts one worker process, and finds out why it ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use crate::failure::Failure;
use crate::protocol::FLAG;

/// glibc's allocator settings for a worker. LLVM allocates and frees many small objects, so these enlarge the
/// per-thread cache, use huge pages, and keep freed memory in the process.
const ALLOCATOR: &str = "glibc.malloc.tcache_count=4096:glibc.malloc.mxfast=0:\
    glibc.malloc.top_pad=0x4000000:glibc.malloc.trim_threshold=0x10000000:glibc.malloc.hugetlb=1";

/// The variables that a worker's process has beside those of its parent.
pub(crate) type Environment = Vec<(&'static str, OsString)>;

pub(crate) struct Process {
    child: Child,
    pub(crate) socket: UnixStream,
    log: File,
}

impl Process {
    pub(crate) fn start(environment: &Environment) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let log = tempfile::tempfile()?;
        // This path still leads to the running program after its file has been replaced.
        let mut command = Command::new("/proc/self/exe");
        command
            .arg(FLAG)
            .env("GLIBC_TUNABLES", ALLOCATOR)
            .envs(environment.iter().cloned())
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        Ok(Self { child: command.spawn()?, socket, log })
    }

    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Kills the process, and reports why it stopped answering, with the start of its output.
    pub(crate) fn post_mortem(mut self) -> Failure {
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
