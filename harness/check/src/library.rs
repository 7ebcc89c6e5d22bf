//! The choice of a library to link.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Which library to link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LibraryChoice {
    /// clforge's own library.
    #[default]
    Own,
    /// clforge's own library, with no lowering rule applied.
    Portable,
    /// A bitcode file.
    File(PathBuf),
    /// Several bitcode files, which are linked into one.
    Files(Vec<PathBuf>),
}

impl LibraryChoice {
    /// The library's bitcode files. clforge's own library has none.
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
