//! Seeded expressions give the same bits on every target.
//!
//! A check tries one builtin at a time, on values from memory. A code generator or a driver can be right on all of those,
//! and wrong where it combines an operation with its neighbours, such as a conversion with a truncation.

mod generator;

use clforge_catalog::Target;
use clforge_compiler::{Inlining, Options, Source, SpirModule};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use libtest_mimic::{Completion, Failed, Trial};

use self::generator::{ITEMS, SLOT, kernel};
use crate::{has_turn, is_deep, on_target, seeds};

pub fn trials() -> Vec<Trial> {
    let targets = Target::all().iter().filter(|target| has_turn(target, "expressions"));
    let validated = [("spirv64", "spv1.4"), ("vulkan", "vulkan1.2")].map(|(name, environment)| {
        Trial::ignorable_test(format!("expressions::validate::{name}"), move || {
            validate(Target::named(name)?, environment)
        })
    });
    targets.map(|target| on_target("expressions", target, agree)).chain(validated).collect()
}

fn to_spir(text: &str) -> Result<SpirModule, Failed> {
    Ok(Source::new("expressions.cl", text).to_spir(&["-w".into(), "-cl-std=CL3.0".into()])?.module)
}

/// Compares a target with this CPU, where the builtins are calls and so combine with nothing.
fn compare(target: &'static Target, worker: &mut Worker, seed: u64) -> Result<(), Failed> {
    let (text, launch) = kernel(seed);
    let spir = to_spir(&text)?;
    let mut run = |device, inlining| -> Result<Vec<u8>, Failed> {
        let program = worker.build(&spir, &LibraryChoice::Own, device, inlining)?;
        Ok(worker.run(&program, launch.clone())?.swap_remove(0))
    };
    let with_text = |cause: Failed| format!("{}\n{text}", cause.message().unwrap_or_default());
    let actual = run(Device::open(target)?, Inlining::On).map_err(with_text)?;
    let expected = run(Device::host()?, Inlining::Off).map_err(with_text)?;
    let rows = actual.chunks(ITEMS * SLOT).zip(expected.chunks(ITEMS * SLOT));
    let wrong = rows.enumerate().filter_map(|(row, (actual, expected))| {
        let pairs = actual.chunks(SLOT).zip(expected.chunks(SLOT));
        let (item, (a, b)) = pairs.enumerate().find(|(_, (a, b))| a != b)?;
        Some(format!("row {row} of work-item {item} is {a:02x?}, and must be {b:02x?}\n"))
    });
    match String::from_iter(wrong) {
        none if none.is_empty() => Ok(()),
        wrong => Err((wrong + &text).into()),
    }
}

/// Tries every seed, and fails with those that fail.
fn each_seed(
    target: &'static Target,
    mut test: impl FnMut(u64) -> Result<(), Failed>,
) -> Result<(), Failed> {
    let failures = seeds(target, if is_deep() { 40 } else { 1 })?.filter_map(|seed| {
        Some(format!("seed {seed}: {}\n", test(seed).err()?.message().unwrap_or_default()))
    });
    match String::from_iter(failures) {
        none if none.is_empty() => Ok(()),
        failures => Err(failures.into()),
    }
}

fn agree(target: &'static Target) -> Result<(), Failed> {
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    each_seed(target, |seed| compare(target, &mut worker, seed))
}

/// The SPIR-V is valid. One driver may run an invalid module that another refuses.
fn validate(target: &'static Target, environment: &str) -> Result<Completion, Failed> {
    let validator = match crate::spirv::validator() {
        Ok(validator) => validator,
        Err(skip) => return Ok(skip),
    };
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    let mut is_valid = |text: &str| -> Result<(), Failed> {
        let code = worker.compile(&to_spir(text)?, &LibraryChoice::Own, Options::new(target))?.code;
        let verdict = validator.run(["--target-env", environment, "-"], &code);
        verdict.map(drop).map_err(|cause| format!("{cause}\n{text}").into())
    };
    is_valid(include_str!("../../../cases/extensions_of_truncations.cl"))?;
    each_seed(target, |seed| is_valid(&kernel(seed).0))?;
    Ok(Completion::Completed)
}
