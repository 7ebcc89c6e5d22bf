//! What a check found. docs/formats.md describes its JSON form.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, fs};

use clforge_catalog::{Catalog, Evidence, Family, Inlining};
use clforge_runtime::Device;
use clforge_toolchain::{self as toolchain, write_atomically};
use serde::{Deserialize, Serialize};

use super::{Check, Inventory, KnownFailure, LibraryChoice, NotRun, Profile, Sharding};
use crate::records::Worst;
use crate::{Error, format};

const FORMAT: (&str, u32) = ("clforge-check", 1);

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
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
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
    #[default]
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

/// How one overload did on one device in one inlining mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Outcome {
    pub builtin: String,
    /// The builtin and its type, as in `exp float`. Overloads that share this get the same inputs.
    pub subject: String,
    pub family: Family,
    pub device: String,
    pub inlining: Inlining,
    pub evidence: Evidence,
    /// Why, if the evidence is `skipped`.
    pub skipped: Option<String>,
    /// Whether it got every input.
    pub exhaustive: bool,
    /// The number of inputs that it got: lanes for math and conversions, and otherwise work-items.
    #[serde(default)]
    pub inputs: u64,
    /// The number of lanes that it gave for the check's inputs.
    pub results: u64,
    /// The number that a search added.
    pub searched: u64,
    /// The largest error in ULPs, where the bound is in ULPs.
    pub worst_ulp: Option<Worst>,
    /// The largest share of the bound, where that is an absolute one.
    pub worst_share: Option<Worst>,
    /// A hash of the `results`. It is comparable between runs with the same inputs.
    pub digest: String,
    pub specification: Verdict,
    pub accuracy: Verdict,
    pub same_bits: Verdict,
}

impl Outcome {
    /// Its overload, device and mode, which its failures share.
    pub fn key(&self) -> (&str, &str, &str) {
        (&self.builtin, &self.device, self.inlining.name())
    }

    /// Whether any of its promises has this verdict.
    pub fn has(&self, verdict: Verdict) -> bool {
        [self.specification, self.accuracy, self.same_bits].contains(&verdict)
    }
}

/// A broken promise, with all that it takes to see it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Failure {
    pub builtin: String,
    pub device: String,
    pub inlining: Inlining,
    pub promise: Promise,
    #[serde(default)]
    pub kind: Kind,
    pub problem: String,
    /// The error in ULPs or as a distance, if the kind is `error`.
    #[serde(default)]
    pub error: Option<f64>,
    /// The number of results that fail so, or 0 if the failure is not one of single results.
    #[serde(default)]
    pub count: u64,
    /// The reason that a file of known failures gives for it.
    #[serde(default)]
    pub known: Option<String>,
    /// How it is beyond the ceiling of a known failure.
    #[serde(default)]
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

    /// The name of its builtin.
    pub fn name(&self) -> &str {
        self.builtin.split('(').next().unwrap_or_default()
    }

    /// By builtin, device, promise and kind, in the order of their first. Each group starts with its largest error.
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

/// An overload that a file of known failures has, and the library or the platform no longer does.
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
    /// Whose builtins ran on it.
    #[serde(default)]
    pub code: Option<String>,
}

impl DeviceEntry {
    /// That of a device that runs, with its platform's builtins or else those of `library`.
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

    /// That of a device that cannot run.
    pub fn skipped(name: &str, reason: String) -> Self {
        Self { name: name.into(), evidence: Evidence::Skipped, reason: Some(reason), code: None }
    }
}

/// All that a check found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Report {
    pub format: String,
    pub version: u32,
    /// The file that was checked, if it was not clforge's built-in library.
    pub library: Option<String>,
    pub lowering: bool,
    pub seed: u64,
    pub samples: usize,
    pub exhaustive: bool,
    pub search: bool,
    pub quick: bool,
    #[serde(default)]
    pub flush_to_zero: bool,
    /// The share of the work that an interrupted run of the same check had done.
    pub resumed: f64,
    pub shard: String,
    pub devices: Vec<DeviceEntry>,
    pub outcomes: Vec<Outcome>,
    pub failures: Vec<Failure>,
    pub skipped: Vec<Skip>,
    /// The subjects that the records lack, if there are records to hold to.
    pub unrecorded: Vec<String>,
    /// The known failures that ran, and did not fail.
    #[serde(default)]
    pub now_passing: Vec<KnownFailure>,
    /// The known failures that excused a failure of any size.
    #[serde(default)]
    pub without_ceiling: Vec<KnownFailure>,
    /// Each fails the check.
    #[serde(default)]
    pub missing: Vec<Missing>,
    /// What a file of known failures is held to. It is no part of the JSON.
    #[serde(skip)]
    pub inventories: Vec<Inventory>,
    /// Where a known failure may still be. It is no part of the JSON.
    #[serde(skip)]
    pub not_run: NotRun,
    #[serde(default)]
    pub profiles: Vec<Profile>,
    /// The command-line options that give a builtin the same inputs and library again.
    #[serde(default)]
    pub options: Vec<String>,
    /// Only one of several shards has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sharding: Option<Sharding>,
}

/// How one family did on one device. Each verdict is the worst among its overloads.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct FamilyRow<'a> {
    pub family: Family,
    pub device: &'a DeviceEntry,
    pub overloads: usize,
    pub worst_ulp: Option<f64>,
    pub specification: Verdict,
    pub accuracy: Verdict,
    pub same_bits: Verdict,
}

impl Report {
    /// Its name in a folder.
    pub const FILE: &str = "check.json";

    pub(super) fn new(
        check: &Check,
        devices: Vec<DeviceEntry>,
        outcomes: Vec<Outcome>,
        failures: Vec<Failure>,
        skipped: Vec<Skip>,
    ) -> Self {
        Self {
            format: FORMAT.0.into(),
            version: FORMAT.1,
            library: check.library.files().first().map(|path| path.display().to_string()),
            lowering: check.library != LibraryChoice::Portable,
            seed: check.seed,
            samples: check.samples.get(),
            exhaustive: check.exhaustive,
            search: check.search,
            quick: check.quick,
            flush_to_zero: check.flush_to_zero,
            resumed: 0.0,
            shard: check.shard.to_string(),
            devices,
            outcomes,
            failures,
            skipped,
            unrecorded: Vec::new(),
            now_passing: Vec::new(),
            without_ceiling: Vec::new(),
            missing: Vec::new(),
            inventories: Vec::new(),
            not_run: NotRun::default(),
            profiles: Vec::new(),
            options: check.options(),
            sharding: None,
        }
    }

    /// Adds the same check on other devices.
    pub fn join(&mut self, mut other: Self) {
        self.devices.append(&mut other.devices);
        self.skipped.append(&mut other.skipped);
        self.inventories.append(&mut other.inventories);
        self.not_run.by_any_shard.extend(other.not_run.by_any_shard.drain());
        self.not_run.by_this_shard.extend(other.not_run.by_this_shard.drain());
        if let Some((own, other)) = self.sharding.as_mut().zip(other.sharding.as_ref()) {
            own.plan += &other.plan;
        }
        self.add_results(other);
        self.arrange();
    }

    pub(super) fn add_results(&mut self, other: Self) {
        self.outcomes.extend(other.outcomes);
        self.failures.extend(other.failures);
        self.profiles.extend(other.profiles);
        if let Some((own, other)) = self.sharding.as_mut().zip(other.sharding) {
            own.sheets.extend(other.sheets);
        }
    }

    /// Gives its lists an order that does not depend on how the work was divided.
    pub(super) fn arrange(&mut self) {
        static PLACES: LazyLock<HashMap<String, usize>> = LazyLock::new(|| {
            Catalog::get().overloads().iter().map(ToString::to_string).zip(0..).collect()
        });
        let place = |builtin: &String, device: &String| {
            (PLACES.get(builtin), self.devices.iter().position(|each| each.name == *device))
        };
        self.outcomes.sort_by_cached_key(|each| place(&each.builtin, &each.device));
        self.failures.sort_by_cached_key(|each| place(&each.builtin, &each.device));
        self.profiles.sort_by(|a, b| (&a.subject, &a.devices).cmp(&(&b.subject, &b.devices)));
        self.unrecorded.sort();
        self.unrecorded.dedup();
    }

    /// The command that runs one of its outcomes again.
    pub fn replay(&self, outcome: &Outcome) -> String {
        let words = [
            "clforge",
            "check",
            &outcome.builtin,
            "--device",
            &outcome.device,
            "--inlining",
            outcome.inlining.name(),
        ];
        // The choice of a library comes last, and a platform with its own builtins takes none.
        let is_for_it = |word: &&String| {
            !(outcome.device.starts_with(Device::PLATFORMS_OWN)
                && ["--library", "--no-lowering"].contains(&word.as_str()))
        };
        crate::command_line(&Vec::from_iter(
            words
                .map(String::from)
                .into_iter()
                .chain(self.options.iter().take_while(is_for_it).cloned()),
        ))
    }

    /// The failures that are not known ones.
    pub fn new_failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| failure.known.is_none())
    }

    /// Whether it has no new failure and no missing builtin. It is an error if nothing was judged either, unless
    /// it is one of several shards.
    pub fn passed(&self) -> Result<bool, Error> {
        if self.new_failures().next().is_some() || !self.missing.is_empty() {
            return Ok(false);
        }
        let is_judged = |each: &Outcome| each.has(Verdict::Pass) || each.has(Verdict::Fail);
        if self.sharding.is_some() || self.outcomes.iter().any(is_judged) {
            return Ok(true);
        }
        let of_outcomes = self.outcomes.iter().filter_map(|outcome| outcome.skipped.as_deref());
        let mut reasons =
            of_outcomes.chain(self.devices.iter().filter_map(|each| each.reason.as_deref()));
        Err(Error::Input(format!(
            "nothing ran: {}",
            reasons.next().unwrap_or("no result was judged")
        )))
    }

    /// Makes a folder for it. One that cannot be made should not cost a long run.
    pub fn prepare(folder: &Path) -> Result<(), Error> {
        Ok(fs::create_dir_all(folder).map_err(toolchain::Error::io("create", folder))?)
    }

    /// Writes it into that folder.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let bytes = serde_json::to_vec(self).map_err(|error| Error::Input(error.to_string()))?;
        Ok(write_atomically(&folder.join(Self::FILE), &bytes)?)
    }

    /// Reads a file, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = if path.is_dir() { path.join(Self::FILE) } else { path.into() };
        Self::parse(&file, &toolchain::read_text(&file)?)
    }

    /// The same from the text of a file.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let report: Self = format::parse(path, text, FORMAT)?;
        // A check may have less work than shards.
        if report.outcomes.is_empty() && report.sharding.is_none() {
            return Err(Error::Input(format!("the report {} has no outcomes", path.display())));
        }
        Ok(report)
    }

    /// The outcomes that ran, by family and device.
    pub fn rows(&self) -> Vec<FamilyRow<'_>> {
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for outcome in self.outcomes.iter().filter(|outcome| outcome.skipped.is_none()) {
            if let Some(device) =
                self.devices.iter().position(|device| device.name == outcome.device)
            {
                cells.entry((outcome.family, device)).or_default().push(outcome);
            }
        }
        let row = |((family, device), outcomes): ((Family, usize), Vec<&Outcome>)| {
            let worst = |verdict: fn(&Outcome) -> Verdict| {
                outcomes.iter().map(|&o| verdict(o)).max().unwrap_or(Verdict::NotJudged)
            };
            FamilyRow {
                family,
                device: &self.devices[device],
                overloads: outcomes
                    .iter()
                    .map(|outcome| &outcome.builtin)
                    .collect::<HashSet<_>>()
                    .len(),
                worst_ulp: outcomes
                    .iter()
                    .filter_map(|outcome| Some(outcome.worst_ulp.as_ref()?.error))
                    .reduce(f64::max),
                specification: worst(|outcome| outcome.specification),
                accuracy: worst(|outcome| outcome.accuracy),
                same_bits: worst(|outcome| outcome.same_bits),
            }
        };
        cells.into_iter().map(row).collect()
    }
}
