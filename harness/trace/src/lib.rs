//! Runs an instrumented kernel on this CPU, and describes what it does wrong. Case files and diffs both use this crate.
//!
//! The compiler adds the instrumentation. A [`Tracer`] runs the result on some [`Work`], and [`faults`] turns what its
//! [`Trace`] shows into a [`Cause`].

mod cause;
pub mod faults;
mod tracer;
mod view;
mod work;

pub use cause::{Cause, CauseKind, work_item};
pub use tracer::{Answers, Call, Setting, TRACE_SLOWDOWN, Trace, Tracer, launch, unmark};
pub use view::{View, axes};
pub use work::{PRINT_BUFFER_BYTES, Work, label};
