//! What a diff found. docs/formats.md describes its JSON form.

use std::fmt;
use std::path::{Path, PathBuf};

use clforge_catalog::Evidence;
use clforge_harness::{Builtins, Error};
use clforge_trace::Cause;
use serde::{Deserialize, Serialize};

use crate::tolerance::Tolerance;

pub(crate) const FORMAT: (&str, u32) = ("clforge-diff", 2);

/// How a comparison ended. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The devices give the same bits, NaN payloads aside.
    Same,
    /// Each difference is within the user's tolerance.
    WithinTolerance,
    /// The differences come from what the specification leaves open.
    Allowed,
    /// Fewer than two devices ran the kernel, it has no output, or its results do not depend on the library's own code.
    NotCompared,
    /// No cause was found for some difference.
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
    /// The command that reproduces these findings.
    pub replay: String,
    pub comparisons: Vec<Comparison>,
    /// The number of a capture's launches that gave the same bits, and so have no comparison.
    #[serde(default)]
    pub same_launches: usize,
}

impl Findings {
    /// The name of the findings' file in a report's folder.
    pub const FILE: &str = "diff.json";

    /// Parses the text of the findings at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        Ok(clforge_check::format::parse(path, text, FORMAT)?)
    }

    /// The worst verdict of all the comparisons.
    pub fn verdict(&self) -> Verdict {
        let same = (self.same_launches > 0).then_some(Verdict::Same);
        self.comparisons
            .iter()
            .map(|each| each.verdict)
            .chain(same)
            .max()
            .unwrap_or(Verdict::NotCompared)
    }
}

/// The comparison of one launch on all the devices.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Comparison {
    pub name: String,
    pub kernel: String,
    pub verdict: Verdict,
    pub runs: Vec<Run>,
    /// The causes that lie in the kernel or in a single device, and not in a builtin's differing results.
    pub causes: Vec<Cause>,
    /// The comparison of the first device that ran with each of the others.
    pub pairs: Vec<Pair>,
    /// What could not be done, and why.
    pub notes: Vec<String>,
}

/// One device's run of a launch.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Run {
    pub device: String,
    pub evidence: Evidence,
    /// The reason for the skip, if the device was skipped.
    pub skipped: Option<String>,
    /// Whose builtins ran. A skipped run has none.
    pub builtins: Option<Builtins>,
    /// The output images, if pictures were asked for.
    pub pictures: Vec<Picture>,
}

/// An image argument, as a PNG file in Base64.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Picture {
    pub argument: String,
    pub png: String,
}

/// The comparison of two devices' outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Pair {
    pub devices: [String; 2],
    pub verdict: Verdict,
    /// The outputs that differ.
    pub outputs: Vec<Output>,
    /// The number of values that differ beyond the tolerance and were traced back through the kernel.
    pub followed: usize,
    /// The number of `followed` values that the trace reproduces for both devices, when it uses each device's own
    /// result for each step.
    pub accounted_for: usize,
    /// The first step that diverges.
    pub first: Option<Divergence>,
    /// Each place where the two devices give different results for the same operands, in program order.
    pub steps: Vec<Step>,
    /// The possible causes of the values that are unexplained, if any are.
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
    /// The position of the value that differs most, counted in ULPs or for integers in units.
    pub at: String,
    pub steps: u64,
    pub results: [String; 2],
    /// For an image, a PNG file in Base64 that is black where the two agree.
    pub picture: Option<String>,
}

/// One place in the kernel where two devices' results differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Step {
    /// The number of distinct sets of operands that the traced work-items had at this place.
    pub calls: usize,
    pub differing: usize,
    /// The difference with the largest error. One that is not allowed takes precedence.
    pub worst: Divergence,
    /// A case file that reproduces `worst`, if that is not allowed.
    pub case: Option<Case>,
}

/// A small case file that reproduces a wrong result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Case {
    /// The device on which the case fails.
    pub device: String,
    /// The other options that `clforge run` needs to reproduce the failure.
    pub options: Vec<String>,
    pub path: PathBuf,
    pub text: String,
}

/// One lane of one step, with the same operands and two results.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Divergence {
    pub place: String,
    /// A builtin's signature, or a description of an operator.
    pub operation: String,
    /// The builtin's name, if the operation is a builtin.
    pub builtin: Option<String>,
    pub work_item: Vec<u64>,
    pub lane: usize,
    /// Whether the lane belongs to the value that the builtin stores through its pointer.
    pub is_stored: bool,
    /// The operands of that lane, with their bits.
    pub inputs: Vec<String>,
    /// The whole vector operands, if the lane has neighbours.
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
    /// A remark on the result, such as "fused".
    pub remark: Option<String>,
    /// How the result violates the specification, if it does.
    pub breach: Option<String>,
}
