//! Kernels that read and write images.

use clforge_catalog::Target;
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::Failed;

use super::bytes;
use super::compare::{all_vector, compare};

/// `RGBA` with `UNORM_INT8` is converted in line, and the others by the vector form of a function.
const FORMATS: [(ChannelOrder, ChannelType); 8] = [
    (ChannelOrder::Rgba, ChannelType::UnormInt8),
    (ChannelOrder::Bgra, ChannelType::UnormInt8),
    (ChannelOrder::R, ChannelType::UnormInt8),
    (ChannelOrder::Rg, ChannelType::SnormInt16),
    (ChannelOrder::Rgba, ChannelType::HalfFloat),
    (ChannelOrder::Luminance, ChannelType::UnormInt16),
    (ChannelOrder::Rgb, ChannelType::UnormShort565),
    (ChannelOrder::Srgba, ChannelType::UnormInt8),
];

/// The NDRange. Its rows do not fill a whole number of vectors.
const WIDTH: u64 = 53;
const HEIGHT: u64 = 30;

const SAMPLERS: [&str; 3] = [
    "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR",
    "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST",
    "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR",
];

fn image(
    (order, channel_type): (ChannelOrder, ChannelType),
    [width, height]: [u32; 2],
    read_back: bool,
) -> Argument {
    let format = PixelFormat { order, channel_type };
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

/// Compares the first `count` kernels of `source` on each format, and checks that all ran vector code.
fn compare_formats(
    target: &'static Target,
    source: &str,
    count: usize,
    output: impl Fn((ChannelOrder, ChannelType)) -> Argument,
    input: impl Fn((ChannelOrder, ChannelType)) -> Argument,
) -> Result<(), Failed> {
    let range = NdRange {
        dimensions: 2,
        offset: [0; 3],
        global: [WIDTH, HEIGHT, 1],
        local: Some([WIDTH, 1, 1]),
    };
    let launch = |index, format| {
        Launch::new(format!("k{index}"), range, vec![output(format), input(format)])
    };
    let launches =
        Vec::from_iter((0..count).flat_map(|index| FORMATS.map(|format| launch(index, format))));
    all_vector(&launches, &compare(target, source, &launches)?)
}

pub(super) fn reads(target: &'static Target) -> Result<(), Failed> {
    // Which NaN a sum of two gives is open.
    let store = format!(
        "color -= read_imagef(in, at + 1); out[(at.y + 3) * {WIDTH} + at.x + 3] = isnan(color) ? 7 : color"
    );
    let kernels = (0..SAMPLERS.len()).map(|index| kernel(index, "global float4 *out", &store));
    let output = |_| Argument::Output(16 * (WIDTH * HEIGHT) as usize);
    compare_formats(target, &String::from_iter(kernels), SAMPLERS.len(), output, |format| {
        image(format, [29, 17], false)
    })
}

/// The kernel also writes outside its image, and some of its colours are out of range or NaN.
pub(super) fn writes(target: &'static Target) -> Result<(), Failed> {
    let store = "write_imagef(out, at, color / read_imagef(in, at + 1) - 0.25f)";
    let source = kernel(0, "write_only image2d_t out", store);
    compare_formats(
        target,
        &source,
        1,
        |format| image(format, [41, 23], true),
        |_| image(FORMATS[0], [29, 17], false),
    )
}
