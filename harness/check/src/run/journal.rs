//! Keeps the finished jobs of a long check in the cache, so that the same command resumes it.

use std::fs::File;
use std::path::Path;

use clforge_toolchain::{self as toolchain, Cache, Key};

use crate::error::Error;
use crate::options::Check;
use crate::plan::job::Job;
use crate::report::partial::PartialResult;
use crate::shard::CheckShard;

pub(crate) struct Journal {
    cache: Cache,
    key: Key,
}

/// The hash of a file of any size.
pub fn hash_of(path: &Path) -> Result<[u8; 32], toolchain::Error> {
    let hash =
        File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    Ok(hash.map_err(toolchain::Error::io("read", path))?.into())
}

impl Journal {
    /// Its entries hold for this very program, which has the library and the oracle in it, and for all
    /// of the check but its choice of builtins. `implementation` stands for the rest.
    pub(crate) fn open(check: &Check, implementation: Key) -> Result<Self, Error> {
        let any_builtins =
            Check { patterns: Vec::new(), shard: CheckShard::WHOLE, ..check.clone() };
        let key = implementation
            .with("journal")
            .with(hash_of(Path::new("/proc/self/exe"))?)
            .with(format!("{any_builtins:?}"));
        Ok(Self { cache: Cache::open()?, key })
    }

    fn key(&self, job: &Job) -> Key {
        self.key.clone().with(job.name())
    }

    pub(crate) fn recall(&self, job: &Job) -> Option<Vec<PartialResult>> {
        postcard::from_bytes(&self.cache.get(&self.key(job))?).ok()
    }

    /// A kernel that was stopped may have been stopped by the interruption itself, so it runs again.
    /// A cache that is full costs only the resuming.
    pub(crate) fn keep(&self, job: &Job, partials: &[&PartialResult]) {
        if partials.iter().all(|partial| !partial.stopped) {
            let _ = self
                .cache
                .put(&self.key(job), &postcard::to_stdvec(partials).expect("they are plain data"));
        }
    }

    /// Once a check has ended, running it again must run it again.
    pub(crate) fn forget(&self, job: &Job) {
        self.cache.remove(&self.key(job));
    }
}
