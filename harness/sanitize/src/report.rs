//! What `clforge sanitize` found. docs/formats.md describes its JSON form.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use clforge_harness::Error;
use clforge_trace::Finding;
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: (&str, u32) = ("clforge-sanitize", 1);

/// A finding, with the first launch that has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Located {
    #[serde(flatten)]
    pub finding: Finding,
    pub launch: String,
    /// The number of launches that have it.
    pub launches: u64,
    /// The place and the text of each source line that it names, where that is at hand.
    pub lines: Vec<(String, String)>,
}

/// The launches of all kernels of one name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct KernelReport {
    pub kernel: String,
    /// The number of launches that were checked whole.
    pub checked: u64,
    pub findings: Vec<Located>,
    /// The number of the other launches.
    pub unchecked: u64,
    /// The first of those for each reason, with the reason.
    pub reasons: Vec<(String, String)>,
}

/// All that was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Report {
    pub format: String,
    pub version: u32,
    pub input: String,
    /// The command that reproduces the report.
    pub replay: String,
    pub kernels: Vec<KernelReport>,
    /// Why a capture lacks the later launches of its program, if it does.
    pub stopped: Option<String>,
}

impl KernelReport {
    /// The findings that are no mere notes.
    pub fn errors(&self) -> impl Iterator<Item = &Located> {
        self.findings.iter().filter(|it| !it.finding.cause.allowed)
    }
}

impl Report {
    /// The name of the report's file in a report's folder.
    pub const FILE: &str = "sanitize.json";

    /// Parses the text of the report at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        Ok(clforge_check::format::parse(path, text, FORMAT)?)
    }

    /// The number of errors.
    pub fn errors(&self) -> usize {
        self.kernels.iter().flat_map(KernelReport::errors).count()
    }

    /// Why the absence of errors would prove nothing, if so.
    pub fn lack(&self) -> Option<String> {
        match self.kernels.iter().flat_map(|kernel| &kernel.reasons).next() {
            Some((launch, reason)) => Some(format!("{launch} was not checked: {reason}")),
            None if self.kernels.is_empty() => Some("there is no launch to check".into()),
            None => self
                .stopped
                .as_ref()
                .map(|reason| format!("the recording stopped before the program did: {reason}")),
        }
    }
}

fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

impl Display for Located {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Finding { cause, count, .. } = &self.finding;
        writeln!(f, "{}: {cause}", if cause.allowed { "note" } else { "ERROR" })?;
        self.lines.iter().try_for_each(|(place, text)| writeln!(f, "    {place}: {text}"))?;
        let times = counted(*count, "time", "times");
        match self.launches {
            1 => writeln!(f, "    {times}, in {}", self.launch),
            launches => writeln!(f, "    {times} in {launches} launches, first in {}", self.launch),
        }
    }
}

impl Display for KernelReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let errors = counted(self.errors().count() as u64, "error", "errors");
        write!(f, "{}: {errors} in {}", self.kernel, counted(self.checked, "launch", "launches"))?;
        if self.unchecked > 0 {
            write!(f, ", and {} NOT CHECKED", self.unchecked)?;
        }
        writeln!(f)?;
        self.findings.iter().try_for_each(|finding| write!(f, "  {finding}"))?;
        self.reasons
            .iter()
            .try_for_each(|(launch, reason)| writeln!(f, "  {launch} was not checked: {reason}"))
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.kernels.iter().try_for_each(|kernel| kernel.fmt(f))?;
        self.stopped.iter().try_for_each(|reason| {
            writeln!(f, "The recording stopped before the program did: {reason}")
        })?;
        let launches =
            counted(self.kernels.iter().map(|kernel| kernel.checked).sum(), "launch", "launches");
        write!(
            f,
            "\n{}: {} in {launches}",
            self.input,
            counted(self.errors() as u64, "error", "errors")
        )?;
        if self.errors() > 0 { write!(f, "\nreplay: {}", self.replay) } else { Ok(()) }
    }
}
