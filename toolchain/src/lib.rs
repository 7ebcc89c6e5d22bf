//! Runs clang and lld, and caches what they make.

mod cache;
#[cfg(feature = "front-end")]
mod ffi;
#[cfg(feature = "front-end")]
mod front_end;
#[cfg(feature = "front-end")]
mod guard;
mod key;
mod read;
mod tool;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub use cache::{Cache, Usage};
#[cfg(feature = "front-end")]
pub use front_end::{FrontEnd, Input};
#[cfg(feature = "front-end")]
pub use guard::guarded;
pub use key::Key;
pub use read::{read_bytes, read_text, source_bytes, source_text};
pub use tool::{Clang, LLVM_VERSION, Output, Tool};
pub use write::{LockedFolder, write_atomically};

/// Why a tool or the cache failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{} is larger than the limit of {limit_mib} MiB", path.display())]
    TooLarge { path: PathBuf, limit_mib: u64 },
    #[error("cannot find {tool} (looked for {tried}): run ci/setup, or set {variable} to its path")]
    Missing { tool: &'static str, tried: String, variable: &'static str },
    #[error("{} is not clang {LLVM_VERSION}: it says \"{found}\"", path.display())]
    WrongVersion { path: PathBuf, found: String },
    #[error("{tool} failed:\n{}", log.trim_end())]
    Failed { tool: &'static str, log: String },
    #[error("the compiler did not finish: {0}")]
    Crashed(String),
    #[error("cannot start a thread for the compiler: {0}")]
    NoThread(io::Error),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("there is no home directory to keep the cache in: set CLFORGE_CACHE to a folder")]
    NoCache,
    #[error("CLFORGE_CACHE_MIB is `{0}`, and must be a whole number of MiB")]
    CacheLimit(String),
}

impl Error {
    /// For `map_err`: names the action and the path that an I/O error came from.
    pub fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }
}
