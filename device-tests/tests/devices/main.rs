//! Runs the library on every target. If a target cannot run here, its tests fail if it is a main target, and are otherwise
//! skipped. Where a test would only repeat on another target, it takes a sample, unless `CLFORGE_DEEP` is 1.

mod abi;
mod amd;
mod builtins;
mod cases;
mod codegen;
mod emulated;
mod entries;
mod expressions;
mod genisa;
mod gpu;
mod images;
mod lanes;
mod libcalls;
mod manifests;
mod piglit;
mod planted;
mod records;
mod spirv;
mod vulkan;

use std::ops::Range;
use std::process::ExitCode;

use clforge_catalog::{Driver, Target, Width};
use clforge_harness::Device;
use clforge_harness::check::{Check, CheckShard};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

/// The allocator of the `clforge` command. glibc's would hand the buffers of each launch back to the operating system.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Whether the tests that usually take a sample are to run everything, as in the nightly run.
fn is_deep() -> bool {
    std::env::var_os("CLFORGE_DEEP").is_some_and(|value| value == "1")
}

/// The target on which every overload runs. It is native on each machine that can run the tests.
fn reference_target() -> &'static Target {
    Target::named(if cfg!(target_arch = "x86_64") { "x86-256" } else { "aarch64" }).unwrap()
}

/// The targets of a test that is too long to repeat: all main targets in a deep run, and otherwise the reference target.
fn reference_or_main_targets() -> Vec<&'static Target> {
    if is_deep() { Target::main() } else { vec![reference_target()] }
}

/// The targets of the same instruction set family as `target`, including itself.
fn family_of(target: &'static Target) -> Vec<&'static Target> {
    Target::all().iter().filter(|other| other.baseline() == target.baseline()).collect()
}

/// The targets that share one target's worth of tests with `target`, including itself. A main target shares with none. The
/// other targets of a family, such as AMD's five or the two widths of SVE, differ little and share with each other.
fn variants_of(target: &'static Target) -> Vec<&'static Target> {
    match target.is_main {
        true => vec![target],
        false => family_of(target).into_iter().filter(|other| !other.is_main).collect(),
    }
}

/// A number below `count` that depends only on `name`. It spreads tests evenly over `count` alternatives.
fn choice_for(name: &str, count: usize) -> usize {
    name.bytes().map(usize::from).sum::<usize>() % count
}

/// A check of a sample of every family of builtins. All tests of a target take the same sample, and so share the library
/// shards that they build. Each of a target's [variants](variants_of) gets a different part of the sample.
fn sample_for(target: &'static Target) -> Result<Check, Failed> {
    let variants = variants_of(target);
    let index = variants.iter().take_while(|&&other| other != target).count();
    let shard = format!("{}/{}", 4 * index + 1, 4 * variants.len());
    let shard = shard.parse::<CheckShard>()?.of_whole_tests();
    let sample = Check { quick: true, shard, ..Check::default() };
    if is_deep() || target.capabilities.driver != Some(Driver::Vulkan) {
        return Ok(sample);
    }
    // LLVM's SPIR-V back end and lavapipe are slow to compile a shader with wide vectors.
    let overloads = Vec::from_iter(sample.programs()?.concat().iter().map(|it| it.overload));
    let has_width_3 =
        |family| overloads.iter().any(|it| it.family == family && it.width() == Width::Three);
    let kept = overloads.iter().filter(|it| it.width() == Width::Three || !has_width_3(it.family));
    // A pointer's `*` would be a wildcard, and match other overloads too.
    Ok(Check {
        patterns: kept.map(|it| it.to_string().replace('*', "?")).collect(),
        ..Check::default()
    })
}

/// Whether the test named `test` runs on `target`. It runs on one of the target's [variants](variants_of), or in a deep
/// run on all of them.
fn has_turn(target: &'static Target, test: &str) -> bool {
    let variants = variants_of(target);
    is_deep() || variants[choice_for(test, variants.len())] == target
}

/// The seeds of a test's random kernels. `CLFORGE_SEEDS=FIRST..END` chooses them. By default each target has `count` of
/// its own.
fn seeds(target: &'static Target, count: usize) -> Result<Range<u64>, Failed> {
    if let Ok(text) = std::env::var("CLFORGE_SEEDS") {
        let (first, end) = text.split_once("..").ok_or("CLFORGE_SEEDS is not FIRST..END")?;
        return Ok(first.parse()?..end.parse()?);
    }
    let first = 1000 * Target::all().iter().take_while(|other| *other != target).count() as u64;
    Ok(first..first + count as u64)
}

/// A test of one target, which is skipped if that is not a main target and cannot run here.
fn on_target(
    name: &str,
    target: &'static Target,
    test: fn(&'static Target) -> Result<(), Failed>,
) -> Trial {
    Trial::ignorable_test(format!("{name}::{target}"), move || match Device::open(target) {
        Err(error) if !target.is_main => Ok(Completion::ignored_with(error.to_string())),
        _ => test(target).map(|()| Completion::Completed),
    })
}

fn main() -> ExitCode {
    clforge_harness::worker::serve_if_asked();
    clforge_harness::worker::keep_idle_processes();
    // Tests that keep one core busy for long go first, so that no core is idle at the end.
    let trials = [
        vulkan::trials(),
        spirv::trials(),
        genisa::trials(),
        amd::trials(),
        abi::trials(),
        builtins::trials(),
        cases::trials(),
        emulated::trials(),
        entries::trials(),
        expressions::trials(),
        gpu::trials(),
        images::trials(),
        lanes::trials(),
        libcalls::trials(),
        manifests::trials(),
        records::trials(),
        piglit::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
