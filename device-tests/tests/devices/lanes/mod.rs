//! A kernel that is vectorised across its work-items gives the bits that it gives one work-item at a time.

mod casts;
mod compare;
mod control;
mod images;
mod random;
mod remarks;

use clforge_catalog::{Driver, Target};
use clforge_harness::Device;
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed, Trial};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::compare::compare;
use self::random::{FEW, INPUTS, ITEMS, OUTPUTS};
use crate::{is_deep, on_target, seeds};

const KERNELS_IN_A_PROGRAM: usize = 12;

/// The targets that run the tests with fixed kernels even without `CLFORGE_DEEP`. Every CPU runs random kernels.
const ALWAYS: [&str; 2] = ["x86-256", "aarch64"];

pub fn trials() -> Vec<Trial> {
    let first = Target::named(ALWAYS[0]).unwrap();
    let mut trials = vec![
        on_target("lanes::many_branches", first, control::many_branches),
        on_target("lanes::many_barriers", first, control::many_barriers),
        on_target("lanes::remarks", first, remarks::each_shape),
        on_target("lanes::a_comparison_can_fail", first, compare::can_fail),
    ];
    let is_cpu = |target: &&Target| target.capabilities.driver == Some(Driver::Host);
    for target in Target::all().iter().filter(is_cpu) {
        trials.push(on_target("lanes::random", target, random_kernels));
        if is_deep() || ALWAYS.contains(&target.name) {
            trials.extend([
                on_target("lanes::early_returns", target, control::returns_before_barriers),
                on_target("lanes::bounds", target, control::bounds),
                on_target("lanes::image_reads", target, images::reads),
                on_target("lanes::image_writes", target, images::writes),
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

/// The ranges of the random kernels, each as its width, its offset and its local size. Some rows do not fill a whole number
/// of vectors, some last work-groups are smaller, and the ids of two ranges wrap around in 32 bits.
const RANGES: [(u64, u64, [u64; 2]); 7] = [
    (288, 0, [48, 1]),
    (288, 11, [18, 1]),
    (288, (1 << 31) - 37, [32, 1]),
    (288, (1 << 32) - 101, [100, 1]),
    (32, 3, [16, 4]),
    (12, 0, [5, 20]),
    (4, 0, [2, 72]),
];

fn random_launch(seed: u64, (width, offset, [x, y]): (u64, u64, [u64; 2])) -> Launch {
    let (global, local) = ([width, ITEMS as u64 / width, 1], Some([x, y, 1]));
    let shared = 4 * (x * y) as usize;
    Launch {
        kernel: format!("k{seed}"),
        has_pointers: false,
        range: NdRange { dimensions: 2, offset: [offset, offset % 7, 0], global, local },
        arguments: vec![
            Argument::Output(4 * OUTPUTS * ITEMS),
            Argument::input(bytes(seed, 4 * INPUTS)),
            // An inactive lane that read past this buffer would crash.
            Argument::Buffer { bytes: bytes(seed, 4 * FEW), alignment: 4, read_back: false },
            if random::has_local_memory(seed) {
                Argument::Local(shared)
            } else {
                Argument::input(vec![0; 4])
            },
            Argument::Value((x as u32 + 1).to_le_bytes().into()),
        ],
    }
}

fn random_kernels(target: &'static Target) -> Result<(), Failed> {
    let count = match ALWAYS.contains(&target.name) {
        _ if is_deep() => 480,
        true => KERNELS_IN_A_PROGRAM,
        false => KERNELS_IN_A_PROGRAM / 3,
    };
    let (all, mut vectorised) = (Vec::from_iter(seeds(target, count)?), 0);
    for seeds in all.chunks(KERNELS_IN_A_PROGRAM) {
        let launches =
            seeds.iter().flat_map(|&seed| RANGES.map(|range| random_launch(seed, range)));
        let source = random::PRELUDE.to_owned()
            + &String::from_iter(seeds.iter().copied().map(random::kernel));
        let are_vector = compare(target, &source, &Vec::from_iter(launches))?;
        vectorised += are_vector.chunks(RANGES.len()).filter(|each| each.contains(&true)).count();
    }
    assert!(
        4 * vectorised >= all.len(),
        "only {vectorised} of {} kernels ran vector code",
        all.len()
    );
    Ok(())
}
