//! The threads of a queue, which run its commands and the callbacks of their events.

use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use clforge_runtime::spin_until;
use parking_lot::Mutex;

use crate::cl::*;
use crate::error::{Error, Result};
use crate::ffi;
use crate::fork::Process;

/// What a thread runs for one command.
pub(crate) type Work = Box<dyn FnOnce() + Send>;

type Channel = (Sender<Work>, Arc<Mutex<Receiver<Work>>>);

/// Threads that take work from one channel, in order. They end once this value and every sender is gone.
pub(crate) struct Workers {
    channel: Option<Channel>,
    count: usize,
    started_in: Process,
}

impl Workers {
    /// Starts the first thread.
    pub(crate) fn start() -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let channel = Some((sender, Arc::new(Mutex::new(receiver))));
        let mut workers = Self { channel, count: 0, started_in: Process::current() };
        workers.grow_to(1)?;
        Ok(workers)
    }

    /// Whether the threads are those of an ancestor of this process.
    pub(crate) fn are_inherited(&self) -> bool {
        self.started_in != Process::current()
    }

    /// Starts threads until there are `count`, and returns the channel to them.
    pub(crate) fn grow_to(&mut self, count: usize) -> Result<Sender<Work>> {
        let (sender, receiver) = self.channel.as_ref().expect("only dropping takes the channel");
        while self.count < count {
            let receiver = receiver.clone();
            let next = move || {
                let receiver = receiver.lock();
                spin_until(|| receiver.try_recv().ok()).or_else(|| receiver.recv().ok())
            };
            let serve = move || std::iter::from_fn(next).for_each(|work| work());
            ffi::without_signals(|| clforge_runtime::spawn_launcher("clforge-queue", serve))
                .map_err(Error::with(CL_OUT_OF_HOST_MEMORY))?;
            self.count += 1;
        }
        Ok(sender.clone())
    }
}

impl Drop for Workers {
    /// Leaks the channel in a forked child, as a thread of the parent may have held its lock at the time of the fork.
    fn drop(&mut self) {
        if self.are_inherited() {
            mem::forget(self.channel.take());
        }
    }
}
