//! A content-addressed cache that many processes can share.

mod lock;
mod size;

use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lock::Lock;
pub use size::Usage;

use crate::{Error, Key};

const DEFAULT_LIMIT_MIB: u64 = 2048;

/// A folder of entries. Each file is a hash of its key and its content, followed by that content, so that a damaged
/// or misplaced entry is made again. Past its limit, it drops the entries that were used longest ago.
///
/// A cache whose folder cannot be made or written keeps nothing new, and one with no folder has nothing.
#[derive(Clone, Debug)]
pub struct Cache {
    root: Option<PathBuf>,
    limit: u64,
}

impl Cache {
    /// The cache in `$CLFORGE_CACHE`, or else in the user's cache folder, with the limit in `$CLFORGE_CACHE_MIB`.
    pub fn open() -> Result<Self, Error> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let default = || dirs::cache_dir().map(|folder| folder.join("clforge"));
        let root = setting("CLFORGE_CACHE").map(PathBuf::from).or_else(default);
        let mebibytes = setting("CLFORGE_CACHE_MIB").map_or(Ok(DEFAULT_LIMIT_MIB), |value| {
            let text = value.to_string_lossy();
            text.parse().map_err(|_| Error::CacheLimit(text.into()))
        })?;
        root.iter().for_each(|root| _ = fs::create_dir_all(root));
        Ok(Self { root, limit: mebibytes.saturating_mul(1 << 20) })
    }

    /// The cache in `root`, which is created if need be.
    pub fn at(root: PathBuf) -> Result<Self, Error> {
        fs::create_dir_all(&root).map_err(Error::io("create the cache folder", &root))?;
        Ok(Self { root: Some(root), limit: DEFAULT_LIMIT_MIB << 20 })
    }

    /// Limits the cache to so many bytes.
    #[must_use]
    pub fn within(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Where it is. The path is empty if it has no folder.
    pub fn folder(&self) -> &Path {
        self.root().unwrap_or(Path::new(""))
    }

    /// The folder for the sources of programs that are built for debugging.
    pub fn sources(&self) -> Result<PathBuf, Error> {
        Ok(self.root()?.join("debug-sources"))
    }

    fn root(&self) -> Result<&Path, Error> {
        self.root.as_deref().ok_or(Error::NoCache)
    }

    fn path(&self, key: &Key) -> Result<PathBuf, Error> {
        Ok(self.root()?.join(key.to_string()))
    }

    /// The entry for `key`, if there is a sound one.
    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let (mut file, mut hash, mut content) =
            (File::open(self.path(key).ok()?).ok()?, [0; 32], Vec::new());
        file.read_exact(&mut hash).and_then(|()| file.read_to_end(&mut content)).ok()?;
        // The time says when it was last used. A read-only cache needs none.
        let _ = file.set_modified(SystemTime::now());
        (seal(key, &content) == hash).then_some(content)
    }

    /// Makes or replaces an entry, unless it alone is past the limit.
    pub fn put(&self, key: &Key, content: &[u8]) -> Result<(), Error> {
        let (path, bytes) = (self.path(key)?, [&seal(key, content), content].concat());
        // It need not reach the disk before the rename, as its hash shows whether it did.
        let write = || {
            let mut file = tempfile::Builder::new()
                .prefix(&format!("{key}."))
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(self.folder())?;
            file.write_all(&bytes)?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        };
        self.with_room_for(bytes.len() as u64, write).map_err(Error::io("write", &path))
    }

    /// Removes an entry, if there is one and it can be.
    pub fn remove(&self, key: &Key) {
        let _ = self.path(key).map(fs::remove_file);
    }

    /// The entry for `key`. If it is absent, one caller runs `make` while the others wait. A cache that cannot
    /// be written costs only time.
    pub fn get_or_make<E: From<Error>>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        if let Some(content) = self.get(key) {
            return Ok(content);
        }
        let Ok(lock_path) = self.path(key).map(|path| path.with_extension("lock")) else {
            return make();
        };
        let _lock = File::create(&lock_path).and_then(Lock::take);
        let content =
            self.get(key).map_or_else(|| make().inspect(|content| _ = self.put(key, content)), Ok);
        // Whoever still waits on the lock finds the entry next.
        let _ = fs::remove_file(&lock_path);
        content
    }
}

fn seal(key: &Key, content: &[u8]) -> [u8; 32] {
    key.clone().with(content).digest()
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
    fn a_cache_with_no_usable_folder_makes_each_entry_anew() {
        for root in [None, Some("/dev/null/cache".into())] {
            let cache = Cache { root, limit: u64::MAX };
            assert_eq!(get(&cache, &Key::default(), "first"), b"first");
            assert_eq!(get(&cache, &Key::default(), "second"), b"second");
            assert!(cache.usage().is_err() && cache.clear().is_err());
        }
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap();
        get(&cache, &Key::default(), "first");
        let entry = cache.path(&Key::default()).unwrap();
        let bytes = fs::read(&entry).unwrap();
        fs::write(&entry, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(get(&cache, &Key::default(), "second"), b"second");
    }

    #[test]
    fn an_entry_under_another_name_is_none() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, other) = (Cache::at(folder.path().into()).unwrap(), Key::default().with(""));
        get(&cache, &Key::default(), "first");
        fs::rename(cache.path(&Key::default()).unwrap(), cache.path(&other).unwrap()).unwrap();
        assert_eq!(cache.get(&other), None);
    }

    #[test]
    fn those_used_longest_ago_go_and_other_files_stay() {
        const BLOCK: u64 = 4096;
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into()).unwrap().within(10 * BLOCK);
        let (key, notes) =
            (|number: u8| Key::default().with([number]), folder.path().join("notes"));
        fs::write(&notes, "mine").unwrap();
        for number in 0..30 {
            get(&cache, &key(number), "entry");
            let age = std::time::Duration::from_secs(number.into());
            File::open(cache.path(&key(number)).unwrap())
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH + age)
                .unwrap();
            assert!(cache.get(&key(0)).is_some() && cache.usage().unwrap().bytes <= 10 * BLOCK);
        }
        cache.put(&key(30), &[0; 10 * BLOCK as usize]).unwrap();
        let kept = Vec::from_iter((0..=30).filter(|&number| cache.get(&key(number)).is_some()));
        assert!(
            kept.starts_with(&[0]) && kept.ends_with(&[26, 27, 28, 29]) && kept[1] > 20,
            "{kept:?}"
        );
        cache.clear().unwrap();
        assert_eq!((cache.usage().unwrap().entries, fs::read(notes).unwrap()), (0, b"mine".into()));
    }
}
