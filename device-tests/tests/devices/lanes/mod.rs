//! A kernel that is vectorised across its work-items gives the bits that it gives one work-item at a time.

mod casts;
mod compare;
mod control;
mod images;
mod random;

use clforge_catalog::{Driver, Target};
use clforge_harness::Device;
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed, Trial};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::compare::compare;
use self::random::{FEW, INPUTS, ITEMS, OUTPUTS};
use crate::{is_deep, on_target};

const KERNELS_IN_A_PROGRAM: u64 = 12;

/// The targets that run the tests with fixed kernels even without `CLFORGE_DEEP`. Every CPU runs random kernels.
const ALWAYS: [&str; 2] = ["x86-256", "aarch64"];

pub fn trials() -> Vec<Trial> {
    let first = Target::named(ALWAYS[0]).unwrap();
    let mut trials = vec![
        on_target("lanes::many_branches", first, control::many_branches),
        on_target("lanes::many_barriers", first, control::many_barriers),
        on_target("lanes::a_comparison_can_fail", first, compare::can_fail),
    ];
    let is_cpu = |target: &&Target| target.capabilities.driver == Some(Driver::Host);
    for target in Target::all().iter().filter(is_cpu) {
        trials.push(on_target("lanes::random", target, random_kernels));
        if is_deep() || ALWAYS.contains(&target.name) {
            trials.extend([
                on_target("lanes::early_returns", target, control::returns_before_barriers),
                on_target("lanes::image_reads", target, images::reads),
                may_skip("lanes::image_writes", target, images::writes),
                may_skip("lanes::casts", target, casts::casts),
                may_skip("lanes::conversions", target, casts::conversions),
            ]);
        }
    }
    trials
}

/// A test that is skipped where the target has no vector code for it, or cannot run here.
fn may_skip(
    name: &str,
    target: &'static Target,
    test: fn(&'static Target) -> Result<Completion, Failed>,
) -> Trial {
    Trial::ignorable_test(format!("{name}::{target}"), move || match Device::open(target) {
        Err(error) if !target.is_main => Ok(Completion::ignored_with(error.to_string())),
        _ => test(target),
    })
}

fn bytes(seed: u64, count: usize) -> Vec<u8> {
    ChaCha8Rng::seed_from_u64(seed).random_iter().take(count).collect()
}

fn random_kernels(target: &'static Target) -> Result<(), Failed> {
    let (programs, mut vectorised) = (if is_deep() { 40 } else { 1 }, 0);
    // Each target gets kernels of its own.
    let start = 1000 * Target::all().iter().take_while(|other| *other != target).count() as u64;
    for first in (0..programs).map(|program| start + program * KERNELS_IN_A_PROGRAM) {
        let seeds = first..first + KERNELS_IN_A_PROGRAM;
        // Each range is an offset and a work-group size. The second size does not fill a whole number of vectors,
        // and the ids of the last two ranges wrap around in 32 bits.
        let ranges = [(0, 48), (11, 18), ((1 << 31) - 37, 32), ((1 << 32) - 101, 96)];
        let launch = |(seed, (offset, size)): (u64, (u64, u64))| Launch {
            kernel: format!("k{seed}"),
            range: NdRange {
                offset: [offset, 0, 0],
                local: Some([size, 1, 1]),
                ..NdRange::linear(ITEMS as u64)
            },
            arguments: vec![
                Argument::Output(4 * OUTPUTS * ITEMS),
                Argument::input(bytes(seed, 4 * INPUTS)),
                // An inactive lane that read past this buffer would crash.
                Argument::Buffer { bytes: bytes(seed, 4 * FEW), alignment: 4, read_back: false },
                Argument::Local(4 * size as usize),
                Argument::Value((size as u32 + 1).to_le_bytes().into()),
            ],
        };
        let launches = seeds.clone().flat_map(|seed| ranges.map(|range| launch((seed, range))));
        let are_vector = compare(
            target,
            &String::from_iter(seeds.clone().map(random::kernel)),
            &Vec::from_iter(launches),
        )?;
        vectorised += are_vector.chunks(ranges.len()).filter(|each| !each.contains(&false)).count();
    }
    let all = (programs * KERNELS_IN_A_PROGRAM) as usize;
    assert!(
        3 * vectorised >= all,
        "only {vectorised} of {all} kernels ran vector code in every launch"
    );
    Ok(())
}
