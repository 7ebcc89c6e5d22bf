//! Describes a launch, and lays out its arguments in memory. Nothing here depends on the back end.

mod argument;
pub(crate) mod block;
pub(crate) mod grids;
pub(crate) mod plan;
mod range;
mod request;

pub(crate) use argument::start_print_buffer;
pub use argument::{Argument, SharedMemory};
pub(crate) use range::STACK_SIZE;
pub use range::{KERNEL_STACK, NdRange};
pub use request::{Launch, Outputs};
