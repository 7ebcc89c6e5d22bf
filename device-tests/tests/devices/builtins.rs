//! Runs every overload that the library defines on the reference target, with inlining on and off. The other main targets
//! must reproduce its bits for one overload in six. A deep run gives every overload to every main target.

use std::collections::{BTreeMap, BTreeSet};

use clforge_catalog::{Catalog, Family, Overload, Target, Width};
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::check::{Check, Outcome, Report, Verdict};
use clforge_harness::worker::LibraryChoice;
use libtest_mimic::{Failed, Trial};

use crate::{choice_for, is_deep, on_target, records, reference_target, sample_for};

/// The families whose builtins are so small that one test covers the whole family.
const TESTED_TOGETHER: [Family; 9] = [
    Family::AsyncCopy,
    Family::Atomic,
    Family::Integer,
    Family::Relational,
    Family::Shuffle,
    Family::SubGroup,
    Family::Synchronization,
    Family::WorkGroup,
    Family::WorkItem,
];

/// The name of the test that runs `overload`. One test covers a builtin's widths, and its saturating and rounding forms.
fn test_name(overload: &Overload) -> String {
    if TESTED_TOGETHER.contains(&overload.family) {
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
    tests
        .into_iter()
        .map(|(name, overloads)| Trial::test(name.clone(), move || conforms(&name, &overloads)))
        .chain([Trial::test("portable_bodies_give_the_bits_of_the_lowered_ones", portable)])
        .chain([Trial::test("bounds_hold_with_flush_to_zero", flushing)])
        .chain(
            Target::all()
                .iter()
                .filter(|target| !target.is_main)
                .map(|target| on_target("sample", target, sample)),
        )
        .collect()
}

/// Runs a check that must have no failure.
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

/// The overloads pass inlined on the reference target, and a sample of them gives the same bits on every main target, in one
/// inlining mode. A deep run takes them all, on every main target and in both modes.
fn conforms(test: &str, overloads: &[&Overload]) -> Result<(), Failed> {
    let modes = [Inlining::On, Inlining::Off];
    if is_deep() {
        return all_pass(overloads, &Target::main(), &modes).map(drop);
    }
    let reference = all_pass(overloads, &[reference_target()], &[Inlining::On])?;

    let (sample, mode) = (one_in_six(overloads), modes[choice_for(test, modes.len())]);
    if sample.is_empty() {
        return Ok(());
    }
    let mut targets = Target::main();
    targets.retain(|&target| target != reference_target() || mode == Inlining::Off);
    let digests =
        BTreeMap::from_iter(reference.outcomes.iter().map(|each| (&each.builtin, &each.digest)));
    let outcomes = all_pass(&sample, &targets, &[mode])?.outcomes;
    for outcome in outcomes.iter().filter(|outcome| !is_exempt(outcome)) {
        let Outcome { builtin, device, digest, .. } = outcome;
        assert_eq!(digest, digests[builtin], "the digest of {builtin} on {device}");
    }
    Ok(())
}

/// A sample that has one width of each builtin and type with six widths, and about a sixth of the other overloads.
fn one_in_six<'a>(overloads: &[&'a Overload]) -> Vec<&'a Overload> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &overload in overloads {
        let without_widths = overload.to_string().replace(|c: char| c.is_ascii_digit(), "");
        groups.entry(without_widths).or_default().push(overload);
    }
    let step = Width::ALL.len();
    let sample = groups
        .into_iter()
        .flat_map(|(name, group)| group.into_iter().skip(choice_for(&name, step)).step_by(step));
    sample.collect()
}

/// Whether the builtin's bits may differ between targets.
fn is_exempt(outcome: &Outcome) -> bool {
    outcome.family == Family::FastMath || outcome.builtin.starts_with("mad(")
}

/// Checks the overloads against the oracle and the accuracy records. Each must have passed on each target in each mode.
fn all_pass(
    overloads: &[&Overload],
    targets: &[&'static Target],
    modes: &[Inlining],
) -> Result<Report, Failed> {
    let report = passing(&Check {
        // A pointer's `*` would be a wildcard, and match other overloads too.
        patterns: overloads.iter().map(|each| each.to_string().replace('*', "?")).collect(),
        targets: targets.into(),
        inlining: modes.into(),
        against: records::against(),
        ..Check::default()
    })?;
    records::are_reproduced(&report)?;

    let runs_once = targets.len() * modes.len() == 1;
    let passed = report.outcomes.iter().filter(|outcome| {
        let bits = if is_exempt(outcome) { Verdict::Exempt } else { Verdict::Pass };
        // An overload that runs once and has no recorded digest may have nothing to compare its bits with.
        let is_alone = runs_once && !records::has_digest(&outcome.test);
        outcome.results > 0
            && [outcome.specification, outcome.accuracy] == [Verdict::Pass; 2]
            && (outcome.same_bits == bits || is_alone && outcome.same_bits == Verdict::NotJudged)
    });
    let passed: BTreeSet<_> = passed
        .map(|outcome| (outcome.builtin.clone(), outcome.device.as_str(), outcome.inlining.name()))
        .collect();
    for overload in overloads {
        for target in targets {
            for mode in modes.iter().map(|mode| mode.name()) {
                if !passed.contains(&(overload.to_string(), target.name, mode)) {
                    let message =
                        format!("{overload} did not pass on {target} with inlining {mode}");
                    return Err(message.into());
                }
            }
        }
    }
    Ok(report)
}

/// The floating-point builtins keep their bounds when subnormal numbers are flushed. All widths have one source, so only a
/// deep run takes more than one, and runs each builtin on more than one target.
fn flushing() -> Result<(), Failed> {
    let overloads = Catalog::get().overloads().iter().filter(|overload| {
        matches!(
            overload.family,
            Family::Math | Family::FastMath | Family::CrMath | Family::Common | Family::Geometric
        ) && (is_deep() || overload.width() == Width::Four)
    });
    let patterns = Vec::from_iter(overloads.map(ToString::to_string));
    // x86-128 computes `fma` in software, and aarch64 has the instruction, as x86-256 does.
    let groups: &[&[&str]] = match is_deep() {
        true => &[&["x86-128", "aarch64", "x86-256"]],
        false => &[&["x86-128"], &["aarch64"]],
    };
    for (index, names) in groups.iter().enumerate() {
        let mut patterns = patterns.clone();
        patterns.retain(|pattern| choice_for(pattern, groups.len()) == index);
        let count = patterns.len() * names.len();
        let report = passing(&Check {
            patterns,
            targets: names.iter().map(|name| Target::named(name)).collect::<Result<_, _>>()?,
            inlining: vec![Inlining::On],
            flush_to_zero: true,
            ..Check::default()
        })?;
        let passed = report.outcomes.iter().filter(|outcome| outcome.accuracy == Verdict::Pass);
        assert_eq!(passed.count(), count);
    }
    Ok(())
}

/// A sample of every family passes on `target`, and matches the accuracy records. The nightly checks run the rest.
fn sample(target: &'static Target) -> Result<(), Failed> {
    let against = records::against();
    let mut check = Check { targets: vec![target], against, ..sample_for(target)? };
    // The tests of `abi` call the target's wrappers.
    check.inlining.retain(|&mode| is_deep() || mode == Inlining::On);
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

/// A new target starts with no lowering rules, so the portable bodies that the rules replace must give the same bits.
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
