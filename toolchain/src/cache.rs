//! A content-addressed cache that many processes can share.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use crate::Error;

/// The hash of everything that an entry depends on.
#[derive(Clone, Debug, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    /// Adds one input.
    #[must_use]
    pub fn with(mut self, input: impl AsRef<[u8]>) -> Self {
        let input = input.as_ref();
        self.0.update(&input.len().to_le_bytes()).update(input);
        self
    }

    /// The hash so far, as an input for another key.
    pub fn digest(&self) -> [u8; 32] {
        self.0.finalize().into()
    }

    /// Adds several inputs.
    #[must_use]
    pub fn with_all(self, inputs: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        inputs.into_iter().fold(self, Self::with)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.finalize().fmt(out)
    }
}

/// A folder of entries. Each file is the hash of its content followed by that content, so that a
/// damaged entry is made again.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The cache in `$CLFORGE_CACHE`, or else in the user's cache folder.
    pub fn open() -> Result<Self, Error> {
        let default = || dirs::cache_dir().map(|folder| folder.join("clforge"));
        Self::at(
            env::var_os("CLFORGE_CACHE")
                .map(PathBuf::from)
                .or_else(default)
                .ok_or(Error::NoCache)?,
        )
    }

    /// The cache in `root`, which is created if need be.
    pub fn at(root: PathBuf) -> Result<Self, Error> {
        fs::create_dir_all(&root).map_err(Error::io("create the cache folder", &root))?;
        Ok(Self { root })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.root
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.root.join(key.to_string())
    }

    /// The entry for `key`, if there is a sound one.
    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        read_entry(&self.path(key))
    }

    /// Makes or replaces an entry.
    pub fn put(&self, key: &Key, content: &[u8]) -> Result<(), Error> {
        write_atomically(&self.path(key), &[blake3::hash(content).as_bytes(), content].concat())
    }

    /// Removes an entry, if there is one and it can be.
    pub fn remove(&self, key: &Key) {
        let _ = fs::remove_file(self.path(key));
    }

    /// The entry for `key`. If it is absent, one caller runs `make` while the others wait.
    pub fn get_or_make<E: From<Error>>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let path = self.path(key);
        if let Some(content) = read_entry(&path) {
            return Ok(content);
        }
        let lock_path = path.with_extension("lock");
        let lock =
            File::create(&lock_path).map_err(Error::io("write to the cache at", &lock_path))?;
        lock.lock().map_err(Error::io("lock", &lock_path))?;
        if let Some(content) = read_entry(&path) {
            return Ok(content);
        }
        let content = make()?;
        self.put(key, &content)?;
        // Whoever still waits on the lock finds the entry next. A leftover lock file does no harm.
        let _ = fs::remove_file(&lock_path);
        Ok(content)
    }
}

fn read_entry(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (hash, content) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
    (blake3::hash(content) == *hash).then(|| content.to_vec())
}

/// Writes a file so that nobody ever sees part of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<(), Error> {
    let cannot_write = Error::io("write", path);
    // A rename would replace a device or a pipe, such as /dev/stdout, and not write to it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content).map_err(cannot_write);
    }
    // Write through a symbolic link, as any other program would.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
        .map_err(&cannot_write)?;
    file.write_all(content).map_err(&cannot_write)?;
    file.persist(path).map_err(|error| cannot_write(error.error))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;

    fn get(cache: &Cache, key: &Key, content: &str) -> Vec<u8> {
        cache.get_or_make(key, || Ok::<_, Error>(content.into())).unwrap()
    }

    #[test]
    fn concurrent_callers_make_an_entry_once() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        let made = AtomicUsize::new(0);
        let make = || {
            made.fetch_add(1, Ordering::SeqCst);
            thread::yield_now();
            Ok::<_, Error>(b"entry".to_vec())
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    assert_eq!(cache.get_or_make(&Key::default(), make).unwrap(), b"entry")
                });
            }
        });
        assert_eq!(made.into_inner(), 1);
    }

    #[test]
    fn inputs_do_not_run_together() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        assert_eq!(get(&cache, &Key::default().with("ab").with("c"), "first"), b"first");
        assert_eq!(get(&cache, &Key::default().with("a").with("bc"), "second"), b"second");
        assert_eq!(get(&cache, &Key::default().with("ab").with("c"), "third"), b"first");
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        get(&cache, &Key::default(), "first");
        let entry = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let bytes = fs::read(&entry).unwrap();
        fs::write(&entry, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(get(&cache, &Key::default(), "second"), b"second");
    }
}
