//! The right answers for OpenCL C builtins, worked out from the specification.
//!
//! Nothing here shares code with the library or the lowering rules. Values travel as their bits, in
//! the low end of a `u64`.

mod convert;
mod ffi;
pub mod float;
mod group;
pub mod image;
mod integer;
mod math;
mod operation;

pub use convert::{convert, integer_value};
pub use ffi::two_over_pi;
pub use group::Group;
pub use integer::{Answer, exact_answer};
pub use math::{Function, Reference, Screen};
pub use operation::combine;
