//! Worker processes that can also compile. LLVM runs there because damaged input can crash it.

mod compiler;
mod server;

pub use clforge_check::LibraryChoice;
pub use clforge_worker::{
    BuiltProgram, COMPILE_TIME_LIMIT, DEFAULT_TIME_LIMIT, Failure, Worker, for_each,
    keep_idle_processes, with_idle_cores,
};
pub use compiler::{Compiler, peak_bytes};
pub use server::serve_if_asked;
