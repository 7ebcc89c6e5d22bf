//! The overloads that a file of known failures lists as defined.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A set of signatures, as one line of short hashes. A whole library has over ten thousand, which would bury the
/// failures in a file that people read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(super) struct Signatures(pub(super) BTreeSet<String>);

impl From<String> for Signatures {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(String::from).collect())
    }
}

impl From<Signatures> for String {
    fn from(signatures: Signatures) -> Self {
        Vec::from_iter(signatures.0).join(" ")
    }
}

pub(super) fn hash(signature: &str) -> String {
    blake3::hash(signature.as_bytes()).to_hex()[..12].into()
}
