//! The interface between the host launcher and the modules that set up a launch's memory.

use std::time::Duration;

use crate::error::Error;
use crate::launch::block::Addresses;

/// A launch whose memory is allocated and initialised, so that its work-groups can run.
pub(super) struct Frame<'a> {
    pub(super) addresses: Addresses,
    pub(super) groups: u64,
    /// Maps the calling thread's index within the launch to the address of its local memory.
    pub(super) local_memory: &'a (dyn Fn(usize) -> u64 + Sync),
}

/// A callback that runs the work-groups of a frame, and returns the measured time.
pub(super) type Execute<'a> = &'a dyn Fn(&Frame) -> Result<Duration, Error>;
