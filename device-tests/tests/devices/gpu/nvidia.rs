//! Checks nvptx64's code with NVIDIA's assembler, and its model against NVIDIA's hardware.

use std::path::Path;

use approx::abs_diff_eq;
use clforge_catalog::image::{
    ChannelOrder, ChannelType, Filter, Layout, PixelFormat, Sampler, Shape,
};
use clforge_catalog::{Scalar, Target};
use clforge_compiler::{Inlining, Options, Source};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use clforge_toolchain::Tool;
use libtest_mimic::{Completion, Failed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::codegen::for_each_program;

pub fn assembles() -> Result<Completion, Failed> {
    let ptxas = match Tool::find("ptxas", "CLFORGE_PTXAS", &["ptxas".into()]) {
        Ok(ptxas) => ptxas,
        Err(error) => return Ok(Completion::ignored_with(error.to_string())),
    };
    let file = tempfile::NamedTempFile::new()?;
    for_each_program(Options::new(Target::named("nvptx64")?), |artifact| {
        std::fs::write(&file, &artifact.code)?;
        let options = ["-arch=sm_75", "-O0", "-o", "/dev/null"].map(Path::new);
        Ok(ptxas.run(options.into_iter().chain([file.path()]), b"").map(drop)?)
    })?;
    Ok(Completion::Completed)
}

pub fn filters_alike() -> Result<Completion, Failed> {
    const READS: usize = 1 << 14;
    let target = Target::named("nvptx64")?;
    let devices = match Device::hardware(target) {
        Ok(hardware) => [hardware, Device::modelled(target)?],
        Err(error) => return Ok(Completion::ignored_with(error.to_string())),
    };
    let (mut worker, mut random) = (Worker::new(DEFAULT_TIME_LIMIT), ChaCha8Rng::seed_from_u64(1));
    for (shape, lanes) in
        [(Shape::D1, "x"), (Shape::D2, "xy"), (Shape::D2Array, "xyzw"), (Shape::D3, "xyzw")]
    {
        let text = format!(
            "kernel void k(global float4 *out, global float4 *at, read_only {}_t image, sampler_t sampler) {{
               out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].{lanes}); }}",
            shape.name()
        );
        let spir = Source::new("filter.cl", text).to_spir(&[])?.module;
        let programs =
            devices.map(|device| worker.build(&spir, &LibraryChoice::Own, device, Inlining::On));
        // The model has the hardware's weights, so only the rounding of the sum differs. No pixel is over 2 in magnitude.
        for (channel_type, tolerance) in [
            (ChannelType::Float, 2e-6),
            (ChannelType::HalfFloat, 2e-3),
            (ChannelType::UnormInt8, 2e-5),
            (ChannelType::UnormInt16, 2e-5),
            (ChannelType::SnormInt8, 1e-4),
            (ChannelType::SnormInt16, 1e-4),
        ] {
            let size = |has: bool| if has { 5 } else { 1 };
            let layout = Layout {
                width: 7,
                height: size(shape.dimensions() > 1),
                depth: size(shape.dimensions() > 2),
                layers: size(shape.is_array()),
                ..Layout::new(shape, PixelFormat { order: ChannelOrder::Rgba, channel_type })
            };
            let word = |_| match channel_type.storage() {
                Scalar::Float => random.random_range(-2.0_f32..2.0).to_le_bytes(),
                Scalar::Half => (random.random::<u32>() & 0xbfff_bfff).to_le_bytes(),
                _ => random.random(),
            };
            let pixels: Vec<_> = (0..layout.size() / 4).flat_map(word).collect();
            let at = (0..4 * READS)
                .flat_map(|_| random.random_range(-1.0_f32..8.0).to_le_bytes())
                .collect();
            let sampler = Sampler::all()
                .find(|sampler| sampler.filter == Filter::Linear && !sampler.normalized)
                .ok_or("no sampler")?;
            let arguments = vec![
                Argument::Output(16 * READS),
                Argument::input(at),
                Argument::Image { layout, pixels, read_back: false },
                Argument::Sampler(sampler),
            ];
            let launch = Launch::new("k", NdRange::linear(READS as u64), arguments);
            let mut results = Vec::new();
            for program in &programs {
                let bytes = worker.run(program.as_ref()?, launch.clone())?.swap_remove(0);
                results.push(Vec::from_iter(
                    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)),
                ));
            }
            let apart = results[0]
                .iter()
                .zip(&results[1])
                .find(|(a, b)| !abs_diff_eq!(*a, *b, epsilon = tolerance));
            assert_eq!(apart, None, "{layout}");
        }
    }
    Ok(Completion::Completed)
}
