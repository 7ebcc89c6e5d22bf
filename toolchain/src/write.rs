//! Writes users' files, so that a crash or a full disk leaves no part of one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Error;

/// As any other program would, this writes through a symbolic link.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Writes a file that has no name until it is committed.
fn draft(path: &Path, content: &[u8]) -> io::Result<AtomicWriteFile> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(content).map(|()| file)
}

/// Writes a file so that nobody ever sees part of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<(), Error> {
    // A rename would replace a device or a pipe, such as /dev/stdout, and not write to it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content).map_err(Error::io("write", path));
    }
    draft(&resolved(path), content)
        .and_then(AtomicWriteFile::commit)
        .map_err(Error::io("write", path))
}

/// A folder that no other process of clforge's changes while this lasts.
pub struct LockedFolder {
    path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    /// Makes it if need be, and waits for it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::io("create", path))?;
        let lock = File::open(path).and_then(|folder| folder.lock().map(|()| folder));
        Ok(Self { path: path.into(), _lock: lock.map_err(Error::io("lock", path))? })
    }

    /// Replaces files that belong together, and never leaves old ones beside new ones. Nothing changes until all are
    /// written. They then appear in order, so the last one shows that the set is whole.
    pub fn replace(&self, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), Error> {
        let files = Vec::from_iter(
            files.iter().map(|(name, content)| (resolved(&self.path.join(name)), content.as_ref())),
        );
        if files.iter().all(|(path, content)| fs::read(path).is_ok_and(|old| old == *content)) {
            return Ok(());
        }
        let drafts = files
            .iter()
            .map(|(path, content)| draft(path, content).map_err(Error::io("write", path)));
        let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        for (path, _) in files.iter().skip(1).rev() {
            match fs::remove_file(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::io("replace", path)(error));
                }
                _ => {}
            }
        }
        drafts
            .into_iter()
            .zip(&files)
            .try_for_each(|(draft, (path, _))| draft.commit().map_err(Error::io("write", path)))
    }
}
