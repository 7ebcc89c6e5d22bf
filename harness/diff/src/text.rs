//! Formats a diff's findings as text for the terminal.

use std::fmt::{self, Display, Formatter};

use clforge_check::command_line;
use clforge_check::values::show_ulps;
use clforge_harness::Builtins;
use clforge_trace::work_item;

use crate::findings::{Comparison, Divergence, Findings, Output, Pair, Side, Step, Verdict};

impl Display for Output {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { argument, values, differing, beyond_tolerance, at, results: [a, b], .. } = self;
        write!(f, "{argument}: {differing} of {values} values differ")?;
        if beyond_tolerance != differing {
            write!(f, ", {beyond_tolerance} beyond the tolerance")?;
        }
        write!(f, ", most in {at}: {a} and {b}")
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.result)?;
        self.remark.iter().try_for_each(|remark| write!(f, ", {remark}"))?;
        self.ulps.iter().try_for_each(|&ulps| write!(f, ", {} ULP off", show_ulps(ulps)))?;
        self.breach.iter().try_for_each(|breach| write!(f, ": WRONG, as {breach}"))
    }
}

impl Divergence {
    /// Describes the work-item and the lane.
    pub fn whereabouts(&self) -> String {
        format!(
            "{}, lane {}{}",
            work_item(&self.work_item),
            self.lane,
            if self.is_stored { " of what it stores" } else { "" }
        )
    }

    /// The details to show, each with its label. The place and the operation are not among them.
    pub fn details<'a>(&self, devices: &'a [String; 2]) -> Vec<(&'a str, String)> {
        let mut lines = vec![("in", self.whereabouts()), ("input", self.inputs.join(", "))];
        lines.extend(self.vectors.clone().map(|vectors| ("all lanes", vectors)));
        lines.extend(
            devices
                .iter()
                .zip(&self.sides)
                .map(|(device, side)| (device.as_str(), side.to_string())),
        );
        lines.extend(self.right.clone().map(|right| ("oracle", right)));
        lines.push(("bound", self.bound.clone()));
        lines
    }

    fn write(&self, f: &mut Formatter<'_>, devices: &[String; 2]) -> fmt::Result {
        let width = devices.iter().map(String::len).fold("all lanes".len(), usize::max);
        self.details(devices)
            .iter()
            .try_for_each(|(label, text)| writeln!(f, "      {label:<width$}  {text}"))
    }
}

impl Pair {
    /// A sentence that says how many differing values the steps account for, if any were followed.
    pub fn account(&self) -> Option<String> {
        let (all, Self { followed, accounted_for, .. }) =
            (self.outputs.iter().map(|each| each.beyond_tolerance).sum::<usize>(), self);
        let which = if *followed < all {
            format!("{followed} values that were followed, of {all}")
        } else {
            format!("{all} values")
        };
        let share =
            if accounted_for == followed { "all".into() } else { format!("{accounted_for} of") };
        (*followed > 0).then(|| {
            format!("Each device's own results of the steps account for {share} the {which}.")
        })
    }
}

impl Display for Pair {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {} and {}: {}", self.devices[0], self.devices[1], self.verdict)?;
        self.outputs.iter().try_for_each(|output| writeln!(f, "    {output}"))?;
        if let Some(first) = &self.first {
            writeln!(f, "    first to diverge: {} at {}", first.operation, first.place)?;
            first.write(f, &self.devices)?;
        }
        for Step { calls, differing, worst, case } in &self.steps {
            let word = if worst.allowed { "allowed" } else { "NOT ALLOWED" };
            write!(
                f,
                "    {word}: {} at {} differs in {differing} of {calls} calls",
                worst.operation, worst.place
            )?;
            match worst.sides.each_ref().map(|side| side.ulps.map(show_ulps)) {
                [Some(a), Some(b)] if worst.allowed => {
                    writeln!(f, "; the worst is {a} and {b} ULP off; bound: {}", worst.bound)?
                }
                _ if worst.allowed => writeln!(f, "; bound: {}", worst.bound)?,
                _ => writeln!(f).and_then(|()| worst.write(f, &self.devices))?,
            }
            match case {
                Some(case) => {
                    let words = [
                        "clforge",
                        "run",
                        &case.path.display().to_string(),
                        "--device",
                        &case.device,
                    ]
                    .map(String::from);
                    writeln!(
                        f,
                        "      small case: {}",
                        command_line(&[&words[..], &case.options].concat())
                    )?;
                }
                None if !worst.allowed => writeln!(f, "      no small case fails in the same way")?,
                None => {}
            }
        }
        self.account().iter().try_for_each(|account| writeln!(f, "    {account}"))?;
        self.suspects.iter().try_for_each(|suspect| writeln!(f, "    suspect: {suspect}"))
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.name, self.verdict)?;
        let ran = self
            .runs
            .iter()
            .filter(|run| run.skipped.is_none())
            .map(|run| format!("{} ({})", run.device, run.evidence));
        writeln!(f, "  devices: {}", ran.collect::<Vec<_>>().join(", "))?;
        let has_library =
            self.runs.iter().any(|run| matches!(run.builtins, Some(Builtins::Library { .. })));
        for run in &self.runs {
            if let Some(builtins) = run.builtins.as_ref().filter(|_| has_library) {
                writeln!(f, "  {} ran {builtins}", run.device)?;
            }
            run.skipped
                .iter()
                .try_for_each(|reason| writeln!(f, "  skipped {}: {reason}", run.device))?;
        }
        self.causes.iter().try_for_each(|cause| {
            writeln!(f, "  {}: {cause}", if cause.allowed { "allowed" } else { "NOT ALLOWED" })
        })?;
        self.notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        // Devices that give the same results would repeat each other's lines.
        let mut shown = Vec::<(String, &str)>::new();
        for pair @ Pair { devices: [first, second], verdict, .. } in &self.pairs {
            let text = Pair { devices: [first.clone(), String::new()], ..pair.clone() }.to_string();
            match shown.iter().find(|(earlier, _)| *earlier == text && !pair.outputs.is_empty()) {
                Some((_, like)) => {
                    writeln!(f, "  {first} and {second}: {verdict}, just as with {like}")?
                }
                None => pair.fmt(f)?,
            }
            shown.push((text, second));
        }
        Ok(())
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (listed, explained): (Vec<_>, Vec<_>) =
            self.comparisons.iter().partition(|each| each.runs.is_empty());
        explained.iter().try_for_each(|comparison| writeln!(f, "{comparison}"))?;
        // Neighbouring launches of a capture often share a note.
        for alike in listed.chunk_by(|a, b| a.notes == b.notes) {
            for Comparison { name, verdict, pairs, .. } in alike {
                writeln!(f, "{name}: {verdict}")?;
                if let Some(Pair { devices: [first, second], outputs, .. }) =
                    pairs.iter().find(|pair| !pair.outputs.is_empty())
                {
                    outputs.iter().try_for_each(|output| {
                        writeln!(f, "  on {first} and {second}, {output}")
                    })?;
                }
            }
            alike[0].notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        }
        if self.same_launches > 0 {
            writeln!(f, "launches with the same bits: {}", self.same_launches)?;
        }
        write!(f, "{}: {}", self.file, self.verdict())?;
        if self.verdict() > Verdict::NotCompared {
            write!(f, "\nreplay: {}", self.replay)
        } else {
            Ok(())
        }
    }
}
