//! Every overload that the library defines, with inlining on and off.

use std::collections::{BTreeMap, BTreeSet};

use clforge_catalog::{Catalog, Family, Overload, Target, Width};
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::check::{Against, Check, Report, Verdict};
use clforge_harness::worker::LibraryChoice;
use libtest_mimic::{Failed, Trial};

use crate::{is_deep, on_target, records, sample_for};

/// All of these run on x86-256, and one in sixteen on each target. The nightly script runs all on each.
const SAMPLED_ELSEWHERE: [Family; 6] = [
    Family::AsyncCopy,
    Family::Atomic,
    Family::Integer,
    Family::Relational,
    Family::Shuffle,
    Family::SubGroup,
];

/// One test covers a builtin's widths, and its saturating and rounding forms.
fn test_name(overload: &Overload) -> String {
    if SAMPLED_ELSEWHERE.contains(&overload.family) {
        return overload.family.name().into();
    }
    let mut stem = overload.name.as_str();
    if overload.conversion().is_some() || overload.memory_access().is_some() {
        stem = stem
            .split("_sat")
            .next()
            .unwrap()
            .split("_rt")
            .next()
            .unwrap()
            .trim_end_matches(|c: char| c.is_ascii_digit());
    }
    format!("{}::{stem}", overload.family.name())
}

pub fn trials() -> Vec<Trial> {
    let mut tests = BTreeMap::<_, Vec<_>>::new();
    for overload in Catalog::get().overloads() {
        tests.entry(test_name(overload)).or_default().push(overload);
    }
    let lowered =
        tests.into_iter().map(|(name, overloads)| Trial::test(name, move || every_way(&overloads)));
    lowered
        .chain([Trial::test("portable_bodies_give_the_bits_of_the_lowered_ones", portable)])
        .chain(["x86-128", "x86-256", "aarch64"].map(|name| {
            Trial::test(format!("bounds_hold_with_flush_to_zero::{name}"), move || flushing(name))
        }))
        .chain(
            Target::all()
                .iter()
                .filter(|target| !target.is_main)
                .map(|target| on_target("sample", target, sample)),
        )
        .collect()
}

pub fn passing(check: &Check) -> Result<Report, Failed> {
    let report = clforge_harness::check::run(check, |_, _| ())?;
    if !report.failures.is_empty() {
        return Err(report
            .failures
            .iter()
            .take(10)
            .map(|failure| format!("{failure}\n"))
            .collect::<String>()
            .into());
    }
    Ok(report)
}

fn every_way(overloads: &[&Overload]) -> Result<(), Failed> {
    let (family, mut targets) = (overloads[0].family, Target::main());
    let mut patterns: Vec<_> = overloads
        .iter()
        .map(|overload| overload.name.clone())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if SAMPLED_ELSEWHERE.contains(&family) {
        patterns = vec![family.name().into()];
        passing(&Check { patterns: patterns.clone(), targets, quick: true, ..Check::default() })?;
        targets = vec![Target::named("x86-256")?];
    } else if matches!(family, Family::Common | Family::Geometric) {
        // The integer family has some of the same names.
        patterns = overloads.iter().map(ToString::to_string).collect();
    }
    let against = Some(Against::read(records::folder(), false)?);
    let report =
        passing(&Check { patterns, targets: targets.clone(), against, ..Check::default() })?;
    records::are_reproduced(&report)?;

    let passed = report.outcomes.iter().filter(|o| {
        let is_exempt = o.family == Family::FastMath || o.builtin.starts_with("mad(");
        let bits = if is_exempt { Verdict::Exempt } else { Verdict::Pass };
        o.results > 0
            && [o.specification, o.accuracy, o.same_bits] == [Verdict::Pass, Verdict::Pass, bits]
    });
    let passed: BTreeSet<_> = passed
        .map(|outcome| (outcome.builtin.clone(), outcome.device.as_str(), outcome.inlining.name()))
        .collect();
    for overload in overloads {
        for (target, inlining) in
            targets.iter().flat_map(|target| [(target, "on"), (target, "off")])
        {
            if !passed.contains(&(overload.to_string(), target.name, inlining)) {
                return Err(
                    format!("{overload} did not run on {target} with inlining {inlining}").into()
                );
            }
        }
    }
    Ok(())
}

/// One width stands for all, as they share their source. x86-128 has the portable fma.
fn flushing(target: &str) -> Result<(), Failed> {
    let overloads = Catalog::get().in_scope().iter().filter(|overload| {
        matches!(
            overload.family,
            Family::Math | Family::FastMath | Family::Common | Family::Geometric
        ) && (is_deep() || overload.width() == Width::Four)
    });
    let patterns = Vec::from_iter(overloads.map(ToString::to_string));
    let (count, targets) = (patterns.len(), vec![Target::named(target)?]);
    let report = passing(&Check {
        patterns,
        targets,
        inlining: vec![Inlining::On],
        flush_to_zero: true,
        ..Check::default()
    })?;
    assert_eq!(
        report.outcomes.iter().filter(|outcome| outcome.accuracy == Verdict::Pass).count(),
        count
    );
    Ok(())
}

/// A part of every family, held to the records. The nightly script runs the rest.
fn sample(target: &'static Target) -> Result<(), Failed> {
    let against = Some(Against::read(records::folder(), false)?);
    let check = Check { targets: vec![target], against, ..sample_for(target)? };
    let device = Device::open(target)?;
    let claimed = check
        .programs()?
        .concat()
        .into_iter()
        .filter(|kernel| device.lacks(kernel.overload).is_none());
    let passed = passing(&check)?
        .outcomes
        .into_iter()
        .filter(|outcome| outcome.specification == Verdict::Pass);
    assert_eq!(passed.count(), check.inlining.len() * claimed.count());
    Ok(())
}

/// A new target starts with no rules, so the bodies that rules replace must be right too.
fn portable() -> Result<(), Failed> {
    let digests = |library| {
        let patterns = ["convert", "load-store", "image", "exp", "fma"].map(String::from).to_vec();
        let check = Check {
            patterns,
            targets: vec![Target::named("aarch64")?],
            library,
            quick: true,
            ..Check::default()
        };
        Ok::<Vec<_>, Failed>(
            passing(&check)?
                .outcomes
                .into_iter()
                .map(|outcome| (outcome.builtin, outcome.digest))
                .collect(),
        )
    };
    let (portable, lowered) = (digests(LibraryChoice::Portable)?, digests(LibraryChoice::Own)?);
    assert!(portable.len() > 500);
    assert_eq!(portable.iter().zip(&lowered).find(|(a, b)| a != b), None);
    Ok(())
}
