//! What some rounds have shown of one overload in one setting.

use std::num::ParseIntError;

use serde::{Deserialize, Serialize};

use super::profile::Peaks;
use super::{Failure, Promise};
use crate::records::Worst;

/// A hash of results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Digest(pub(super) u128);

impl TryFrom<String> for Digest {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, ParseIntError> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:032x}", digest.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Score {
    #[serde(default)]
    pub(super) inputs: u64,
    pub(super) results: u64,
    pub(super) searched: u64,
    pub(super) worst_ulp: Option<Worst>,
    pub(super) worst_share: Option<Worst>,
    /// The exclusive or of the rounds' hashes, which does not depend on how jobs divide them.
    pub(super) digest: Digest,
    pub(super) compared: bool,
    /// Whether the digest may hold the bits of a GPU's own filter, or is of a platform's own inputs.
    pub(super) stands_apart: bool,
    /// Only one of a group's tallies on a device has these.
    pub(super) peaks: Peaks,
    /// For each promise and kind, the failure with the largest error, or else the first.
    pub(super) failures: Vec<Failure>,
    pub(super) skipped: Option<String>,
    /// Whether the kernel gave no results, and so gets no more rounds.
    pub(super) stopped: bool,
}

impl Score {
    pub(super) fn fail(&mut self, failure: Failure) {
        let key = |failure: &Failure| (failure.promise, failure.kind);
        match self.failures.iter_mut().find(|earlier| key(earlier) == key(&failure)) {
            Some(earlier) => {
                let count = earlier.count.saturating_add(failure.count);
                if failure.error > earlier.error {
                    *earlier = failure;
                }
                earlier.count = count;
            }
            None => self.failures.push(failure),
        }
    }

    pub(super) fn has_failed(&self, promise: Promise) -> bool {
        self.failures.iter().any(|failure| failure.promise == promise)
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.inputs = self.inputs.saturating_add(later.inputs);
        self.results = self.results.saturating_add(later.results);
        self.searched = self.searched.saturating_add(later.searched);
        self.digest.0 ^= later.digest.0;
        self.compared |= later.compared;
        self.stands_apart |= later.stands_apart;
        self.stopped |= later.stopped;
        self.skipped = self.skipped.take().or(later.skipped);
        self.peaks.absorb(&later.peaks);
        Worst::raise(&mut self.worst_ulp, later.worst_ulp);
        Worst::raise(&mut self.worst_share, later.worst_share);
        later.failures.into_iter().for_each(|failure| self.fail(failure));
    }
}
