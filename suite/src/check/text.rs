//! A report, for people.

use std::collections::BTreeMap;

use super::{FamilyRow, Report, Verdict};
use crate::table;

/// The failures that the text shows. JSON has them all.
const FAILURES_SHOWN: usize = 20;

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&text(self))
    }
}

fn row(row: &FamilyRow) -> [String; 8] {
    let word = |verdict, pass: &str, fail: &str| match verdict {
        Verdict::Pass => pass.to_owned(),
        Verdict::Exempt => "exempt".into(),
        Verdict::NotJudged => "-".into(),
        Verdict::Fail => fail.into(),
    };
    // Rounding up never makes an error look smaller than it is.
    let worst = |ulps: f64| {
        if ulps < 1e6 {
            format!("{:.3}", (ulps * 1000.0).ceil() / 1000.0)
        } else {
            format!("{ulps:.1e}")
        }
    };
    [
        row.family.name().into(),
        row.device.name.clone(),
        row.device.evidence.to_string(),
        row.overloads.to_string(),
        row.worst_ulp.map_or("-".into(), worst),
        word(row.specification, "pass", "FAIL"),
        word(row.accuracy, "pass", "FAIL"),
        word(row.same_bits, "same", "DIFFER"),
    ]
}

fn and_more(count: usize) -> String {
    if count > 0 { format!(" and {count} more") } else { String::new() }
}

fn text(report: &Report) -> String {
    let mut text: String = report
        .failures
        .iter()
        .take(FAILURES_SHOWN)
        .map(|failure| format!("{failure}\n\n"))
        .collect();
    if report.failures.len() > FAILURES_SHOWN {
        text += &format!(
            "and {} more failures, which --json and --report list\n\n",
            report.failures.len() - FAILURES_SHOWN
        );
    }
    let header = [
        "family",
        "device",
        "evidence",
        "overloads",
        "worst ULP",
        "specification",
        "accuracy",
        "bits",
    ];
    text += &table(header, report.rows().iter().map(row));

    let mut skips = BTreeMap::<_, Vec<_>>::new();
    let not_run = report
        .outcomes
        .iter()
        .filter_map(|outcome| Some((outcome.skipped.as_ref()?, &outcome.builtin)));
    for (reason, builtin) in
        report.skipped.iter().map(|skip| (&skip.reason, &skip.builtin)).chain(not_run)
    {
        skips.entry(reason).or_default().push(builtin);
    }
    for (reason, builtins) in &skips {
        text += &format!("skipped {}{}: {reason}\n", builtins[0], and_more(builtins.len() - 1));
    }
    for device in &report.devices {
        text.extend(
            device.reason.iter().map(|reason| format!("skipped {}: {reason}\n", device.name)),
        );
    }

    if let [first, others @ ..] = &report.unrecorded[..] {
        text += &format!("no record to hold to: {first}{}\n", and_more(others.len()));
    }
    if report.resumed > 0.0 {
        text += &format!(
            "resumed: an interrupted run had done {:.0} % of the work\n",
            100.0 * report.resumed
        );
    }

    let ran = || report.outcomes.iter().filter(|outcome| outcome.skipped.is_none());
    let failed = ran()
        .filter(|outcome| {
            [outcome.specification, outcome.accuracy, outcome.same_bits].contains(&Verdict::Fail)
        })
        .count();
    let skipped = skips.values().map(Vec::len).sum::<usize>()
        + report.devices.iter().filter(|device| device.reason.is_some()).count();
    text + &format!("\n{} passed, {failed} failed, {skipped} skipped", ran().count() - failed)
}
