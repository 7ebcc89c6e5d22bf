//! Case files: the format of piglit's OpenCL program tests. docs/case-files.md describes it.

mod argument;
mod bind;
mod compare;
mod image;
mod lines;
mod number;
mod parse;
mod picture;
mod run;

pub use compare::Strictness;
pub use run::{FileResult, Runner, Status, Subtest};
