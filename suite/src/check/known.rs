//! Files of expected failures, which let a check fail on new ones only.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::path::Path;

use clforge_catalog::Catalog;
use serde::{Deserialize, Serialize};

use super::select::Pattern;
use super::{Kind, Report, Verdict};
use crate::{Error, format};

const FORMAT: (&str, u32) = ("clforge-known-failures", 1);

/// Failures that are expected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    /// A pattern, as `clforge check` takes it.
    pub builtin: String,
    /// The name of a device, with `*` and `?`. None means any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// None means any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// For people.
    #[serde(default)]
    pub reason: String,
}

/// A file of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFailures {
    format: String,
    version: u32,
    failures: Vec<KnownFailure>,
}

impl Default for KnownFailures {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl fmt::Display for KnownFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.builtin)?;
        self.device.iter().try_for_each(|device| write!(f, " on {device}"))?;
        self.kind.iter().try_for_each(|kind| write!(f, " ({kind})"))
    }
}

impl KnownFailure {
    fn signatures(&self) -> HashSet<String> {
        Pattern::new(&self.builtin).overloads().map(ToString::to_string).collect()
    }

    fn is_for(&self, device: &str) -> bool {
        self.device.as_ref().is_none_or(|name| wildmatch::WildMatch::new(name).matches(device))
    }
}

impl KnownFailures {
    pub(super) fn of(failures: Vec<KnownFailure>) -> Self {
        Self { format: FORMAT.0.into(), version: FORMAT.1, failures }
    }

    /// An entry that names no builtin is an error, as it would never be heard of again.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let known: Self = format::read(path, FORMAT)?;
        let is_empty =
            |entry: &&KnownFailure| Pattern::new(&entry.builtin).overloads().next().is_none();
        match known.failures.iter().find(is_empty) {
            Some(KnownFailure { builtin, .. }) => Err(Error::Input(format!(
                "{}: no builtin, family or signature matches `{builtin}`",
                path.display()
            ))),
            None => Ok(known),
        }
    }

    /// Marks the report's failures that are known, and lists the entries that ran and now pass.
    pub fn apply(&self, report: &mut Report) {
        report.failures.iter_mut().for_each(|failure| failure.known = None);
        report.now_passing.clear();
        report.sharding.iter_mut().for_each(|sharding| sharding.known.clone_from(&self.failures));
        for entry in &self.failures {
            let (signatures, mut is_met) = (entry.signatures(), false);
            let covers = |builtin: &String, device: &str| {
                signatures.contains(builtin) && entry.is_for(device)
            };
            // A kernel that was stopped did not get as far as the entry's failure.
            let mut is_stopped = false;
            for failure in
                report.failures.iter_mut().filter(|each| covers(&each.builtin, &each.device))
            {
                is_stopped |= matches!(failure.kind, Kind::Build | Kind::Crash | Kind::Hang);
                if entry.kind.is_none_or(|kind| kind == failure.kind) {
                    failure.known.get_or_insert_with(|| entry.reason.clone());
                    is_met = true;
                }
            }
            // Another shard may have the input that fails.
            let mut split = report.sharding.iter().flat_map(|sharding| &sharding.sheets);
            is_stopped |= split.any(|each| covers(&each.builtin, &each.device));
            let mut judged =
                report.outcomes.iter().filter(|each| each.specification != Verdict::NotJudged);
            if !is_met && !is_stopped && judged.any(|each| covers(&each.builtin, &each.device)) {
                report.now_passing.push(entry.clone());
            }
        }
    }

    /// Drops the entries that now pass, and adds one for each new failure. The overloads of a builtin share an
    /// entry if all that ran fail alike. The report must have been through [`Self::apply`].
    pub fn update(&mut self, report: &Report) {
        self.failures.retain(|entry| !report.now_passing.contains(entry));
        let mut new = BTreeMap::<_, BTreeMap<_, _>>::new();
        for failure in report.new_failures() {
            let signatures =
                new.entry((failure.name().to_owned(), &failure.device, failure.kind)).or_default();
            signatures.entry(failure.builtin.clone()).or_insert(&failure.problem);
        }
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for overload in Catalog::get().overloads() {
            all.entry(&overload.name).or_default().insert(overload.to_string());
        }
        let ran_on = |device: &String| {
            let ran = report
                .outcomes
                .iter()
                .filter(|each| each.device == *device && each.skipped.is_none());
            ran.map(|each| &each.builtin).collect::<HashSet<_>>()
        };
        let ran: BTreeMap<_, _> =
            report.devices.iter().map(|device| (&device.name, ran_on(&device.name))).collect();
        for ((name, device, kind), mut signatures) in new {
            let mut others =
                all.get(&name).into_iter().flatten().filter(|each| !signatures.contains_key(*each));
            if signatures.len() > 1 && !others.any(|each| ran[device].contains(each)) {
                signatures = signatures
                    .into_values()
                    .take(1)
                    .map(|problem| (name.clone(), problem))
                    .collect();
            }
            self.failures.extend(signatures.into_iter().map(|(builtin, problem)| KnownFailure {
                builtin,
                device: Some(device.clone()),
                kind: Some(kind),
                reason: problem.lines().next().unwrap_or_default().into(),
            }));
        }
    }

    /// Replaces the file, all at once.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        format::write(path, self)
    }
}
