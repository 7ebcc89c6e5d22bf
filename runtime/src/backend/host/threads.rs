//! The thread pool that runs work-groups.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::ffi::use_default_floating_point;
use crate::error::Error;
use crate::launch::STACK_SIZE;

/// How long a thread polls before it sleeps. Falling asleep and being woken take about as long.
const SPIN_TIME: Duration = Duration::from_micros(50);

thread_local! {
    /// Whether this thread has a stack that is large enough to run kernels itself.
    static IS_LAUNCHER: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread that runs work-groups of its own launches, whereas other threads only wait for the pool. That saves
/// a short launch the latency of waking threads, and keeps the system from waking two threads on one core.
pub fn spawn_launcher(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let start = || {
        IS_LAUNCHER.set(true);
        use_default_floating_point();
        work();
    };
    thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(start).map(drop)
}

/// A linked list of thread pools, one for each process. A forked child has none of its parent's threads, so it appends
/// a pool of its own.
struct Pools {
    process: u32,
    pool: OnceLock<Result<ThreadPool, String>>,
    next: OnceLock<Box<Self>>,
}

pub(super) fn pool() -> Result<&'static ThreadPool, Error> {
    static FIRST: OnceLock<Box<Pools>> = OnceLock::new();
    let process = process::id();
    let new = || Box::new(Pools { process, pool: OnceLock::new(), next: OnceLock::new() });
    let mut own = FIRST.get_or_init(new);
    while own.process != process {
        own = own.next.get_or_init(new);
    }
    let pool = own.pool.get_or_init(|| {
        let builder = ThreadPoolBuilder::new().num_threads(thread_count()).stack_size(STACK_SIZE);
        let builder = builder.start_handler(|_| use_default_floating_point());
        builder.build().map_err(|error| error.to_string())
    });
    pool.as_ref().map_err(|error| Error::Unavailable(format!("cannot start threads: {error}")))
}

/// The number of work-groups that run at once on this CPU. Calling this starts no thread.
pub fn thread_count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| {
        let chosen = env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
        let count = chosen.or_else(|| thread::available_parallelism().ok());
        count.map_or(1, NonZero::get).min(rayon::max_num_threads())
    });
    *COUNT
}

/// Runs `lead` on a thread that may run kernels: this one if it can, and otherwise one of the pool.
pub(super) fn on_launching_thread(pool: &ThreadPool, lead: impl FnOnce() + Send) {
    if IS_LAUNCHER.get() {
        // This thread may have run the application's callbacks, which can change the floating-point environment.
        use_default_floating_point();
        lead();
    } else {
        pool.install(lead);
    }
}

/// Polls for a short time, so that a thread need not sleep for what is about to happen. Between polls it yields its core,
/// which the thread that it waits for may need.
pub fn spin_until<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match poll() {
            None if start.elapsed() < SPIN_TIME => thread::yield_now(),
            found => return found,
        }
    }
}
