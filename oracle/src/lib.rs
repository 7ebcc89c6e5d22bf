//! The right answers for OpenCL C builtins, worked out from the specification.
//!
//! This crate shares no code with the library or the lowering rules, so that one bug cannot be in
//! both. Every value is passed as its bits, in the low end of a `u64`.
//!
//! | Builtins | Start at |
//! |---|---|
//! | Math, common and geometric | [`Function`], which gives a [`Reference`] for each call |
//! | Integer, relational and shuffle | [`exact_answer`] |
//! | Conversions | [`convert()`] |
//! | Work-group and sub-group | [`Group`] |
//! | Block accesses and extended copies | [`block`] |
//! | Atomics | [`combine`] |
//! | Images | [`image`] |

pub mod block;
mod convert;
mod ffi;
pub mod float;
mod group;
pub mod image;
mod integer;
mod math;
mod media;
mod operation;

pub use convert::{convert, integer_value};
pub use ffi::two_over_pi;
pub use group::Group;
pub use integer::{Answer, exact_answer};
pub use math::{Function, Reference, Screen};
pub use operation::combine;
