//! What a result is held to, and how it can fail.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the three things that a result is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promise {
    /// What OpenCL requires of everyone. A crash or a hang fails this.
    Specification,
    /// clforge's tighter bounds, and the recorded worst error.
    Accuracy,
    /// The same bits on every device, at every width, with inlining on and off, and as recorded.
    SameBits,
}

/// The way in which a promise was broken. An overload's failures of different kinds are reported apart, so that one
/// does not hide another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// An error beyond the bound.
    Error,
    /// A zero has the wrong sign.
    ZeroSign,
    /// The result is wrong where the specification names it, as for an infinity or a channel that an image lacks.
    SpecialValue,
    /// NaN stands in place of a number.
    NotANumber,
    /// Any other wrong result.
    Wrong,
    /// The bits differ from others, or from the record.
    Bits,
    /// The kernel does not compile, link or launch.
    Build,
    /// It crashed, or wrote where it should not.
    Crash,
    /// It did not end in time.
    Hang,
}

impl Kind {
    /// Whether a kernel that fails so gets no more inputs.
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
    /// The builtin is one of the few that it does not cover.
    Exempt,
    /// It held for every result.
    Pass,
    /// It does not apply, or there was nothing to judge or to compare with.
    NotJudged,
    /// It did not hold.
    Fail,
}
