//! The checks of the builtins: their kernels, inputs and judges, and what they report. Whoever runs a check supplies
//! the compiled kernels, so this crate needs no LLVM.

pub mod bundle;
pub mod check;
pub mod format;
pub mod inputs;
pub mod records;
mod table;
pub mod values;
pub mod worker;

pub use table::table;

/// A fault in the input or the set-up, as opposed to a check that failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error(transparent)]
    Worker(#[from] worker::Failure),
    #[error("{0}")]
    Input(String),
}

/// The words as a shell command, each quoted so that it stays one word of plain text.
pub fn command_line(words: &[String]) -> String {
    // Quoting fails only on a zero byte, which is allowed here.
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}
