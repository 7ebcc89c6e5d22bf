//! The errors that prevent a check from running.

use clforge_worker as worker;

/// An error in the input or the set-up, as opposed to a check that failed.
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
