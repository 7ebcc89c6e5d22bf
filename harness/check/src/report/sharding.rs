//! What the report of one shard keeps for the merge.

use serde::{Deserialize, Serialize};

use crate::report::known_failure::KnownFailure;
use crate::report::result::TestResult;

/// What a shard's report has for the merge alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sharding {
    /// A hash of the builtins, the modes and the records of the whole check.
    pub(crate) plan: String,
    /// A hash of the library.
    pub(crate) library: String,
    /// What the failures were held to.
    pub(crate) known: Vec<KnownFailure>,
    /// For each of those, whether it has overloads that no shard runs.
    #[serde(default)]
    pub(crate) undecided: Vec<bool>,
    /// The results of the overloads whose other inputs are in other shards.
    #[serde(rename = "sheets")]
    pub(crate) split_results: Vec<TestResult>,
}
