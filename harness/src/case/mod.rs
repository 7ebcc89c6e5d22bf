//! Case files: the format of piglit's OpenCL program tests. docs/case-files.md describes it.

mod argument;
mod compare;
mod lines;
mod number;
mod parse;
mod run;

pub use compare::Strictness;
pub use run::{FileResult, Runner, Status, Subtest};
