//! What the report of one shard keeps for the merge.

use serde::{Deserialize, Serialize};

use crate::report::known_failure::KnownFailure;
use crate::report::result::TestResult;

/// The part of a shard's report that only the merge uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sharding {
    /// A hash of the builtins, the modes and the records of the whole check.
    pub(crate) plan: String,
    /// A hash of the library.
    pub(crate) library: String,
    /// The known failures that were applied to the shard.
    pub(crate) known: Vec<KnownFailure>,
    /// For each entry of `known`, whether it has overloads that no shard runs.
    #[serde(default)]
    pub(crate) undecided: Vec<bool>,
    /// The results of the overloads whose other inputs are in other shards.
    #[serde(rename = "sheets")]
    pub(crate) split_results: Vec<TestResult>,
}
