//! Runs an instrumented kernel on this CPU, and describes what it does wrong. Case files, diffs and `clforge sanitize` use this
//! crate.
//!
//! The compiler adds the instrumentation. A [`Tracer`] runs the result on some [`Work`], and [`faults`] turns what its
//! [`Trace`] shows into a [`Cause`]. A [`Sanitizer`] gives a [`Finding`] for each site that is at fault.

mod cause;
pub mod faults;
mod sanitizer;
mod tracer;
mod view;
mod work;

pub use cause::{Cause, CauseKind, work_item};
pub use sanitizer::{Finding, OtherSite, Sanitized, Sanitizer};
pub use tracer::{Answers, Call, Setting, TRACE_SLOWDOWN, Trace, Tracer, launch, unmark};
pub use view::{View, axes};
pub use work::{PRINT_BUFFER_BYTES, Work, label};
