//! Kernels that read and write images. Only a launch whose images are all `RGBA` with `UNORM_INT8` runs vector code.

use clforge_catalog::Target;
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed};

use super::bytes;
use super::compare::{all_vector, compare};

/// The families of CPUs, by their baseline targets, on which a kernel that writes an image stays scalar.
const WITH_SCALAR_WRITES: [&str; 1] = ["aarch64"];

/// The NDRange. Its rows do not fill a whole number of vectors.
const WIDTH: u64 = 53;
const HEIGHT: u64 = 30;

const SAMPLERS: [&str; 3] = [
    "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR",
    "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST",
    "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
];

fn image(order: ChannelOrder, [width, height]: [u32; 2], read_back: bool) -> Argument {
    let format = PixelFormat { order, channel_type: ChannelType::UnormInt8 };
    let layout = Layout { width, height, ..Layout::new(Shape::D2, format) };
    Argument::Image { pixels: bytes(width.into(), layout.size()), layout, read_back }
}

/// A kernel that computes `color` from reads inside and outside the image `in`, and then runs `store`.
fn kernel(index: usize, parameter: &str, store: &str) -> String {
    format!(
        "#pragma OPENCL FP_CONTRACT OFF
         kernel void k{index}({parameter}, read_only image2d_t in) {{
           const sampler_t sampler = {};
           int2 at = (int2)(get_global_id(0), get_global_id(1)) - 3;
           float4 color = read_imagef(in, sampler, convert_float2(at) * 0.73f);
           {store};
         }}\n",
        SAMPLERS[index]
    )
}

/// Compares the first `count` kernels of `source` on two formats. Returns the launches whose format can be vectorised,
/// and whether each ran vector code.
fn compare_formats(
    target: &'static Target,
    source: &str,
    count: usize,
    output: &Argument,
) -> Result<(Vec<Launch>, Vec<bool>), Failed> {
    let launch = |index, order| Launch {
        kernel: format!("k{index}"),
        range: NdRange {
            dimensions: 2,
            offset: [0; 3],
            global: [WIDTH, HEIGHT, 1],
            local: Some([WIDTH, 1, 1]),
        },
        arguments: vec![output.clone(), image(order, [29, 17], false)],
    };
    let orders = [ChannelOrder::Rgba, ChannelOrder::Bgra].into_iter();
    let mut launches =
        Vec::from_iter(orders.flat_map(|order| (0..count).map(move |index| launch(index, order))));
    let mut are_vector = compare(target, source, &launches)?;
    assert!(!are_vector.split_off(count).contains(&true), "vector code ran on a BGRA image");
    launches.truncate(count);
    Ok((launches, are_vector))
}

pub(super) fn reads(target: &'static Target) -> Result<(), Failed> {
    let store = format!("out[(at.y + 3) * {WIDTH} + at.x + 3] = color - read_imagef(in, at + 1)");
    let kernels = (0..SAMPLERS.len()).map(|index| kernel(index, "global float4 *out", &store));
    let output = Argument::Output(16 * (WIDTH * HEIGHT) as usize);
    let (launches, are_vector) =
        compare_formats(target, &String::from_iter(kernels), SAMPLERS.len(), &output)?;
    all_vector(&launches, &are_vector)
}

/// The kernel also writes outside its image, and some of its colours are out of range or NaN.
pub(super) fn writes(target: &'static Target) -> Result<Completion, Failed> {
    let store = "write_imagef(out, at, color / read_imagef(in, at + 1) - 0.25f)";
    let source = kernel(0, "write_only image2d_t out", store);
    let output = image(ChannelOrder::Rgba, [41, 23], true);
    let (launches, are_vector) = compare_formats(target, &source, 1, &output)?;
    if WITH_SCALAR_WRITES.contains(&target.baseline().name) {
        assert_eq!(are_vector, [false], "take {target} out of WITH_SCALAR_WRITES");
        let reason = format!("{target} has no vector code for image writes to compare");
        return Ok(Completion::ignored_with(reason));
    }
    all_vector(&launches, &are_vector).map(|()| Completion::Completed)
}
