//! The report of a check, as a whole.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Family};
use clforge_runtime::Device;
use clforge_toolchain::{self as toolchain, write_atomically};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::format;
use crate::library::LibraryChoice;
use crate::options::Check;
use crate::profile::Profile;
use crate::report::known_failure::{Inventory, KnownFailure, NotRun};
use crate::report::outcome::{DeviceEntry, Failure, Missing, Outcome, Skip};
use crate::report::sharding::Sharding;
use crate::shell::command_line;
use crate::verdict::Verdict;

const FORMAT: (&str, u32) = ("clforge-check", 1);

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
    #[serde(default)]
    pub correctly_rounded: bool,
    /// The fraction of the work that an interrupted run of the same check had already done.
    pub resumed: f64,
    pub shard: String,
    pub devices: Vec<DeviceEntry>,
    pub outcomes: Vec<Outcome>,
    pub failures: Vec<Failure>,
    pub skipped: Vec<Skip>,
    /// The tests that have no accuracy record, if the check was run against records.
    pub unrecorded: Vec<String>,
    /// The known failures that ran, and did not fail.
    pub now_passing: Vec<KnownFailure>,
    /// The known failures that have no ceiling, and so excused a failure whatever its size.
    #[serde(default)]
    pub without_ceiling: Vec<KnownFailure>,
    /// The overloads that have gone since the known failures were recorded. Each fails the check.
    #[serde(default)]
    pub missing: Vec<Missing>,
    /// The overloads that each device defines, to compare with a file of known failures. They are not in the JSON.
    #[serde(skip)]
    pub inventories: Vec<Inventory>,
    /// The overloads that did not run, and so may still have a known failure. They are not in the JSON.
    #[serde(skip)]
    pub not_run: NotRun,
    pub profiles: Vec<Profile>,
    /// The command-line options that give a builtin the same inputs and library again.
    pub options: Vec<String>,
    /// What a merge needs, if the report is of one of several shards.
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
    /// The name of the report's file within a folder.
    pub const FILE: &str = "check.json";

    pub(crate) fn new(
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
            correctly_rounded: check.correctly_rounded,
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

    /// Adds the report of the same check on other devices.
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

    pub(crate) fn add_results(&mut self, other: Self) {
        self.outcomes.extend(other.outcomes);
        self.failures.extend(other.failures);
        self.profiles.extend(other.profiles);
        if let Some((own, other)) = self.sharding.as_mut().zip(other.sharding) {
            own.split_results.extend(other.split_results);
        }
    }

    /// Sorts the report's lists, so that their order does not depend on how the work was divided.
    pub(crate) fn arrange(&mut self) {
        static PLACES: LazyLock<HashMap<String, usize>> = LazyLock::new(|| {
            Catalog::get().overloads().iter().map(ToString::to_string).zip(0..).collect()
        });
        let place = |builtin: &String, device: &String| {
            (PLACES.get(builtin), self.devices.iter().position(|each| each.name == *device))
        };
        self.outcomes.sort_by_cached_key(|each| place(&each.builtin, &each.device));
        self.failures.sort_by_cached_key(|each| place(&each.builtin, &each.device));
        self.profiles.sort_by(|a, b| (&a.test, &a.devices).cmp(&(&b.test, &b.devices)));
        self.unrecorded.sort();
        self.unrecorded.dedup();
    }

    /// The command that reproduces one outcome.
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
        // The library's options come last, and are dropped for a platform with its own builtins.
        let is_for_it = |word: &&String| {
            !(outcome.device.starts_with(Device::PLATFORMS_OWN)
                && ["--library", "--no-lowering"].contains(&word.as_str()))
        };
        command_line(&Vec::from_iter(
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

    /// Whether the check has no new failure and no missing builtin. It is an error if nothing was judged at all, unless
    /// this is one of several shards.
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

    /// Creates the report's folder in advance, so that a bad path does not waste a long run.
    pub fn prepare(folder: &Path) -> Result<(), Error> {
        Ok(fs::create_dir_all(folder).map_err(toolchain::Error::io("create", folder))?)
    }

    /// Writes the report into `folder`.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let bytes = serde_json::to_vec(self).map_err(|error| Error::Input(error.to_string()))?;
        Ok(write_atomically(&folder.join(Self::FILE), &bytes)?)
    }

    /// Reads a report from a file, or from the report file in a folder.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = if path.is_dir() { path.join(Self::FILE) } else { path.into() };
        Self::parse(&file, &toolchain::read_text(&file)?)
    }

    /// Parses the text of the report at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let report: Self = format::parse(path, text, FORMAT)?;
        // A shard may have no outcomes, as a check may have fewer jobs than shards.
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
