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

/// Reads the text of the case file at `path`, and gives the names of its tests. Nothing is compiled.
pub fn test_names(path: &std::path::Path, text: &str) -> Result<Vec<String>, crate::Error> {
    Ok(parse::CaseFile::of_text(path, text)?.tests.into_iter().map(|test| test.name).collect())
}
