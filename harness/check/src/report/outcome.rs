//! The entries of a report: outcomes, failures, skips and devices.

use std::collections::HashMap;

use clforge_catalog::{Evidence, Family, Inlining};
use clforge_runtime::Device;
use serde::{Deserialize, Serialize};

use crate::library::LibraryChoice;
use crate::records::Worst;
use crate::verdict::{Kind, Promise, Verdict};

/// How one overload did on one device in one inlining mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Outcome {
    pub builtin: String,
    /// The test, which is the builtin and its type, as in `exp float`. Overloads that share this get the same inputs.
    #[serde(rename = "subject")]
    pub test: String,
    pub family: Family,
    pub device: String,
    pub inlining: Inlining,
    pub evidence: Evidence,
    /// The reason for the skip, if the evidence is `skipped`.
    pub skipped: Option<String>,
    /// Whether the overload ran on every possible input.
    pub exhaustive: bool,
    /// The number of inputs: lanes for math and conversions, and otherwise work-items.
    #[serde(default)]
    pub inputs: u64,
    /// The number of result lanes for the check's inputs.
    pub results: u64,
    /// The number of result lanes that a search added.
    pub searched: u64,
    /// The largest error in ULPs, where the bound is in ULPs.
    pub worst_ulp: Option<Worst>,
    /// The largest error as a fraction of the bound, where the bound is absolute.
    pub worst_share: Option<Worst>,
    /// A hash of the `results`. It is comparable between runs with the same inputs.
    pub digest: String,
    pub specification: Verdict,
    pub accuracy: Verdict,
    pub same_bits: Verdict,
}

impl Outcome {
    /// The overload, the device and the inlining mode, which link the outcome to its failures.
    pub fn key(&self) -> (&str, &str, &str) {
        (&self.builtin, &self.device, self.inlining.name())
    }

    /// Whether any of the three promises has this verdict.
    pub fn has(&self, verdict: Verdict) -> bool {
        [self.specification, self.accuracy, self.same_bits].contains(&verdict)
    }
}

/// A broken promise, with everything needed to reproduce it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Failure {
    pub builtin: String,
    pub device: String,
    pub inlining: Inlining,
    pub promise: Promise,
    pub kind: Kind,
    pub problem: String,
    /// The error in ULPs or as a distance, if the kind is `error`.
    pub error: Option<f64>,
    /// The number of results that fail in this way, or 0 if the failure is not about single results.
    #[serde(default)]
    pub count: u64,
    /// The reason that a file of known failures gives for it.
    pub known: Option<String>,
    /// How the failure exceeds the ceiling of a known failure, if it does.
    pub grown: Option<String>,
    pub input: Option<String>,
    pub got: Option<String>,
    pub expected: Option<String>,
    pub seed: u64,
    pub replay: String,
}

impl Failure {
    /// The [key](Outcome::key) of its outcome.
    pub fn key(&self) -> (&str, &str, &str) {
        (&self.builtin, &self.device, self.inlining.name())
    }

    /// The builtin's name, without its parameters.
    pub fn name(&self) -> &str {
        self.builtin.split('(').next().unwrap_or_default()
    }

    /// Groups failures by builtin, device, promise and kind, in order of first appearance. Each group starts with its
    /// largest error.
    pub fn grouped<'a>(failures: impl IntoIterator<Item = &'a Self>) -> Vec<Vec<&'a Self>> {
        let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
        for failure in failures {
            let key = (failure.name(), &failure.device, failure.promise, failure.kind);
            let place = *places.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(failure);
        }
        let error = |failure: &Self| failure.error.unwrap_or(0.0);
        groups.iter_mut().for_each(|group| group.sort_by(|a, b| error(b).total_cmp(&error(a))));
        groups
    }
}

/// An overload that a file of known failures lists, and that the library or the platform no longer defines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Missing {
    /// A signature, or the pattern of a known failure.
    pub builtin: String,
    pub device: String,
    pub reason: String,
}

/// An overload that was asked for and ran nowhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Skip {
    pub builtin: String,
    pub reason: String,
}

/// A device, and why it was skipped if it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DeviceEntry {
    pub name: String,
    pub evidence: Evidence,
    pub reason: Option<String>,
    /// Describes whose builtins ran on the device.
    pub code: Option<String>,
}

impl DeviceEntry {
    /// The entry of a device that runs, with its platform's builtins or else those of `library`.
    pub fn of(device: &Device, library: &LibraryChoice) -> Self {
        let platform = device.installed_platform().map(|platform| {
            format!("{}, driver {}", platform.description.name, platform.description.version)
        });
        let code = match platform {
            Some(platform) if device.has_own_builtins() => format!("the builtins of {platform}"),
            Some(platform) => format!(
                "{library}, over the work-item, group, atomic and image functions of {platform}"
            ),
            None => match device.caveat() {
                Some(caveat) => format!("{library}. {caveat}"),
                None => library.to_string(),
            },
        };
        Self {
            name: device.name().into(),
            evidence: device.evidence,
            reason: None,
            code: Some(code),
        }
    }

    /// The entry of a device that cannot run.
    pub fn skipped(name: &str, reason: String) -> Self {
        Self { name: name.into(), evidence: Evidence::Skipped, reason: Some(reason), code: None }
    }
}
