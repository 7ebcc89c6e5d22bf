//! What a diff found. docs/formats.md describes its JSON form.

use std::fmt;
use std::path::{Path, PathBuf};

use clforge_catalog::Evidence;
use clforge_harness::{Builtins, Error};
use clforge_trace::Cause;
use serde::{Deserialize, Serialize};

use crate::tolerance::Tolerance;

pub(crate) const FORMAT: (&str, u32) = ("clforge-diff", 2);

/// How a comparison ended. The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The same bits, NaN payloads aside.
    Same,
    /// Each difference is within the user's tolerance.
    WithinTolerance,
    /// The differences come from what the specification leaves open.
    Allowed,
    /// Fewer than two devices ran it, it has no output, or it does not rest on the library's own code.
    NotCompared,
    /// Some difference has no cause that was found.
    Unexplained,
    /// A device or the kernel breaks the specification.
    NotAllowed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Same => "the same bits",
            Self::WithinTolerance => "within the tolerance",
            Self::Allowed => "different, as the specification allows",
            Self::NotCompared => "NOT COMPARED",
            Self::Unexplained => "different, and NOT EXPLAINED",
            Self::NotAllowed => "NOT ALLOWED",
        })
    }
}

/// All that a diff found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Findings {
    pub format: String,
    pub version: u32,
    pub file: String,
    pub reproducible: bool,
    pub tolerance: Tolerance,
    /// The command that gave it.
    pub replay: String,
    pub comparisons: Vec<Comparison>,
}

impl Findings {
    /// Its name in a report's folder.
    pub const FILE: &str = "diff.json";

    /// Reads the text of the file at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        Ok(clforge_check::format::parse(path, text, FORMAT)?)
    }

    /// The worst of its comparisons'.
    pub fn verdict(&self) -> Verdict {
        self.comparisons.iter().map(|each| each.verdict).max().unwrap_or(Verdict::NotCompared)
    }
}

/// One launch on all the devices.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Comparison {
    pub name: String,
    pub kernel: String,
    pub verdict: Verdict,
    pub runs: Vec<Run>,
    /// The causes that are no builtin's, and no matter of two devices.
    pub causes: Vec<Cause>,
    /// The first device that ran, with each of the others.
    pub pairs: Vec<Pair>,
    /// What could not be done, and why.
    pub notes: Vec<String>,
}

/// One device's part.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Run {
    pub device: String,
    pub evidence: Evidence,
    /// Why, if it was skipped.
    pub skipped: Option<String>,
    /// Whose code it ran. A skipped run has none.
    pub builtins: Option<Builtins>,
    /// Its output images, if pictures were asked for.
    pub pictures: Vec<Picture>,
}

/// An image argument, as a PNG file in Base64.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Picture {
    pub argument: String,
    pub png: String,
}

/// Two devices.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Pair {
    pub devices: [String; 2],
    pub verdict: Verdict,
    /// The outputs that differ.
    pub outputs: Vec<Output>,
    /// Of the values that differ beyond the tolerance, those that were followed through the kernel.
    pub followed: usize,
    /// Of those, the ones that came out on both sides just as on the devices, given each device's results of the steps.
    pub accounted_for: usize,
    /// The first step that diverges.
    pub first: Option<Divergence>,
    /// Each place where the two give other results for the same operands, in the order of the program.
    pub steps: Vec<Step>,
    /// If some values are unexplained, what may be behind them.
    pub suspects: Vec<String>,
}

/// An argument whose values differ. A value is one lane, or one stored word of a pixel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Output {
    pub argument: String,
    pub values: usize,
    pub differing: usize,
    pub beyond_tolerance: usize,
    /// Where the two are most steps of their type apart.
    pub at: String,
    pub steps: u64,
    pub results: [String; 2],
    /// For an image, a PNG file in Base64 that is black where the two agree.
    pub picture: Option<String>,
}

/// One place in the kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Step {
    /// The distinct operands that the followed work-items had there.
    pub calls: usize,
    pub differing: usize,
    /// One that is not allowed, if there is any, with the largest error.
    pub worst: Divergence,
    /// If that is not allowed: a case file that shows it.
    pub case: Option<Case>,
}

/// A small case file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Case {
    /// The one that it fails on.
    pub device: String,
    /// What else `clforge run` needs for that.
    pub options: Vec<String>,
    pub path: PathBuf,
    pub text: String,
}

/// One lane of one step, with the same operands and two results.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Divergence {
    pub place: String,
    /// A builtin's signature, or words for an operator.
    pub operation: String,
    /// The builtin's name, if it is one.
    pub builtin: Option<String>,
    pub work_item: Vec<u64>,
    pub lane: usize,
    /// Whether the lane is of what the builtin stores through its pointer.
    pub is_stored: bool,
    /// The operands of that lane, with their bits.
    pub inputs: Vec<String>,
    /// The whole operands, if the lane has neighbours.
    pub vectors: Option<String>,
    /// The oracle's result, rounded.
    pub right: Option<String>,
    pub bound: String,
    pub allowed: bool,
    pub sides: [Side; 2],
}

/// One device's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Side {
    pub result: String,
    pub ulps: Option<f64>,
    /// Such as that it is fused.
    pub remark: Option<String>,
    /// How it breaks the specification.
    pub breach: Option<String>,
}
