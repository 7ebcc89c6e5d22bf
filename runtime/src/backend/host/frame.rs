//! What the launcher needs to know of a launch's memory.

use std::time::Duration;

use crate::error::Error;
use crate::launch::block::Addresses;

/// A launch whose memory is in place and filled.
pub(super) struct Frame<'a> {
    pub(super) addresses: Addresses,
    pub(super) groups: u64,
    /// Gives the address of the calling thread's local memory, from that thread's number in the launch.
    pub(super) local_memory: &'a (dyn Fn(usize) -> u64 + Sync),
}

/// Runs the work-groups of a frame, and gives the time that was measured.
pub(super) type Execute<'a> = &'a dyn Fn(&Frame) -> Result<Duration, Error>;
