//! A kernel that is vectorised across its work-items gives the bits that it gives one work-item at a time.

mod casts;
mod control;
mod random;

use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_catalog::{Driver, Target};
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Failed, Trial};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::random::{FEW, INPUTS, ITEMS, OUTPUTS};
use crate::{is_deep, on_target};

const KERNELS_IN_A_PROGRAM: u64 = 12;

pub fn trials() -> Vec<Trial> {
    let trials = |target| {
        [
            on_target("lanes::random", target, random_kernels),
            on_target("lanes::images", target, images),
            on_target("lanes::casts", target, casts::out_of_range),
            on_target("lanes::early_returns", target, control::returns_before_barriers),
        ]
    };
    let x86 = Target::named("x86-256").unwrap();
    let large = [
        on_target("lanes::many_branches", x86, control::many_branches),
        on_target("lanes::many_barriers", x86, control::many_barriers),
    ];
    Target::all()
        .iter()
        .filter(|target| target.capabilities.driver == Some(Driver::Host))
        .flat_map(trials)
        .chain(large)
        .collect()
}

fn bytes(seed: u64, count: usize) -> Vec<u8> {
    ChaCha8Rng::seed_from_u64(seed).random_iter().take(count).collect()
}

/// Makes each launch with the builtins inlined and without, which vectorises nothing. It gives the number of kernels
/// that have lanes.
fn compare(target: &'static Target, source: &str, launches: &[Launch]) -> Result<usize, Failed> {
    let (device, mut worker) = (Device::open(target)?, Worker::new(4 * DEFAULT_TIME_LIMIT));
    let spir = Source::new("lanes.cl", source).to_spir(&["-w".into()])?.module;
    let [wide, plain] = [Inlining::On, Inlining::Off]
        .map(|inlining| worker.build(&spir, &LibraryChoice::Own, device, inlining));
    let (wide, plain) = (wide?, plain?);
    for launch in launches {
        let name = format!("{} over {:?}", launch.kernel, launch.range);
        let expected = worker.run(&plain, launch.clone())?;
        let actual = worker
            .run(&wide, launch.clone())
            .map_err(|failure| format!("{name}: {failure}\n{source}"))?;
        if let Some(at) = expected[0].iter().zip(&actual[0]).position(|(a, b)| a != b) {
            return Err(format!("{name} differs at byte {at}\n{source}").into());
        }
    }
    let options = Options { isa: device.isa, emit: Emit::Ir, ..Options::new(target) };
    let ir = String::from_utf8(worker.compile(&spir, &LibraryChoice::Own, options)?.code)?;
    let has_lanes = |function: &&str| {
        function.contains("\nlanes")
            || function.lines().next().is_some_and(|head| head.contains(".lanes.start("))
    };
    Ok(ir.split("\ndefine ").filter(has_lanes).count())
}

fn random_kernels(target: &'static Target) -> Result<(), Failed> {
    let (programs, mut vectorised) = (if is_deep() { 40 } else { 2 }, 0);
    // Each target gets kernels of its own.
    let start = 1000 * Target::all().iter().take_while(|other| *other != target).count() as u64;
    for first in (0..programs).map(|program| start + program * KERNELS_IN_A_PROGRAM) {
        let seeds = first..first + KERNELS_IN_A_PROGRAM;
        // The second has rows that do not fill the lanes, and the ids of the last two wrap around.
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
                // A lane that read past this would crash.
                Argument::Buffer { bytes: bytes(seed, 4 * FEW), alignment: 4, read_back: false },
                Argument::Local(4 * size as usize),
                Argument::Value((size as u32 + 1).to_le_bytes().into()),
            ],
        };
        let launches = seeds.clone().flat_map(|seed| ranges.map(|range| launch((seed, range))));
        vectorised += compare(
            target,
            &String::from_iter(seeds.clone().map(random::kernel)),
            &Vec::from_iter(launches),
        )?;
    }
    let all = (programs * KERNELS_IN_A_PROGRAM) as usize;
    assert!(2 * vectorised >= all, "only {vectorised} of {all} kernels were vectorised");
    Ok(())
}

fn images(target: &'static Target) -> Result<(), Failed> {
    let samplers = [
        "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR",
        "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST",
        "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
    ];
    // It reads and writes outside the images too, and some colours are out of range or NaN.
    let kernel = |(index, sampler)| {
        format!(
            "#pragma OPENCL FP_CONTRACT OFF
             kernel void k{index}(write_only image2d_t out, read_only image2d_t in) {{
               const sampler_t sampler = {sampler};
               int2 at = (int2)(get_global_id(0), get_global_id(1)) - 3;
               float4 color = read_imagef(in, sampler, convert_float2(at) * 0.73f);
               write_imagef(out, at, color / read_imagef(in, at + 1) - 0.25f);
             }}\n"
        )
    };
    let image = |order, [width, height]: [u32; 2], read_back| {
        let format = PixelFormat { order, channel_type: ChannelType::UnormInt8 };
        let layout = Layout { width, height, ..Layout::new(Shape::D2, format) };
        Argument::Image { pixels: bytes(width.into(), layout.size()), layout, read_back }
    };
    let launch = |index, order| Launch {
        kernel: format!("k{index}"),
        range: NdRange { dimensions: 2, offset: [0; 3], global: [53, 30, 1], local: None },
        arguments: vec![image(ChannelOrder::Rgba, [41, 23], true), image(order, [29, 17], false)],
    };
    let launches = (0..samplers.len()).flat_map(|index| {
        [ChannelOrder::Rgba, ChannelOrder::Bgra].map(|order| launch(index, order))
    });
    let source = String::from_iter(samplers.into_iter().enumerate().map(kernel));
    let vectorised = compare(target, &source, &Vec::from_iter(launches))?;
    if target.name == "x86-256" {
        assert_eq!(vectorised, samplers.len());
    }
    Ok(())
}
