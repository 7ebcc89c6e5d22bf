//! Keeps the process of a finished worker for the next worker of the same thread.
//!
//! A new process takes about as long to load LLVM and the catalog as a small check takes to run.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::process::{Environment, Process};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// At most one process for each environment. They belong to a thread, because Linux kills them when it exits.
    static IDLE: RefCell<HashMap<Environment, Process>> = RefCell::default();
}

/// Turns on [`Worker::reusing_process`](crate::Worker::reusing_process), for a program that runs many small checks.
/// Nothing waits for the processes that are idle when the program exits, so `time` and `getrusage` do not count them.
pub fn keep_idle_processes() {
    IS_ENABLED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_enabled() -> bool {
    IS_ENABLED.load(Ordering::Relaxed)
}

/// Takes this thread's idle process that was started with `environment`, unless something has ended it meanwhile.
pub(crate) fn take(environment: &Environment) -> Option<Process> {
    let mut process = IDLE.with_borrow_mut(|idle| idle.remove(environment))?;
    process.is_running().then_some(process)
}

pub(crate) fn keep(environment: Environment, process: Process) {
    // This fails only while the thread exits, and then drops the process, which ends it.
    let _ = IDLE.try_with(|idle| idle.borrow_mut().insert(environment, process));
}
