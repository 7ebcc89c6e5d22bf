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
    /// Opens the journal of a check. Its entries are valid only for this exact executable, which contains the library
    /// and the oracle, and for the check's options other than its patterns and shard. `implementation` covers
    /// everything else that results depend on.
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

    /// Saves a finished job's results. A job with a stopped kernel is not saved, as the interruption itself may have
    /// stopped it. Write errors are ignored: a full cache only prevents resuming.
    pub(crate) fn keep(&self, job: &Job, partials: &[&PartialResult]) {
        if partials.iter().all(|partial| !partial.stopped) {
            let _ = self
                .cache
                .put(&self.key(job), &postcard::to_stdvec(partials).expect("they are plain data"));
        }
    }

    /// Removes a job's entry, so that repeating a finished check really runs it again.
    pub(crate) fn forget(&self, job: &Job) {
        self.cache.remove(&self.key(job));
    }
}
