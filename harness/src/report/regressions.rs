//! What has become worse from one report to another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use serde::Serialize;

use super::speeds::Race;
use super::{Contents, Speeds};
use crate::Error;
use crate::check::{Failure, Outcome, Promise, Report, Verdict};
use crate::diff::{self, Findings};
use crate::values::show_ulps;

/// The lines of one area that the text shows. JSON has them all.
const SHOWN: usize = 20;

/// What a regression is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Area {
    Accuracy,
    Bits,
    Coverage,
    Speed,
}

/// One thing that has become worse.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Regression {
    pub area: Area,
    /// An overload, a benchmark's kernel or a diff's test.
    pub name: String,
    pub device: String,
    pub change: String,
    /// The overloads of the same builtin that have it too.
    pub likewise: usize,
    pub replay: Option<String>,
}

/// All that has.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Regressions {
    pub format: &'static str,
    pub version: u32,
    pub regressions: Vec<Regression>,
    /// What could not be compared, and why.
    pub notes: Vec<String>,
}

impl Regressions {
    pub(super) fn none() -> Self {
        Self {
            format: "clforge-regressions",
            version: 1,
            regressions: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// A time may grow by the share `slack`.
    pub fn between(old: &Contents, new: &Contents, slack: f64) -> Result<Self, Error> {
        let mut all = Self::none();
        let compared = [
            all.part("check", &old.check, &new.check, Self::checks),
            all.part("diff", &old.diff, &new.diff, Self::diffs),
            all.part("benchmark", &old.speeds, &new.speeds, |all, old, new| {
                all.speeds(old, new, slack)
            }),
        ];
        if !compared.contains(&true) {
            return Err(Error::Input(
                "the two reports have no check, diff or benchmark in common".into(),
            ));
        }
        all.regressions.sort_by_key(|regression| regression.area);
        Ok(all)
    }

    /// Gives whether both have it.
    fn part<T>(
        &mut self,
        name: &str,
        old: &Option<T>,
        new: &Option<T>,
        compare: impl FnOnce(&mut Self, &T, &T),
    ) -> bool {
        match (old, new) {
            (Some(old), Some(new)) => compare(self, old, new),
            (Some(_), None) => self.add(
                Area::Coverage,
                &format!("the {name}"),
                "any device",
                "the new report lacks it".into(),
                None,
            ),
            (None, Some(_)) => self.notes.push(format!("the old report has no {name}")),
            (None, None) => {}
        }
        old.is_some() && new.is_some()
    }

    pub(super) fn add(
        &mut self,
        area: Area,
        name: &str,
        device: &str,
        change: String,
        replay: Option<String>,
    ) {
        self.regressions.push(Regression {
            area,
            name: name.into(),
            device: device.into(),
            change,
            likewise: 0,
            replay,
        });
    }

    fn checks(&mut self, old: &Report, new: &Report) {
        let key = |failure: &Failure| {
            (failure.builtin.clone(), failure.device.clone(), failure.promise, failure.kind)
        };
        let earlier: HashSet<_> = old.failures.iter().map(key).collect();
        let mut found = BTreeMap::<_, (Regression, HashSet<String>)>::new();
        let mut add = |area,
                       kind: String,
                       builtin: &String,
                       device: &String,
                       change: String,
                       replay| {
            let regression = Regression {
                area,
                name: builtin.clone(),
                device: device.clone(),
                change,
                likewise: 0,
                replay,
            };
            let place = (area, builtin.split('(').next().map(String::from), device.clone(), kind);
            found.entry(place).or_insert((regression, HashSet::new())).1.insert(builtin.clone());
        };
        for failure in new.failures.iter().filter(|failure| !earlier.contains(&key(failure))) {
            let area =
                if failure.promise == Promise::SameBits { Area::Bits } else { Area::Accuracy };
            let change =
                format!("a new failure: {}", failure.problem.lines().next().unwrap_or_default());
            add(
                area,
                failure.kind.to_string(),
                &failure.builtin,
                &failure.device,
                change,
                Some(failure.replay.clone()),
            );
        }

        let inputs =
            |report: &Report| (report.seed, report.samples, report.exhaustive, report.quick);
        let has_same_inputs = inputs(old) == inputs(new);
        self.notes.extend((!has_same_inputs).then(|| "the checks had other inputs, so errors and bits are compared only where both had every input".into()));
        let now: HashMap<_, _> = new
            .outcomes
            .iter()
            .map(|each| ((&each.builtin, &each.device, each.inlining.name()), each))
            .collect();
        for before in old.outcomes.iter().filter(|outcome| outcome.skipped.is_none()) {
            let mut add = |area, kind: &str, change, replay| {
                add(area, kind.into(), &before.builtin, &before.device, change, replay)
            };
            let after = now.get(&(&before.builtin, &before.device, before.inlining.name()));
            let Some(&after) = after.filter(|after| after.skipped.is_none()) else {
                let reason = after
                    .and_then(|after| after.skipped.as_deref())
                    .unwrap_or("the new check does not have it");
                add(Area::Coverage, reason, format!("it no longer runs: {reason}"), None);
                continue;
            };
            // A kernel that was stopped has fewer results, and is a failure already.
            let is_whole = before.exhaustive && after.exhaustive;
            if !(has_same_inputs || is_whole) || before.results != after.results {
                continue;
            }
            if let Some(change) =
                larger_error(before, after).filter(|_| is_whole || old.search || !new.search)
            {
                add(Area::Accuracy, "larger", change, Some(new.replay(after)));
            }
            if before.digest != after.digest && after.same_bits != Verdict::Exempt {
                add(
                    Area::Bits,
                    "digest",
                    "its results have other bits".into(),
                    Some(new.replay(after)),
                );
            }
        }
        self.regressions.extend(
            found.into_values().map(|(first, all)| Regression { likewise: all.len() - 1, ..first }),
        );
    }

    fn diffs(&mut self, old: &Findings, new: &Findings) {
        for before in &old.comparisons {
            let devices: Vec<_> = before.runs.iter().map(|run| run.device.as_str()).collect();
            let after = new.comparisons.iter().find(|after| after.name == before.name);
            let (area, change) = match after.map(|after| after.verdict) {
                Some(verdict) if verdict == before.verdict => continue,
                None | Some(diff::Verdict::NotCompared) => {
                    (Area::Coverage, "it is no longer compared".into())
                }
                Some(verdict) if verdict > before.verdict => {
                    (Area::Bits, format!("from {} to {verdict}", before.verdict))
                }
                _ => continue,
            };
            self.add(area, &before.name, &devices.join(", "), change, Some(new.replay.clone()));
        }
    }

    /// Only ratios from one run carry over to another machine, so a time counts beside those of the peers in both.
    fn speeds(&mut self, old: &Speeds, new: &Speeds, slack: f64) {
        if old.device != new.device {
            return self.notes.push(format!(
                "the benchmarks are of {} and of {}, so they are not compared",
                old.device, new.device
            ));
        }
        for before in old.races() {
            let name = format!("{} ({})", before.builtin, before.kernel);
            let Some(after) = new
                .races()
                .find(|after| (after.builtin, &after.kernel) == (before.builtin, &before.kernel))
            else {
                self.add(Area::Coverage, &name, &old.device, "it is no longer timed".into(), None);
                continue;
            };
            let peers = peers_growth(&before, &after);
            let growth = after.ours.ns / before.ours.ns / peers.unwrap_or(1.0);
            if growth > 1.0 + slack {
                let beside = if peers.is_some() { " beside the peers" } else { "" };
                let change = format!(
                    "{:.0} % slower{beside}, from {:.4} ns to {:.4}",
                    100.0 * (growth - 1.0),
                    before.ours.ns,
                    after.ours.ns
                );
                self.add(
                    Area::Speed,
                    &name,
                    &old.device,
                    change,
                    Some(crate::command_line(
                        &["clforge", "bench", before.builtin].map(String::from),
                    )),
                );
            }
        }
    }
}

fn larger_error(before: &Outcome, after: &Outcome) -> Option<String> {
    let errors = [
        (&before.worst_ulp, &after.worst_ulp, "ULP"),
        (&before.worst_share, &after.worst_share, "of the bound"),
    ];
    errors.into_iter().find_map(|(before, after, unit)| {
        let (before, after) = (before.as_ref()?.error, after.as_ref()?);
        (after.error > before).then(|| {
            format!(
                "the worst error grew from {} to {} {unit}, at {}",
                show_ulps(before),
                show_ulps(after.error),
                after.input
            )
        })
    })
}

/// The geometric mean, over the peers that both have, of the later time divided by the earlier.
fn peers_growth(before: &Race, after: &Race) -> Option<f64> {
    let later =
        |name| after.peers.iter().find(|(other, _)| *other == name).map(|(_, timing)| timing.ns);
    let logs: Vec<_> = before
        .peers
        .iter()
        .filter_map(|&(name, timing)| Some((later(name)? / timing.ns).ln()))
        .collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Regressions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for area in self.regressions.chunk_by(|a, b| a.area == b.area) {
            for Regression { area, name, device, change, likewise, replay } in
                area.iter().take(SHOWN)
            {
                let others =
                    if *likewise > 0 { format!(" and {likewise} more") } else { String::new() };
                writeln!(f, "{area}: {name}{others} on {device}: {change}")?;
                replay.iter().try_for_each(|replay| writeln!(f, "  replay: {replay}"))?;
            }
            if area.len() > SHOWN {
                writeln!(f, "{}: {} more, which --json lists", area[0].area, area.len() - SHOWN)?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        write!(f, "regressions: {}", self.regressions.len())
    }
}
