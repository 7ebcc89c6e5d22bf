//! A report, for people.

use std::collections::BTreeMap;

use super::{Failure, FamilyRow, Report, Verdict};
use crate::table;
use crate::values::show_ulps;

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
    [
        row.family.name().into(),
        row.device.name.clone(),
        row.device.evidence.to_string(),
        row.overloads.to_string(),
        row.worst_ulp.map_or("-".into(), show_ulps),
        word(row.specification, "pass", "FAIL"),
        word(row.accuracy, "pass", "FAIL"),
        word(row.same_bits, "same", "DIFFER"),
    ]
}

fn and_more(count: usize) -> String {
    if count > 0 { format!(" and {count} more") } else { String::new() }
}

/// One failure stands for those of its kind in the other overloads and modes of a builtin.
fn failures(report: &Report) -> String {
    let groups = Failure::grouped(report.new_failures());
    let mut text = String::new();
    for group in groups.iter().take(FAILURES_SHOWN) {
        text += &format!("{}\n", group[0]);
        let mut others: Vec<_> = group.iter().map(|failure| &failure.builtin).collect();
        others.retain(|&builtin| *builtin != group[0].builtin);
        others.dedup();
        if let [first, rest @ ..] = &others[..] {
            text += &format!("  likewise: {first}{}\n", and_more(rest.len()));
        }
        text += "\n";
    }
    let hidden: usize = groups.iter().skip(FAILURES_SHOWN).map(Vec::len).sum();
    if hidden > 0 {
        text += &format!("and {hidden} more failures, which --json and --report list\n\n");
    }
    text
}

fn text(report: &Report) -> String {
    let mut text = failures(report);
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
    for entry in &report.now_passing {
        text += &format!("now passes: the known failure {entry}\n");
    }
    if report.sharding.is_some() {
        text += &format!(
            "this is shard {}: `clforge report --merge` gives the verdicts of the whole\n",
            report.shard
        );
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
    let known = match (report.failures.len(), report.new_failures().count()) {
        (all, new) if all == new => String::new(),
        (all, new) => format!("; of {all} failures, {} are known and {new} are new", all - new),
    };
    text + &format!(
        "\n{} passed, {failed} failed, {skipped} skipped{known}",
        ran().count() - failed
    )
}
