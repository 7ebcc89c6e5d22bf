//! Runs builtins and kernels on devices, and judges the results.
//!
//! Kernels and other people's bitcode run in worker processes, which are copies of the calling
//! program. So a program that uses this crate must first call [`worker::serve_if_asked`].

pub mod bench;
pub mod case;
pub mod check;
pub mod diff;
pub mod model;
mod recipe;
pub mod report;
pub mod worker;

pub use clforge_runtime::opencl::Platform;
pub use clforge_runtime::{Device, gpu_name};
pub use clforge_suite::{command_line, records, table};
use clforge_suite::{inputs, values};

/// A fault in the input or the set-up, as opposed to a check that failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Compiler(#[from] clforge_compiler::Error),
    #[error(transparent)]
    Runtime(#[from] clforge_runtime::Error),
    #[error(transparent)]
    Suite(#[from] clforge_suite::Error),
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error(transparent)]
    Worker(#[from] worker::Failure),
    #[error("{0}")]
    Input(String),
}

/// A user's name for something, with only what is safe in the name of a file.
fn in_a_file_name(name: &str) -> String {
    name.replace(|letter| letter != '-' && !char::is_alphanumeric(letter), "_")
}
