//! Compares two folders of reports. The module `checks` compares their check reports.

use clforge_diff::{self as diff, Findings};
use clforge_harness::Error;

use crate::contents::Contents;
use crate::regressions::{Area, Regressions};
use crate::speeds::{SpeedComparison, Speeds};

impl Regressions {
    /// Lists the changes from `old` to `new`. A time may grow by the fraction `slack` before it is a regression.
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

    /// Compares one part of the reports, such as the check. Returns whether both reports have that part.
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

    fn diffs(&mut self, old: &Findings, new: &Findings) {
        if old.comparisons.iter().all(|each| each.verdict == diff::Verdict::NotCompared) {
            self.inconclusive = Some("the old diff compared nothing".into());
        }
        for before in &old.comparisons {
            let devices: Vec<_> = before.runs.iter().map(|run| run.device.as_str()).collect();
            let after = new.comparisons.iter().find(|after| after.name == before.name);
            let (area, change) = match after.map(|after| after.verdict) {
                Some(verdict) if verdict == before.verdict => continue,
                None if before.verdict == diff::Verdict::NotCompared => continue,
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

    /// Compares two benchmarks. Only ratios within one run carry over to another machine, so each time is taken
    /// relative to the peers that both runs timed.
    fn speeds(&mut self, old: &Speeds, new: &Speeds, slack: f64) {
        if old.device != new.device {
            let [old, new] = [&old.device, &new.device];
            self.inconclusive = Some(format!(
                "no time could be compared: the benchmarks are of {old} and of {new}"
            ));
            return;
        }
        for before in old.comparisons() {
            let name = format!("{} ({})", before.builtin, before.kernel);
            let Some(after) = new
                .comparisons()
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
                self.add(Area::Speed, &name, &old.device, change, Some(before.replay()));
            }
        }
    }
}

/// The geometric mean, over the peers that both runs timed, of the later time divided by the earlier.
fn peers_growth(before: &SpeedComparison, after: &SpeedComparison) -> Option<f64> {
    let later =
        |name| after.peers.iter().find(|(other, _)| *other == name).map(|(_, timing)| timing.ns);
    let logs: Vec<_> = before
        .peers
        .iter()
        .filter_map(|&(name, timing)| Some((later(name)? / timing.ns).ln()))
        .collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}
