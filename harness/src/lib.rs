//! Runs builtins and kernels on devices, and judges the results.
//!
//! Kernels and other people's bitcode run in worker processes, which are copies of the calling
//! program. So a program that uses this crate must first call [`worker::serve_if_asked`].

pub mod bench;
pub mod case;
pub mod check;
mod inputs;
mod model;
pub mod records;
mod values;
pub mod worker;

pub use clforge_runtime::{Device, gpu_name};

/// A fault in the input or the set-up, as opposed to a check that failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Compiler(#[from] clforge_compiler::Error),
    #[error(transparent)]
    Runtime(#[from] clforge_runtime::Error),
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
