//! Formats a report as text for the terminal.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use crate::report::document::{FamilyRow, Report};
use crate::report::outcome::{Failure, Missing, Outcome};
use crate::table::table;
use crate::values::show_ulps;
use crate::verdict::{Promise, Verdict};

/// The number of failed outcomes that the text shows in full. The JSON has them all.
const SHOWN_IN_FULL: usize = 20;
/// The number of further outcomes, failing in the same way, that get one line each after an outcome shown in full.
const SHOWN_LIKEWISE: usize = 11;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(self))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", heading(self), details(self))
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { builtin, device, reason } = self;
        write!(
            f,
            "FAIL {builtin} on {device} is gone since the known failures were recorded: {reason}"
        )
    }
}

fn heading(Failure { builtin, device, inlining, .. }: &Failure) -> String {
    format!("FAIL {builtin} on {device} with inlining {}", inlining.name())
}

fn details(failure: &Failure) -> String {
    let promise = match failure.promise {
        Promise::Specification => "the specification",
        Promise::Accuracy => "the promised accuracy",
        Promise::SameBits => "the promise of the same bits",
    };
    let lines = [
        ("problem:", &Some(failure.problem.clone())),
        (
            "count:",
            &(failure.count > 1).then(|| format!("{} results fail in this way", failure.count)),
        ),
        ("known, but", &failure.grown),
        ("input:", &failure.input),
        ("got:", &failure.got),
        ("expected:", &failure.expected),
        ("seed:", &Some(failure.seed.to_string())),
        ("replay:", &Some(failure.replay.clone())),
    ];
    let lines =
        lines.iter().filter_map(|(label, text)| Some(format!("\n  {label:<9} {}", text.as_ref()?)));
    format!("breaks {promise}{}", lines.collect::<String>())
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

/// The new failures of each outcome that has any. Outcomes of one builtin and device that fail in the same ways
/// form a group, which starts with the largest error.
fn failed_outcomes(report: &Report) -> Vec<Vec<Vec<&Failure>>> {
    fn gather<T, K: Eq + std::hash::Hash>(
        items: impl Iterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> Vec<Vec<T>> {
        let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
        for item in items {
            let place = *places.entry(key(&item)).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(item);
        }
        groups
    }
    let outcomes = gather(report.new_failures(), |&failure| failure.key());
    let mut groups = gather(outcomes.into_iter(), |failures| {
        let first: &Failure = failures[0];
        (
            first.name(),
            &first.device,
            Vec::from_iter(failures.iter().map(|each| (each.promise, each.kind))),
        )
    });
    let error =
        |failures: &[&Failure]| failures.iter().filter_map(|each| each.error).fold(0.0, f64::max);
    groups.iter_mut().for_each(|group| group.sort_by(|a, b| error(b).total_cmp(&error(a))));
    groups
}

/// Formats the failed outcomes and missing builtins, and returns their total number too. Each has one line that starts
/// with `FAIL`, or is counted in the last line.
fn failures(report: &Report) -> (String, usize) {
    let (groups, mut text, mut shown) = (failed_outcomes(report), String::new(), 0);
    for group in groups.iter().take(SHOWN_IN_FULL) {
        let all: Vec<_> = group[0].iter().map(|failure| details(failure)).collect();
        text += &format!("{} {}\n\n", heading(group[0][0]), all.join("\n\n  It also "));
        let others = &group[1..group.len().min(1 + SHOWN_LIKEWISE)];
        text.extend(others.iter().map(|failures| format!("{} likewise\n", heading(failures[0]))));
        text += if others.is_empty() { "" } else { "\n" };
        shown += 1 + others.len();
    }
    let missing = &report.missing[..report.missing.len().min(SHOWN_IN_FULL)];
    text.extend(missing.iter().map(|each| format!("{each}\n")));
    text += if missing.is_empty() { "" } else { "\n" };
    let all = groups.iter().map(Vec::len).sum::<usize>() + report.missing.len();
    let hidden = all - shown - missing.len();
    if hidden > 0 {
        text += &format!("and {hidden} more failed, which --json and --report list\n\n");
    }
    (text, all)
}

/// Describes whose code ran on each device, and on how many inputs.
fn evidence(report: &Report) -> String {
    let mut codes = BTreeMap::<_, Vec<_>>::new();
    for device in &report.devices {
        device.code.iter().for_each(|code| codes.entry(code).or_default().push(&*device.name));
    }
    let mut text: String = codes
        .iter()
        .map(|(code, devices)| format!("code on {}: {code}\n", devices.join(", ")))
        .collect();
    let counts = report.outcomes.iter().map(|outcome| outcome.inputs).filter(|&count| count > 0);
    if let Some((least, most)) = counts.clone().min().zip(counts.clone().max()) {
        let each = if least == most { most.to_string() } else { format!("{least} to {most}") };
        let all: u128 = counts.map(u128::from).sum();
        let flushing = if report.flush_to_zero { ", with flush-to-zero on" } else { "" };
        text += &format!(
            "tried {each} inputs on each overload, and {all} in all, from seed {}{flushing}\n",
            report.seed
        );
    }
    text
}

fn text(report: &Report) -> String {
    let (mut text, failed) = failures(report);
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
    text += &evidence(report);

    let has_failed: HashSet<_> = report.failures.iter().map(Failure::key).collect();
    let (passed, not_judged): (Vec<&Outcome>, Vec<_>) = report
        .outcomes
        .iter()
        .filter(|outcome| !has_failed.contains(&outcome.key()))
        .partition(|outcome| outcome.skipped.is_none() && outcome.has(Verdict::Pass));
    let mut skips = BTreeMap::<_, Vec<_>>::new();
    let not_run = not_judged.iter().map(|outcome| {
        (
            outcome.skipped.as_deref().unwrap_or("there was nothing to hold its results to"),
            &outcome.builtin,
        )
    });
    for (reason, builtin) in
        report.skipped.iter().map(|skip| (&*skip.reason, &skip.builtin)).chain(not_run)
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
    if let [first, others @ ..] = &report.without_ceiling[..] {
        text += &format!(
            "no ceiling: the known failure {first}{}; --update-known-failures records one\n",
            and_more(others.len())
        );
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

    let skipped = skips.values().map(Vec::len).sum::<usize>()
        + report.devices.iter().filter(|device| device.reason.is_some()).count();
    let known = match (report.failures.len(), report.new_failures().count()) {
        (all, new) if all == new => String::new(),
        (all, new) => format!(
            ", {} with only known failures; of {all} failures, {} are known and {new} are new",
            has_failed.len() + report.missing.len() - failed,
            all - new
        ),
    };
    text + &format!("\n{} passed, {failed} failed, {skipped} skipped{known}", passed.len())
}
