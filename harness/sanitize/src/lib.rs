//! `clforge sanitize`: runs every launch of an input under the sanitizer, and reports each fault of a kernel once.
//! docs/sanitize.md is its manual.

mod report;
mod run;

pub use report::{KernelReport, Located, Report};
pub use run::Sanitize;
