//! Finds the regressions and the improvements between two check reports.

use std::collections::{BTreeMap, HashMap, HashSet};

use clforge_check::values::show_ulps;
use clforge_check::{Failure, Outcome, Promise, Report, Verdict};

use crate::regressions::{Area, Regression, Regressions};

/// The area, the builtin's name, the device and the kind of a change.
type Key = (Area, String, String, String);

/// Changes, grouped by `Key`. The first overload of a builtin that has a change represents the others.
#[derive(Default)]
struct Changes(BTreeMap<Key, (Regression, HashSet<String>)>);

impl Changes {
    fn add(
        &mut self,
        area: Area,
        kind: &str,
        of: &Outcome,
        change: String,
        replay: Option<String>,
    ) {
        let (name, device) = (of.builtin.clone(), of.device.clone());
        let key =
            (area, name.split('(').next().unwrap_or_default().into(), device.clone(), kind.into());
        let first = Regression { area, name, device, change, likewise: 0, replay };
        self.0.entry(key).or_insert((first, HashSet::new())).1.insert(of.builtin.clone());
    }

    fn into_lines(self) -> impl Iterator<Item = Regression> {
        self.0.into_values().map(|(first, all)| Regression { likewise: all.len() - 1, ..first })
    }
}

/// A report's failures, by overload and device.
struct Failures<'a>(HashMap<(&'a str, &'a str), Vec<&'a Failure>>);

impl<'a> Failures<'a> {
    fn of(report: &'a Report) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        for each in &report.failures {
            all.entry((&*each.builtin, &*each.device)).or_default().push(each);
        }
        Self(all)
    }

    /// The failures of an outcome's overload and device, in any inlining mode.
    fn in_any_mode(&self, outcome: &'a Outcome) -> &[&'a Failure] {
        self.0.get(&(&*outcome.builtin, &*outcome.device)).map_or(&[], Vec::as_slice)
    }

    fn own(&self, outcome: &'a Outcome) -> impl Iterator<Item = &'a Failure> {
        self.in_any_mode(outcome).iter().copied().filter(|each| each.inlining == outcome.inlining)
    }
}

fn area_of(failure: &Failure) -> Area {
    if failure.promise == Promise::SameBits { Area::Bits } else { Area::Accuracy }
}

fn first_line(failure: &Failure) -> &str {
    failure.problem.lines().next().unwrap_or_default()
}

/// Whether `other` already covers `failure`, ignoring their sizes. A result that violates the specification also
/// violates clforge's promised accuracy.
fn is_within(failure: &Failure, other: &Failure) -> bool {
    failure.kind == other.kind
        && (failure.promise == other.promise || other.promise == Promise::Specification)
}

/// The worst errors of two outcomes and a description of the change, for each unit that both have.
fn errors<'a>(before: &'a Outcome, after: &'a Outcome) -> impl Iterator<Item = (f64, f64, String)> {
    let units = [
        (&before.worst_ulp, &after.worst_ulp, "ULP"),
        (&before.worst_share, &after.worst_share, "of the bound"),
    ];
    units.into_iter().filter_map(|(before, after, unit)| {
        let (before, after) = (before.as_ref()?.error, after.as_ref()?);
        let [from, to] = [before, after.error].map(show_ulps);
        Some((before, after.error, format!("from {from} to {to} {unit}, at {}", after.input)))
    })
}

/// Describes the increase, if an overload has more wrong results of some kind `after` than `before` on the same inputs.
fn more_wrong(before: &[&Failure], after: &[&Failure]) -> Option<String> {
    let count = |failures: &[&Failure], like: &Failure| {
        failures.iter().filter(|each| is_within(like, each)).map(|each| each.count).sum::<u64>()
    };
    after.iter().find_map(|failure| {
        // A count of 0 allows no comparison: either the failure is new, or the report has no count for it.
        let (from, to) = (count(before, failure), count(after, failure));
        (from > 0 && to > from).then(|| format!("from {from} to {to}: {}", first_line(failure)))
    })
}

/// One comparison of two checks.
struct Comparison<'a> {
    old: &'a Report,
    new: &'a Report,
    old_failures: Failures<'a>,
    new_failures: Failures<'a>,
    worse: Changes,
    better: Changes,
}

impl<'a> Comparison<'a> {
    fn new_failures(&mut self, after: &'a Outcome) {
        for failure in self.new_failures.own(after) {
            if !self.old_failures.in_any_mode(after).iter().any(|old| is_within(failure, old)) {
                let change = format!("a new failure: {}", first_line(failure));
                let (kind, replay) = (failure.kind.to_string(), Some(failure.replay.clone()));
                self.worse.add(area_of(failure), &kind, after, change, replay);
            }
        }
    }

    fn has_same_inputs(&self, before: &Outcome, after: &Outcome) -> bool {
        let inputs = |report: &Report, of: &Outcome| {
            (report.flush_to_zero, (!of.exhaustive).then_some((report.seed, report.samples)))
        };
        inputs(self.old, before) == inputs(self.new, after)
    }

    /// Compares the results of one overload on one device and in one inlining mode. Returns whether they are
    /// comparable.
    fn results(&mut self, before: &'a Outcome, after: &'a Outcome) -> bool {
        let earlier = Vec::from_iter(self.old_failures.own(before));
        let later = Vec::from_iter(self.new_failures.own(after));
        let stopped = |failures: &[&Failure]| failures.iter().any(|each| each.kind.stops());
        if !self.has_same_inputs(before, after) {
            return false;
        }
        let mut is_better = false;
        // A kernel that was stopped never reached its other failures, so they do not count as fixed.
        for failure in earlier.iter().filter(|_| !stopped(&later)) {
            if !later.iter().any(|now| is_within(failure, now)) {
                let change = format!("it no longer fails: {}", first_line(failure));
                self.better.add(area_of(failure), "fixed", after, change, None);
                is_better = true;
            }
        }
        // A stopped kernel has no results to compare, and its failure has already been compared.
        if stopped(&earlier) || stopped(&later) {
            return true;
        } else if before.results != after.results {
            return false;
        }

        let replay = Some(self.new.replay(after));
        // `--search` finds larger errors than sampling alone, so a change that it could explain is ignored.
        let has_more_search = after.searched > 0 && before.searched == 0;
        let has_less_search = before.searched > 0 && after.searched == 0;
        for (from, to, change) in errors(before, after) {
            if to > from && !has_more_search {
                let change = format!("the worst error grew {change}");
                self.worse.add(Area::Accuracy, "larger", after, change, replay.clone());
            } else if to < from && !has_less_search {
                let change = format!("the worst error fell {change}");
                self.better.add(Area::Accuracy, "fixed", after, change, None);
                is_better = true;
            }
        }
        if let Some(change) = more_wrong(&earlier, &later) {
            let change = format!("its wrong results grew {change}");
            self.worse.add(Area::Accuracy, "more", after, change, replay.clone());
        } else if more_wrong(&later, &earlier).is_some() {
            self.better.add(
                Area::Accuracy,
                "fixed",
                after,
                "it has fewer wrong results".into(),
                None,
            );
            is_better = true;
        }
        if before.digest != after.digest && after.same_bits != Verdict::Exempt && !is_better {
            self.worse.add(
                Area::Bits,
                "digest",
                after,
                "its results have other bits".into(),
                replay,
            );
        }
        true
    }
}

impl Regressions {
    pub(super) fn checks(&mut self, old: &Report, new: &Report) {
        let mut comparison = Comparison {
            old,
            new,
            old_failures: Failures::of(old),
            new_failures: Failures::of(new),
            worse: Changes::default(),
            better: Changes::default(),
        };
        new.outcomes.iter().for_each(|after| comparison.new_failures(after));
        let now: HashMap<_, _> = new.outcomes.iter().map(|each| (each.key(), each)).collect();
        let (mut compared, mut others) = (0, 0);
        for before in old.outcomes.iter().filter(|outcome| outcome.skipped.is_none()) {
            let after = now.get(&before.key()).copied();
            match after.filter(|after| after.skipped.is_none()) {
                Some(after) if comparison.results(before, after) => compared += 1,
                Some(_) => others += 1,
                None => {
                    let reason = after.and_then(|after| after.skipped.as_deref());
                    let reason = reason.unwrap_or("the new check does not have it");
                    let change = format!("it no longer runs: {reason}");
                    comparison.worse.add(Area::Coverage, reason, before, change, None);
                }
            }
        }
        let cause = "the checks had other seeds, samples or floating-point modes";
        match (compared, others) {
            (0, 0) => self.inconclusive = Some("no overload ran in both checks".into()),
            (0, _) => self.inconclusive = Some(format!("no error could be compared: {cause}")),
            (_, 0) => {}
            _ => self.notes.push(format!(
                "the errors and bits of {others} of {} outcomes could not be compared: {cause}",
                compared + others
            )),
        }
        self.regressions.extend(comparison.worse.into_lines());
        self.improvements.extend(comparison.better.into_lines());
    }
}
