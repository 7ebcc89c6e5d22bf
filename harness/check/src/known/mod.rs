//! Files of expected failures, which let a check fail on new ones only.

mod deleted;
mod signatures;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use clforge_catalog::Catalog;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::format;
use crate::known::signatures::Signatures;
use crate::pattern::Pattern;
use crate::report::ceiling::Ceiling;
use crate::report::document::Report;
use crate::report::known_failure::{KnownFailure, NotRun};
use crate::report::outcome::Failure;
use crate::verdict::Verdict;

const FORMAT: (&str, u32) = ("clforge-known-failures", 2);

/// A file of known failures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFailures {
    format: String,
    version: u32,
    failures: Vec<KnownFailure>,
    /// By device, the signatures that its library file or platform defined. Version 1 of the format lacks this field
    /// and the ceilings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    defined: BTreeMap<String, Signatures>,
}

impl Default for KnownFailures {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl KnownFailure {
    fn signatures(&self) -> HashSet<String> {
        Pattern::new(&self.builtin).overloads().map(ToString::to_string).collect()
    }

    fn is_for(&self, device: &str) -> bool {
        self.device.as_ref().is_none_or(|name| wildmatch::WildMatch::new(name).matches(device))
    }

    /// A predicate that tells whether this entry covers a failure, whatever the failure's size.
    fn matcher(&self) -> impl Fn(&Failure) -> bool {
        let signatures = self.signatures();
        move |failure| {
            signatures.contains(&failure.builtin)
                && self.is_for(&failure.device)
                && self.kind.is_none_or(|kind| kind == failure.kind)
        }
    }

    /// Describes how an overload's failure of this `size` exceeds its ceiling, if it does.
    fn exceeded_by(&self, builtin: &str, size: Ceiling) -> Option<String> {
        let highest = || self.ceilings.values().copied().reduce(Ceiling::max);
        self.ceilings.get(builtin).copied().or_else(highest)?.exceeded_by(size)
    }

    /// Whether this failure may still occur in one of the overloads that did not run.
    fn may_fail_in(&self, not_run: &HashSet<String>) -> bool {
        let mut failing =
            self.ceilings.iter().filter(|(_, ceiling)| **ceiling != Ceiling::default());
        match self.ceilings.is_empty() {
            true => !self.signatures().is_disjoint(not_run),
            false => failing.any(|(builtin, _)| not_run.contains(builtin)),
        }
    }

    /// The entry without its ceilings, which is how a report lists it.
    fn without_ceilings(&self) -> Self {
        Self { ceilings: BTreeMap::new(), ..self.clone() }
    }

    /// Sets the ceilings of the overloads that ran to the `sizes` of their failures.
    fn measure(&mut self, report: &Report, sizes: &[Option<Ceiling>]) {
        let (is_its, mut found) = (self.matcher(), BTreeMap::<_, Ceiling>::new());
        for (failure, size) in report.failures.iter().zip(sizes).filter(|(each, _)| is_its(each)) {
            let Some(size) = *size else { continue };
            let ceiling = found.entry(failure.builtin.clone()).or_default();
            *ceiling = ceiling.max(size);
        }
        drop(is_its);
        // Only a run on all the entry's devices shows that a failure has become smaller.
        let outcomes =
            report.outcomes.iter().filter(|each| self.device.as_ref() == Some(&each.device));
        let stopped: HashSet<_> = report
            .failures
            .iter()
            .filter(|each| each.kind.stops())
            .map(|each| (&each.builtin, &each.device))
            .collect();
        for outcome in outcomes.filter(|each| each.specification != Verdict::NotJudged) {
            if let Some(ceiling) = self.ceilings.get_mut(&outcome.builtin)
                && !stopped.contains(&(&outcome.builtin, &outcome.device))
            {
                *ceiling = Ceiling::default();
            }
        }
        for (builtin, size) in found {
            let ceiling = self.ceilings.entry(builtin).or_default();
            *ceiling = ceiling.max(size);
            // Counts from different inputs are not comparable, so take the new count if the old one does not allow it.
            if ceiling.exceeded_by(size).is_some() {
                ceiling.wrong = size.wrong;
            }
        }
    }
}

/// The size of each of a report's failures, where it has one.
fn sizes(report: &Report) -> Vec<Option<Ceiling>> {
    let results: HashMap<_, _> =
        report.outcomes.iter().map(|each| (each.key(), each.results)).collect();
    // A result that comes to meet the specification may still miss the promised accuracy, so the failures of both
    // promises are counted together.
    let mut counts = HashMap::<_, u64>::new();
    for failure in &report.failures {
        let count = counts.entry((failure.key(), failure.kind)).or_default();
        *count = count.saturating_add(failure.count);
    }
    let size = |failure: &Failure| {
        Ceiling::of(failure, counts[&(failure.key(), failure.kind)], *results.get(&failure.key())?)
    };
    report.failures.iter().map(size).collect()
}

impl KnownFailures {
    pub(crate) fn of(failures: Vec<KnownFailure>) -> Self {
        Self { format: FORMAT.0.into(), version: FORMAT.1, failures, defined: BTreeMap::new() }
    }

    /// Reads a file of known failures. An entry that matches no builtin is an error, as it would be ignored silently.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let known: Self = format::read(path, FORMAT)?;
        let invalid = |cause| Err(Error::Input(format!("{}: {cause}", path.display())));
        for entry @ KnownFailure { builtin, ceilings, .. } in &known.failures {
            let signatures = entry.signatures();
            if signatures.is_empty() {
                return invalid(format!("no builtin, family or signature matches `{builtin}`"));
            } else if let Some(other) = ceilings.keys().find(|key| !signatures.contains(*key)) {
                return invalid(format!(
                    "`{other}` has a ceiling, and is no signature of `{builtin}`"
                ));
            }
        }
        Ok(Self { version: FORMAT.1, ..known })
    }

    /// Marks the report's failures that are known, and lists the entries that ran and now pass and the builtins
    /// that are missing.
    pub fn apply(&self, report: &mut Report) {
        report.missing = self.missing(report);
        let NotRun { by_any_shard, by_this_shard } = &report.not_run;
        let undecided =
            |not_run| Vec::from_iter(self.failures.iter().map(|each| each.may_fail_in(not_run)));
        let (in_the_whole, here) = (undecided(by_any_shard), undecided(by_this_shard));
        if let Some(sharding) = &mut report.sharding {
            (sharding.known, sharding.undecided) = (self.failures.clone(), in_the_whole);
        }
        self.mark(report, &here);
    }

    /// Does what [`Self::apply`] does, except for listing the missing builtins, which only the run itself can detect.
    /// `undecided` says for each entry whether it has overloads that did not run.
    pub(crate) fn mark(&self, report: &mut Report, undecided: &[bool]) {
        for failure in &mut report.failures {
            (failure.known, failure.grown) = (None, None);
        }
        report.now_passing.clear();
        report.without_ceiling.clear();
        let sizes = sizes(report);
        for (index, entry) in self.failures.iter().enumerate() {
            let (signatures, mut is_met, mut has_size) = (entry.signatures(), false, false);
            let covers = |builtin: &String, device: &str| {
                signatures.contains(builtin) && entry.is_for(device)
            };
            let mut is_undecided = undecided.get(index) == Some(&true);
            let failures = report.failures.iter_mut().zip(&sizes);
            for (failure, size) in failures.filter(|(each, _)| covers(&each.builtin, &each.device))
            {
                // A kernel that failed to build, crashed or hung did not get as far as the entry's failure.
                is_undecided |= failure.kind.stops();
                if entry.kind.is_some_and(|kind| kind != failure.kind) {
                    continue;
                }
                (is_met, has_size) = (true, has_size || size.is_some());
                match size.and_then(|size| entry.exceeded_by(&failure.builtin, size)) {
                    Some(growth) => failure.grown = Some(growth),
                    None => _ = failure.known.get_or_insert_with(|| entry.reason.clone()),
                }
            }
            if has_size && entry.ceilings.is_empty() {
                report.without_ceiling.push(entry.clone());
            }
            // Another shard may have the input that fails.
            let mut split = report.sharding.iter().flat_map(|sharding| &sharding.split_results);
            is_undecided |= split.any(|each| covers(&each.builtin, &each.device));
            let mut judged =
                report.outcomes.iter().filter(|each| each.specification != Verdict::NotJudged);
            if !is_met && !is_undecided && judged.any(|each| covers(&each.builtin, &each.device)) {
                report.now_passing.push(entry.without_ceilings());
            }
        }
        // A broad entry with no ceiling does not override the ceiling of a narrower entry.
        for failure in report.failures.iter_mut().filter(|each| each.grown.is_some()) {
            failure.known = None;
        }
    }

    /// Updates the file from a report: drops the entries that now pass or whose builtins are gone, adds one for each
    /// new failure, and sets the ceilings. The report must have been through [`Self::apply`].
    pub fn update(&mut self, report: &Report) {
        self.failures.retain(|entry| !report.now_passing.contains(&entry.without_ceilings()));
        self.update_defined(report);
        self.add_new(report);
        let sizes = sizes(report);
        self.failures.iter_mut().for_each(|entry| entry.measure(report, &sizes));
    }

    /// Adds an entry for each new failure. The overloads of a builtin share one if all that ran fail in the same way.
    fn add_new(&mut self, report: &Report) {
        let mut new = BTreeMap::<_, BTreeMap<_, _>>::new();
        for failure in report.new_failures().filter(|failure| failure.grown.is_none()) {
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
                ceilings: BTreeMap::new(),
            }));
        }
    }

    /// Replaces the file atomically.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        format::write(path, self)
    }
}
