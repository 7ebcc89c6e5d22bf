//! Runs the library on every target. A main target that cannot run here fails its tests, and another is skipped.

mod abi;
mod amd;
mod builtins;
mod cases;
mod codegen;
mod emulated;
mod entries;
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

use std::process::ExitCode;
use std::time::Duration;

use clforge_catalog::{Driver, Target};
use clforge_harness::Device;
use clforge_harness::check::{Check, CheckShard};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

/// As in the `clforge` command: glibc would hand the buffers of each launch back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A Vulkan driver compiles a kernel within its first launch.
const SHADER_TIME_LIMIT: Duration = Duration::from_secs(300);

/// Whether a test that takes a sample is to take everything, as in the nightly script.
fn is_deep() -> bool {
    std::env::var_os("CLFORGE_DEEP").is_some_and(|value| value == "1")
}

/// The targets that have the same instruction set family as this one, which is among them.
fn family_of(target: &'static Target) -> Vec<&'static Target> {
    Target::all().iter().filter(|other| other.baseline() == target.baseline()).collect()
}

/// A part of every family of builtins. Tests of one target take the same part, and so build the same shards. AMD's five
/// share one target's worth.
fn sample_for(target: &'static Target) -> Result<Check, Failed> {
    let kin = family_of(target);
    let shard = match kin.iter().position(|&other| other == target) {
        Some(index) if target.capabilities.driver != Some(Driver::Host) => {
            format!("{}/{}", 4 * index + 1, 4 * kin.len())
        }
        _ => "1/4".into(),
    };
    Ok(Check {
        quick: true,
        shard: shard.parse::<CheckShard>()?.of_whole_tests(),
        time_limit: SHADER_TIME_LIMIT,
        ..Check::default()
    })
}

/// Whether the test with this name runs on `target`. AMD's five differ little, so they take turns.
fn has_turn(target: &'static Target, test: &str) -> bool {
    let kin = family_of(target);
    let turn = test.bytes().map(usize::from).sum::<usize>() % kin.len();
    is_deep() || !target.capabilities.has_model || kin[turn] == target
}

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
    // Those that keep one core busy for long go first.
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
