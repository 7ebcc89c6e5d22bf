//! The errors of the harness.

/// An error in the input or the set-up, as opposed to a check that failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Compiler(#[from] clforge_compiler::Error),
    #[error(transparent)]
    Runtime(#[from] clforge_runtime::Error),
    #[error(transparent)]
    Check(#[from] clforge_check::Error),
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error(transparent)]
    Worker(#[from] clforge_worker::Failure),
    #[error("{0}")]
    Input(String),
}
