//! Captures: folders that hold the builds and the launches of a program. docs/formats.md describes them.
//!
//! The OpenCL layer writes one through a [`Recorder`], and the commands read it as a [`Capture`].

mod format;
mod read;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub use format::*;
pub use read::{Capture, Recorded};
pub use write::{ProgramFiles, Recorder};

/// The environment variable that tells the layer the folder of the capture.
pub const FOLDER_VARIABLE: &str = "CLFORGE_CAPTURE";

/// Why a capture cannot be written or read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not a valid part of a capture: {cause}", path.display())]
    Invalid { path: PathBuf, cause: String },
    #[error("it reached its limit of {} MiB", .0 >> 20)]
    Full(u64),
}

impl Error {
    fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |cause| Self::Io { action, path: path.clone(), cause }
    }

    fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self::Invalid { path: path.into(), cause: cause.to_string() }
    }
}
