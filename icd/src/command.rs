//! Commands: the work that a `clEnqueue*` call puts in a queue.

use crate::cl::*;
use crate::error::Result;

/// How a command takes part in reporting failures, which `failure` describes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Launch,
    /// It returns results to the application.
    Read,
    /// It fills memory with the application's data.
    Write,
    Other,
}

impl Role {
    fn of(kind: cl_command_type) -> Self {
        match kind {
            CL_COMMAND_NDRANGE_KERNEL | CL_COMMAND_TASK => Self::Launch,
            CL_COMMAND_READ_BUFFER
            | CL_COMMAND_READ_BUFFER_RECT
            | CL_COMMAND_READ_IMAGE
            | CL_COMMAND_MAP_BUFFER
            | CL_COMMAND_MAP_IMAGE
            | CL_COMMAND_SVM_MAP => Self::Read,
            CL_COMMAND_WRITE_BUFFER
            | CL_COMMAND_WRITE_BUFFER_RECT
            | CL_COMMAND_WRITE_IMAGE
            | CL_COMMAND_FILL_BUFFER
            | CL_COMMAND_FILL_IMAGE
            | CL_COMMAND_SVM_MEMFILL
            | CL_COMMAND_MEMFILL_INTEL => Self::Write,
            _ => Self::Other,
        }
    }
}

/// A command whose arguments have been checked.
pub(crate) struct Command {
    pub(crate) kind: cl_command_type,
    pub(crate) role: Role,
    pub(crate) is_blocking: bool,
    pub(crate) work: Box<dyn FnOnce() -> Result + Send>,
}

impl Command {
    pub(crate) fn new(kind: u32, work: impl FnOnce() -> Result + Send + 'static) -> Self {
        Self { kind, role: Role::of(kind), is_blocking: false, work: Box::new(work) }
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
