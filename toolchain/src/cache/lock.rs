//! The locks on the cache's files.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};
use std::{io, thread};

/// The holder may be a process that is suspended, or a thread that has crashed. Nothing that a lock protects is worth a
/// longer wait.
const PATIENCE: Duration = Duration::from_secs(60);

/// A file that is locked while this lasts.
pub(super) struct Lock(pub(super) File);

impl Lock {
    pub(super) fn take(file: File) -> io::Result<Self> {
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => {
                    let pause = start.elapsed() / 8 + Duration::from_micros(100);
                    thread::sleep(pause.min(Duration::from_millis(10)));
                }
                outcome => return Ok(outcome.map(|()| Self(file))?),
            }
        }
    }
}

impl Drop for Lock {
    /// Closing the file is not enough, as a child that was forked meanwhile has it open too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
