//! Worker processes, which turn a crash or a hang into a result. They are no sandbox: a kernel runs as native code
//! with the user's rights.
//!
//! A worker is a copy of the calling program, which must therefore first call [`serve_if_asked`].

mod failure;
mod fingerprint;
mod idle;
mod process;
mod program;
mod protocol;
mod server;
mod spread;
mod worker;

pub use failure::Failure;
pub use fingerprint::{Contents, fingerprint};
pub use idle::keep_idle_processes;
pub use program::BuiltProgram;
pub use protocol::unexpected_message;
pub use server::serve_if_asked;
pub use spread::{for_each, with_idle_cores};
pub use worker::{COMPILE_TIME_LIMIT, DEFAULT_TIME_LIMIT, Worker};
