//! The partial result of one overload on one device in one inlining mode.

use std::num::ParseIntError;

use serde::{Deserialize, Serialize};

use crate::profile::Peaks;
use crate::records::Worst;
use crate::report::outcome::Failure;
use crate::verdict::Promise;

/// A hash of results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Digest(pub(crate) u128);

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

/// The result of some of a test's batches. The partial results of several jobs or shards combine into the result of all
/// the batches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartialResult {
    #[serde(default)]
    pub(crate) inputs: u64,
    pub(crate) results: u64,
    pub(crate) searched: u64,
    pub(crate) worst_ulp: Option<Worst>,
    pub(crate) worst_share: Option<Worst>,
    /// The exclusive or of the batches' hashes, which does not depend on how jobs divide them.
    pub(crate) digest: Digest,
    pub(crate) compared: bool,
    /// Whether the digest cannot be compared with a recorded one, because it may include results of a GPU's hardware
    /// filter, or comes from inputs adapted to a platform.
    #[serde(rename = "stands_apart")]
    pub(crate) is_incomparable: bool,
    /// The errors for the plot. Only one of a test's results on a device has them.
    pub(crate) peaks: Peaks,
    /// For each promise and kind, the failure with the largest error, or else the first.
    pub(crate) failures: Vec<Failure>,
    pub(crate) skipped: Option<String>,
    /// Whether the kernel failed to give results, and so gets no more batches.
    pub(crate) stopped: bool,
}

impl PartialResult {
    pub(crate) fn fail(&mut self, failure: Failure) {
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

    pub(crate) fn has_failed(&self, promise: Promise) -> bool {
        self.failures.iter().any(|failure| failure.promise == promise)
    }

    pub(crate) fn absorb(&mut self, later: Self) {
        self.inputs = self.inputs.saturating_add(later.inputs);
        self.results = self.results.saturating_add(later.results);
        self.searched = self.searched.saturating_add(later.searched);
        self.digest.0 ^= later.digest.0;
        self.compared |= later.compared;
        self.is_incomparable |= later.is_incomparable;
        self.stopped |= later.stopped;
        self.skipped = self.skipped.take().or(later.skipped);
        self.peaks.absorb(&later.peaks);
        Worst::raise(&mut self.worst_ulp, later.worst_ulp);
        Worst::raise(&mut self.worst_share, later.worst_share);
        later.failures.into_iter().for_each(|failure| self.fail(failure));
    }
}
