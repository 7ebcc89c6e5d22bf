//! The types in which a report describes known failures. The module `known` applies them to a report.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::report::ceiling::Ceiling;
use crate::verdict::Kind;

/// One entry in a file of known failures: a set of failures that are expected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    /// A pattern, as `clforge check` takes it.
    pub builtin: String,
    /// The name of a device, with `*` and `?`. None means any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The kind of failure. `None` means any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// An explanation for the reader.
    #[serde(default)]
    pub reason: String,
    /// The ceiling of each signature. An overload with no ceiling gets the highest of the others. If there are none at
    /// all, a failure may have any size.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub ceilings: BTreeMap<String, Ceiling>,
}

impl fmt::Display for KnownFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.builtin)?;
        self.device.iter().try_for_each(|device| write!(f, " on {device}"))?;
        self.kind.iter().try_for_each(|kind| write!(f, " ({kind})"))
    }
}

/// The signatures that a check could have run, and that its patterns or options left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NotRun {
    pub(crate) by_any_shard: HashSet<String>,
    pub(crate) by_this_shard: HashSet<String>,
}

/// The overloads of the catalog that a library file or a platform defines or lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Inventory {
    pub(crate) device: String,
    /// The signatures that can be checked, whether or not the check's patterns name them.
    pub(crate) defined: BTreeSet<String>,
    /// The signatures that the patterns name and that cannot be checked, each with the reason.
    pub(crate) lacking: BTreeMap<String, String>,
}
