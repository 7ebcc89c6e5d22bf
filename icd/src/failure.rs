//! Makes sure that a program hears of a command that has failed, though it looks at no event.
//!
//! OpenCL reports a failure only through the command's event. Most programs ask for none, and would take what a failed
//! launch leaves in a buffer for its result. So a queue keeps each failure, and fails `clFinish` and its reads with it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::cl::*;
use crate::error::{Error, Result};

pub(crate) struct Failure {
    cause: String,
    /// The program has had the status of an event that stands for this, or a blocking read has returned it.
    is_seen: AtomicBool,
    /// `clFinish` has returned it. Few programs check that call, so the next read still fails.
    has_failed_finish: AtomicBool,
}

impl Failure {
    pub(crate) fn new(cause: &str) -> Arc<Self> {
        let (is_seen, has_failed_finish) = Default::default();
        Arc::new(Self { cause: cause.into(), is_seen, has_failed_finish })
    }

    pub(crate) fn mark_seen(&self) {
        self.is_seen.store(true, Ordering::Relaxed);
    }

    pub(crate) fn error(&self) -> Error {
        Error::new(CL_OUT_OF_RESOURCES, format!("an earlier command failed: {}", self.cause))
    }
}

/// The failures of one queue that the program has yet to see.
#[derive(Default)]
pub(crate) struct Unseen(Mutex<Vec<Arc<Failure>>>);

impl Unseen {
    pub(crate) fn add(&self, failures: &[Arc<Failure>]) {
        let mut list = self.0.lock();
        for failure in failures {
            if !list.iter().any(|other| Arc::ptr_eq(other, failure)) {
                list.push(failure.clone());
            }
        }
    }

    pub(crate) fn all(&self) -> Vec<Arc<Failure>> {
        let mut list = self.0.lock();
        list.retain(|failure| !failure.is_seen.load(Ordering::Relaxed));
        list.clone()
    }

    /// Fails once for all that have come since the last call.
    pub(crate) fn fail_finish(&self) -> Result {
        let mut new = self.all();
        new.retain(|failure| !failure.has_failed_finish.swap(true, Ordering::Relaxed));
        new.first().map_or(Ok(()), |failure| Err(failure.error()))
    }

    /// A program that gives the queue new work after `clFinish` has failed is taken to have moved on.
    pub(crate) fn move_on(&self) {
        self.0.lock().retain(|failure| !failure.has_failed_finish.load(Ordering::Relaxed));
    }
}
