//! Case files: the format of piglit's OpenCL program tests. docs/case-files.md describes it.

pub(crate) mod argument;
pub(crate) mod bind;
mod compare;
mod image;
mod lines;
pub(crate) mod number;
pub(crate) mod parse;
pub(crate) mod picture;
pub(crate) mod run;

pub use compare::Strictness;
pub use run::{FileResult, Runner, Status, Subtest};
