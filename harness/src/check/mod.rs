//! Runs the checks of `clforge-check`, whose types it exports again, with kernels that are compiled here.

mod compiled;
mod export;
mod library_file;
mod run;

pub use clforge_check::*;
pub use export::export;
pub use run::run;
