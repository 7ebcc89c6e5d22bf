//! The promises that a result is judged by, the kinds of failure, and the verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the three requirements that a result is judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promise {
    /// What OpenCL requires of every implementation. A crash or a hang fails this.
    Specification,
    /// clforge's tighter bounds, and the recorded worst error.
    Accuracy,
    /// Whether the results have the same bits on every device, at every width, with inlining on and off, and as recorded.
    SameBits,
}

/// The way in which a promise was broken. An overload's failures of different kinds are reported separately, so that
/// one does not hide another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// An error beyond the bound.
    Error,
    /// A zero has the wrong sign.
    ZeroSign,
    /// A result that the specification prescribes is wrong, as for an infinity or a channel that an image lacks.
    SpecialValue,
    /// The result is NaN, and should be a number.
    NotANumber,
    /// Any other wrong result.
    Wrong,
    /// The bits differ from those of another device, width or inlining mode, or from the record.
    Bits,
    /// The kernel does not compile, link or launch.
    Build,
    /// The kernel crashed, or wrote where it should not.
    Crash,
    /// The kernel did not finish within the time limit.
    Hang,
}

impl Kind {
    /// Whether a kernel that fails in this way gets no more inputs.
    pub fn stops(self) -> bool {
        matches!(self, Self::Build | Self::Crash | Self::Hang)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether a promise held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The builtin is one of the few that the promise does not cover.
    Exempt,
    /// The promise held for every result.
    Pass,
    /// The promise does not apply, or there was nothing to judge or to compare with.
    NotJudged,
    /// The promise was broken.
    Fail,
}
