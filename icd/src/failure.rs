//! Reports a failed command to the application, even if the application checks no event.
//!
//! OpenCL reports a failure only through the command's event. Most applications request none, and would mistake what a
//! failed launch leaves in a buffer for its result. So a queue records each failure, and returns it from `clFinish` and
//! from later reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::cl::*;
use crate::error::{Error, Result};

pub(crate) struct Failure {
    cause: String,
    /// Whether the application has seen the failure, in the status of an event or as the error of a blocking read.
    is_seen: AtomicBool,
    /// Whether `clFinish` has returned the failure. Few applications check that call, so the next read still fails.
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

/// The failures in one queue that the application has not yet seen.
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

    /// The result for `clFinish`: one error for all the failures since the previous call, if there are any.
    pub(crate) fn fail_finish(&self) -> Result {
        let mut new = self.all();
        new.retain(|failure| !failure.has_failed_finish.swap(true, Ordering::Relaxed));
        new.first().map_or(Ok(()), |failure| Err(failure.error()))
    }

    /// Forgets the failures that `clFinish` has returned. An application that then enqueues new work is assumed to have
    /// handled them.
    pub(crate) fn move_on(&self) {
        self.0.lock().retain(|failure| !failure.has_failed_finish.load(Ordering::Relaxed));
    }
}
