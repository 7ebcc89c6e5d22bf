//! Renders reports as JUnit XML, which CI servers display.

use std::collections::{BTreeMap, HashMap};

use clforge_check::{Failure, Report};
use clforge_diff::{Findings, Verdict};
use clforge_harness::Error;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::contents::Contents;

pub(super) fn of(contents: &Contents) -> Result<String, Error> {
    let mut report = quick_junit::Report::new("clforge");
    report.add_test_suites(contents.check.iter().flat_map(of_check));
    report.add_test_suites(contents.diff.iter().map(of_diff));
    report.add_test_suites(contents.sanitized.iter().map(of_sanitizer));
    report.to_string().map_err(|error| Error::Input(format!("cannot make the JUnit file: {error}")))
}

fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(reason);
    status
}

fn failed(kind: String, message: &str, description: String) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(kind).set_message(message).set_description(description);
    status
}

/// A test suite for each device, with a test case for each overload. An overload whose failures are all known counts as
/// skipped, and not as passed.
fn of_check(report: &Report) -> Vec<TestSuite> {
    let mut failures = HashMap::<_, Vec<&Failure>>::new();
    report
        .failures
        .iter()
        .for_each(|each| failures.entry((&each.device, &each.builtin)).or_default().push(each));
    let mut suites = Vec::new();
    for device in &report.devices {
        let mut suite = TestSuite::new(&device.name);
        suite.add_property(("evidence", device.evidence.to_string().as_str()));
        suite.add_properties(device.code.iter().map(|code| ("code", code.as_str())));
        for missing in report.missing.iter().filter(|each| each.device == device.name) {
            let status = failed("missing".into(), &missing.reason, missing.to_string());
            suite.add_test_case(TestCase::new(&missing.builtin, status));
        }
        suite.add_test_cases(
            device.reason.iter().map(|reason| TestCase::new(&device.name, skipped(reason))),
        );
        // An overload counts as skipped only if it was skipped in every inlining mode.
        let mut outcomes = BTreeMap::new();
        for outcome in report.outcomes.iter().filter(|outcome| outcome.device == device.name) {
            let skipped =
                outcomes.entry((outcome.family, &outcome.builtin)).or_insert(&outcome.skipped);
            *skipped = (*skipped).min(&outcome.skipped);
        }
        for ((family, builtin), reason) in outcomes {
            let (known, new): (Vec<&Failure>, Vec<_>) = failures
                .get(&(&device.name, builtin))
                .into_iter()
                .flatten()
                .partition(|each| each.known.is_some());
            let status = match (new.first(), known.first(), reason) {
                (Some(first), ..) => failed(
                    first.kind.to_string(),
                    &first.problem,
                    new.iter().map(|each| format!("{each}\n")).collect(),
                ),
                (_, Some(first), _) => skipped(&format!(
                    "a known failure: {}",
                    first.known.as_deref().unwrap_or_default()
                )),
                (.., Some(reason)) => skipped(reason),
                _ => TestCaseStatus::success(),
            };
            let mut case = TestCase::new(builtin, status);
            case.set_classname(format!("{}.{}", device.name, family.name()));
            suite.add_test_case(case);
        }
        suites.push(suite);
    }
    if !report.skipped.is_empty() {
        let mut suite = TestSuite::new("not run");
        suite.add_test_cases(
            report.skipped.iter().map(|skip| TestCase::new(&skip.builtin, skipped(&skip.reason))),
        );
        suites.push(suite);
    }
    suites
}

/// A test case for each kernel. One with a launch that was not checked counts as skipped, and not as passed.
fn of_sanitizer(report: &clforge_sanitize::Report) -> TestSuite {
    let mut suite = TestSuite::new(&report.input);
    for kernel in &report.kernels {
        let status = match kernel.errors().next() {
            Some(first) => failed(
                "kernel".into(),
                &first.finding.cause.to_string(),
                format!("{kernel}replay: {}", report.replay),
            ),
            None if kernel.unchecked > 0 => skipped(&kernel.to_string()),
            None => TestCaseStatus::success(),
        };
        let mut case = TestCase::new(&kernel.kernel, status);
        case.set_classname(&report.input).set_system_out(kernel.to_string());
        suite.add_test_case(case);
    }
    suite.add_test_cases(
        report.stopped.iter().map(|reason| TestCase::new("later launches", skipped(reason))),
    );
    suite
}

fn of_diff(findings: &Findings) -> TestSuite {
    let mut suite = TestSuite::new(&findings.file);
    for comparison in &findings.comparisons {
        let (verdict, text) = (comparison.verdict.to_string(), comparison.to_string());
        let status = match comparison.verdict {
            Verdict::NotCompared => skipped(&text),
            Verdict::Unexplained | Verdict::NotAllowed => {
                failed("difference".into(), &verdict, format!("{text}replay: {}", findings.replay))
            }
            _ => TestCaseStatus::success(),
        };
        let mut case = TestCase::new(&comparison.name, status);
        case.set_classname(&findings.file).set_system_out(text);
        suite.add_test_case(case);
    }
    let same = format!("{} launches with the same bits", findings.same_launches);
    suite.add_test_cases(
        (findings.same_launches > 0).then(|| TestCase::new(same, TestCaseStatus::success())),
    );
    suite
}
