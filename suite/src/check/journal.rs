//! Keeps the finished jobs of a long check in the cache, so that the same command resumes it.

use std::fs::File;
use std::path::Path;

use clforge_toolchain::{self as toolchain, Cache, Key};

use super::Check;
use super::job::Job;
use super::score::Score;
use crate::Error;

pub(super) struct Journal {
    cache: Cache,
    key: Key,
}

/// Of a file of any size.
pub fn hash_of(path: &Path) -> Result<[u8; 32], toolchain::Error> {
    let hash =
        File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    Ok(hash.map_err(toolchain::Error::io("read", path))?.into())
}

impl Journal {
    /// Its entries hold for this very program, which has the library and the oracle in it, and for all
    /// of the check but its choice of builtins. `stage` stands for the rest.
    pub(super) fn open(check: &Check, stage: Key) -> Result<Self, Error> {
        let any_builtins =
            Check { patterns: Vec::new(), shard: super::Shard::WHOLE, ..check.clone() };
        let key = stage
            .with("journal")
            .with(hash_of(Path::new("/proc/self/exe"))?)
            .with(format!("{any_builtins:?}"));
        Ok(Self { cache: Cache::open()?, key })
    }

    fn key(&self, job: &Job) -> Key {
        self.key.clone().with(job.name())
    }

    pub(super) fn recall(&self, job: &Job) -> Option<Vec<Score>> {
        postcard::from_bytes(&self.cache.get(&self.key(job))?).ok()
    }

    /// A kernel that was stopped may have been stopped by the interruption itself, so it runs again.
    /// A cache that is full costs only the resuming.
    pub(super) fn keep(&self, job: &Job, scores: &[&Score]) {
        if scores.iter().all(|score| !score.stopped) {
            let _ = self
                .cache
                .put(&self.key(job), &postcard::to_stdvec(scores).expect("they are plain data"));
        }
    }

    /// Once a check has ended, running it again must run it again.
    pub(super) fn forget(&self, job: &Job) {
        self.cache.remove(&self.key(job));
    }
}
