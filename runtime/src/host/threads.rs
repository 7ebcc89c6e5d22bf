//! The threads that run work-groups.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::use_default_floating_point;
use crate::{Error, STACK_SIZE};

/// Spans of work-groups for each thread, so that uneven work still spreads.
const SPANS_PER_THREAD: u64 = 8;

pub(super) fn pool() -> Result<&'static ThreadPool, Error> {
    static POOL: OnceLock<Result<ThreadPool, String>> = OnceLock::new();
    let pool = POOL.get_or_init(|| {
        let builder = ThreadPoolBuilder::new().stack_size(STACK_SIZE);
        let builder = builder.start_handler(|_| use_default_floating_point());
        builder.build().map_err(|error| error.to_string())
    });
    pool.as_ref().map_err(|error| Error::Unavailable(format!("cannot start threads: {error}")))
}

/// How many work-groups run at once on this processor.
pub fn thread_count() -> usize {
    pool().map_or(1, ThreadPool::current_num_threads)
}

/// Runs all the groups, from within the pool. `run` takes the first of a span and its end.
pub(super) fn spread(run: &(dyn Fn(u64, u64) + Sync), groups: u64) {
    let length = groups.div_ceil(SPANS_PER_THREAD * rayon::current_num_threads() as u64);
    // Rayon would join spans into a few jobs, which cannot be split once they have begun.
    (0..groups.div_ceil(length) as usize)
        .into_par_iter()
        .with_max_len(1)
        .map(|span| span as u64)
        .for_each(|span| run(span * length, groups.min((span + 1) * length)));
}
