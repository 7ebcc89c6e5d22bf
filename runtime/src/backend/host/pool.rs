//! The threads that help a launch to run its work-groups.

use std::collections::VecDeque;
use std::process;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use super::ffi::{Loan, use_default_floating_point};
use super::threads::{poll_for, thread_count};
use crate::launch::STACK_SIZE;

/// How long a helper polls for the next launch before it sleeps. That covers the usual work of a host program between
/// two launches.
const IDLE_TIME: Duration = Duration::from_micros(400);

/// Each helper has a cache line of its own, which it polls.
#[derive(Default)]
#[repr(align(128))]
struct Helper {
    has_offers: AtomicBool,
    offers: Mutex<VecDeque<Loan>>,
    /// The thread starts with the first offer. If it cannot, the others do its work.
    thread: OnceLock<Option<Thread>>,
}

impl Helper {
    fn offers(&self) -> MutexGuard<'_, VecDeque<Loan>> {
        self.offers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_offer(&self) -> Option<Loan> {
        let mut offers = self.has_offers.load(Relaxed).then(|| self.offers())?;
        self.has_offers.store(offers.len() > 1, Relaxed);
        offers.pop_front()
    }

    fn serve(&self, index: usize) {
        use_default_floating_point();
        loop {
            match poll_for(IDLE_TIME, || self.next_offer()) {
                Some(work) => work.call(index),
                None => thread::park(),
            }
        }
    }
}

/// The helpers, which are numbered from 1. Number 0 stands for the thread that launches.
pub(super) struct Pool(Vec<Helper>);

impl Pool {
    pub(super) fn new(threads: usize) -> Self {
        Self((1..threads).map(|_| Helper::default()).collect())
    }

    /// The pool that all the launches of this process share.
    pub(super) fn shared() -> &'static Self {
        /// A forked child has none of its parent's threads, so it appends a pool of its own.
        struct Pools {
            process: u32,
            pool: Pool,
            next: OnceLock<Box<Self>>,
        }
        static FIRST: OnceLock<Box<Pools>> = OnceLock::new();
        let process = process::id();
        let new =
            || Box::new(Pools { process, pool: Self::new(thread_count()), next: OnceLock::new() });
        let mut own = FIRST.get_or_init(new);
        while own.process != process {
            own = own.next.get_or_init(new);
        }
        &own.pool
    }

    /// The number of threads, with the one that launches.
    pub(super) fn size(&self) -> usize {
        self.0.len() + 1
    }

    /// Asks a helper to call `work` with its number, once it is free.
    pub(super) fn offer(&'static self, index: usize, work: &Loan) {
        let helper = &self.0[index - 1];
        let mut offers = helper.offers();
        offers.retain(|earlier| !earlier.has_ended());
        offers.push_back(work.clone());
        helper.has_offers.store(true, Relaxed);
        drop(offers);
        let start = || {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            builder.spawn(move || helper.serve(index)).ok().map(|it| it.thread().clone())
        };
        if let Some(thread) = helper.thread.get_or_init(start) {
            thread.unpark();
        }
    }
}
