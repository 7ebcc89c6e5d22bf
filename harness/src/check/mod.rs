//! Runs the checks of `clforge-check` with kernels that this crate compiles, and re-exports that crate's types.

mod compiled;
mod export;
mod library_file;
mod run;

pub use clforge_check::*;
pub use export::export;
pub use run::run;
