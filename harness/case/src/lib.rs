//! Case files: the format of piglit's OpenCL program tests. docs/case-files.md describes it.

mod argument;
mod bind;
mod compare;
mod image;
mod inspect;
mod lines;
pub mod number;
mod parse;
pub mod picture;
mod run;
mod tokens;
mod value;
mod work;
mod write;

use clforge_harness::Error;

pub use compare::Strictness;
pub use parse::{CaseFile, Config, Test};
pub use run::{FileResult, Runner, Status, Subtest, reason_to_skip};
pub use tokens::choice;
pub use write::{image_text, sampler_text};

/// Reads the text of the case file at `path`, and gives the names of its tests. Nothing is compiled.
pub fn test_names(path: &std::path::Path, text: &str) -> Result<Vec<String>, Error> {
    Ok(parse::CaseFile::of_text(path, text)?.tests.into_iter().map(|test| test.name).collect())
}
