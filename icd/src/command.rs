//! Commands: the work that a `clEnqueue*` call puts in a queue.

use crate::cl::*;
use crate::error::Result;

/// A command whose arguments have been checked.
pub(crate) struct Command {
    pub(crate) kind: cl_command_type,
    pub(crate) is_blocking: bool,
    pub(crate) work: Box<dyn FnOnce() -> Result + Send>,
}

impl Command {
    pub(crate) fn new(kind: u32, work: impl FnOnce() -> Result + Send + 'static) -> Self {
        Self { kind, is_blocking: false, work: Box::new(work) }
    }

    /// A command that does no work, and keeps `objects` alive until the queue reaches it.
    pub(crate) fn idle(kind: u32, objects: impl Send + 'static) -> Self {
        Self::new(kind, move || {
            drop(objects);
            Ok(())
        })
    }

    pub(crate) fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }
}
