//! What has become worse from one report to another.

use std::fmt;

use serde::Serialize;

use super::speeds::Race;
use super::{Contents, Speeds};
use crate::Error;
use crate::diff::{self, Findings};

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

/// One thing that has become worse, or among the improvements, better.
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
    /// The failures that are fixed or smaller, and the errors that are. Their bits may change.
    pub improvements: Vec<Regression>,
    /// What could not be compared, and why.
    pub notes: Vec<String>,
    /// Why a part that both reports have could not be compared at all. Then no regression is no pass.
    pub inconclusive: Option<String>,
}

impl Regressions {
    pub(super) fn none() -> Self {
        Self {
            format: "clforge-regressions",
            version: 1,
            regressions: Vec::new(),
            improvements: Vec::new(),
            notes: Vec::new(),
            inconclusive: None,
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

    /// Only ratios from one run carry over to another machine, so a time counts beside those of the peers in both.
    fn speeds(&mut self, old: &Speeds, new: &Speeds, slack: f64) {
        if old.device != new.device {
            let [old, new] = [&old.device, &new.device];
            self.inconclusive = Some(format!(
                "no time could be compared: the benchmarks are of {old} and of {new}"
            ));
            return;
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

fn and_more(count: usize) -> String {
    if count > 0 { format!(" and {count} more") } else { String::new() }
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
                let others = and_more(*likewise);
                writeln!(f, "{area}: {name}{others} on {device}: {change}")?;
                replay.iter().try_for_each(|replay| writeln!(f, "  replay: {replay}"))?;
            }
            if area.len() > SHOWN {
                writeln!(f, "{}: {} more, which --json lists", area[0].area, area.len() - SHOWN)?;
            }
        }
        for Regression { name, device, change, likewise, .. } in
            self.improvements.iter().take(SHOWN)
        {
            writeln!(f, "better: {name}{} on {device}: {change}", and_more(*likewise))?;
        }
        if self.improvements.len() > SHOWN {
            writeln!(f, "better: {} more, which --json lists", self.improvements.len() - SHOWN)?;
        }
        self.notes
            .iter()
            .chain(&self.inconclusive)
            .try_for_each(|note| writeln!(f, "note: {note}"))?;
        write!(f, "regressions: {}", self.regressions.len())
    }
}
