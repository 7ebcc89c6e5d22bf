//! The threads that launch kernels, and how threads wait for each other.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::{self, Builder};
use std::time::{Duration, Instant};
use std::{env, io, panic};

use super::ffi::use_default_floating_point;
use crate::error::Error;
use crate::launch::STACK_SIZE;

/// How long a thread polls before it sleeps. Falling asleep and being woken take about as long.
const SPIN_TIME: Duration = Duration::from_micros(50);
const MAX_THREADS: usize = 1 << 16;

thread_local! {
    /// Whether this thread has a stack that is large enough to run kernels itself.
    static IS_LAUNCHER: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread that runs work-groups of its own launches, whereas other threads start one for each launch.
/// That saves a short launch the latency of waking threads, and keeps the system from waking two threads on one core.
pub fn spawn_launcher(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let start = || {
        IS_LAUNCHER.set(true);
        use_default_floating_point();
        work();
    };
    Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(start).map(drop)
}

/// The number of work-groups that run at once on this CPU. Calling this starts no thread.
pub fn thread_count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| {
        let chosen = env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
        let count = chosen.or_else(|| thread::available_parallelism().ok());
        count.map_or(1, NonZero::get).min(MAX_THREADS)
    });
    *COUNT
}

/// Runs `lead` on a thread that may run kernels: this one if it can, and otherwise a new one.
pub(super) fn on_launching_thread<T: Send>(lead: impl FnOnce() -> T + Send) -> Result<T, Error> {
    // Even a launcher may have run the application's callbacks, which can change the floating-point environment.
    let lead = || {
        use_default_floating_point();
        lead()
    };
    if IS_LAUNCHER.get() {
        return Ok(lead());
    }
    thread::scope(|scope| match Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, lead) {
        Ok(thread) => Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))),
        Err(error) => Err(Error::Unavailable(format!("cannot start a thread: {error}"))),
    })
}

/// Polls for a short time, so that a thread need not sleep for what is about to happen.
pub fn spin_until<T>(poll: impl FnMut() -> Option<T>) -> Option<T> {
    poll_for(SPIN_TIME, poll)
}

/// Between polls this yields its core, which the thread that it waits for may need.
pub(super) fn poll_for<T>(time: Duration, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match poll() {
            None if start.elapsed() < time => thread::yield_now(),
            found => return found,
        }
    }
}
