//! The list of regressions and improvements from one report to another, and its text form.

use std::fmt;

use serde::Serialize;

/// The maximum number of lines that the text shows for one area. The JSON has them all.
const SHOWN: usize = 20;

/// The aspect that a regression affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Area {
    Accuracy,
    Bits,
    Coverage,
    Speed,
}

/// One change for the worse or, in the list of improvements, for the better.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Regression {
    pub area: Area,
    /// The name of the overload, the benchmark kernel or the diff test that changed.
    pub name: String,
    pub device: String,
    pub change: String,
    /// The number of other overloads of the same builtin that have this change too.
    pub likewise: usize,
    pub replay: Option<String>,
}

/// All the changes from one report to another.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Regressions {
    pub format: &'static str,
    pub version: u32,
    pub regressions: Vec<Regression>,
    /// The failures that were fixed or became rarer, and the errors that shrank. Their overloads' bits may change.
    pub improvements: Vec<Regression>,
    /// What could not be compared, and why.
    pub notes: Vec<String>,
    /// Why a part that both reports have could not be compared at all. If this is set, having no regressions is not a
    /// pass.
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
