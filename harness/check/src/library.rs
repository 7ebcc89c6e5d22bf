//! The choice of a library to link.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Which library to link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LibraryChoice {
    /// clforge's own.
    #[default]
    Own,
    /// clforge's own, with no lowering rule applied.
    Portable,
    /// A bitcode file.
    File(PathBuf),
    /// Several, which are linked into one.
    Files(Vec<PathBuf>),
}

impl LibraryChoice {
    /// Its bitcode files.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Own | Self::Portable => &[],
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
        }
    }

    /// The command-line options that make this choice.
    pub fn flags(&self) -> Vec<String> {
        let files =
            self.files().iter().flat_map(|path| ["--library".into(), path.display().to_string()]);
        files.chain((*self == Self::Portable).then(|| "--no-lowering".into())).collect()
    }
}

impl fmt::Display for LibraryChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = Vec::from_iter(self.files().iter().map(|path| path.display().to_string()));
        match self {
            Self::Own => f.write_str("clforge's library"),
            Self::Portable => f.write_str("clforge's library with no lowering"),
            Self::File(_) | Self::Files(_) => write!(f, "the library {}", files.join(" with ")),
        }
    }
}
