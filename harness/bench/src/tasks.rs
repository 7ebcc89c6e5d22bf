//! The kernels and the inputs that `clforge bench --kernels` times.

use clforge_catalog::Scalar::{self, *};
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_check::inputs::Inputs;
use clforge_check::values::pack;
use clforge_runtime::{Argument, Launch, NdRange};

use crate::method::ELEMENTS;

const WHOLE: &str = include_str!("whole.cl");

/// A one-line kernel: its name, the element types of its output and its inputs, the number of elements for each
/// work-item, and its statement.
type Line = (&'static str, Scalar, Scalar, usize, &'static str);

/// The kernels that convert, load and store. `OUT`, `X` and `Y` are the work-item's output and input vectors.
#[rustfmt::skip]
const DATA: &[Line] = &[
    ("convert_int_sat_rte(float)", Int, Float, 1, "OUT = convert_int_sat_rte(X)"),
    ("convert_uchar_sat_rte(float)", UChar, Float, 1, "OUT = convert_uchar_sat_rte(X)"),
    ("convert_uchar4_sat(float4)", UChar, Float, 4, "OUT = convert_uchar4_sat(X)"),
    ("convert_short8_sat(int8)", Short, Int, 8, "OUT = convert_short8_sat(X)"),
    ("convert_float4(uchar4)", Float, UChar, 4, "OUT = convert_float4(X)"),
    ("convert_float_rtz(int)", Float, Int, 1, "OUT = convert_float_rtz(X)"),
    ("convert_float8_rtp(double8)", Float, Double, 8, "OUT = convert_float8_rtp(X)"),
    ("convert_long_sat(double)", Long, Double, 1, "OUT = convert_long_sat(X)"),
    ("vload3, vstore3", Float, Float, 3, "vstore3(vload3(i, x) + vload3(i, y), i, out)"),
    ("vload4, vstore4", Float, Float, 4, "vstore4(vload4(i, x) + vload4(i, y), i, out)"),
    ("vload16, vstore16", UChar, UChar, 16, "vstore16(vload16(i, x) + vload16(i, y), i, out)"),
    ("vload_half", Float, Half, 1, "OUT = vload_half(i, x)"),
    ("vload_half8", Float, Half, 8, "OUT = vload_half8(i, x)"),
    ("vstore_half", Half, Float, 1, "vstore_half(X, i, out)"),
    ("vstore_half4_rtz", Half, Float, 4, "vstore_half4_rtz(X, i, out)"),
    ("vstore_half8", Half, Float, 8, "vstore_half8(X, i, out)"),
    ("add_sat(uchar)", UChar, UChar, 1, "OUT = add_sat(X, Y)"),
    ("add_sat(char16)", Char, Char, 16, "OUT = add_sat(X, Y)"),
    ("sub_sat(short8)", Short, Short, 8, "OUT = sub_sat(X, Y)"),
    ("add_sat(int)", Int, Int, 1, "OUT = add_sat(X, Y)"),
    ("mad_sat(short)", Short, Short, 1, "OUT = mad_sat(X, Y, X)"),
];

#[rustfmt::skip]
const CONTROL: &[Line] = &[
    ("copy", Float, Float, 1, "OUT = X"),
    ("copy of doubles", Double, Double, 1, "OUT = X"),
    ("sin", Float, Float, 1, "OUT = sin(X)"),
    ("sin within bounds", Float, Float, 1, "if ((int)i < n) out[(int)i] = sin(x[(int)i])"),
    ("sin under a condition", Float, Float, 1, "OUT = X > 0 ? sin(Y) : X"),
    ("sin in a loop of 4", Float, Float, 1, "float v = X; for (int k = 0; k < n >> 17; k++) v = sin(v + Y); OUT = v"),
];

pub(crate) struct Task {
    pub(crate) group: &'static str,
    pub(crate) name: &'static str,
    pub(crate) source: String,
    /// The launch, whose first argument is the output.
    pub(crate) launch: Launch,
    /// The element type of the output.
    pub(crate) output: Scalar,
    /// The count that the time is divided by: the elements of a one-line kernel, or the work-items of a whole kernel.
    pub(crate) units: usize,
}

/// A random buffer. Floating-point values are uniform between `low` and `high`, and integers have random bits.
fn buffer(seed: u64, scalar: Scalar, count: usize, (low, high): (f64, f64)) -> Vec<u8> {
    let mut inputs = Inputs::new(seed, "bench", 0, scalar);
    let next = |_| if scalar.is_float() { inputs.uniform(low, high) } else { inputs.bits() };
    pack(scalar.into(), &Vec::from_iter((0..count).map(next)))
}

fn int(value: usize) -> Argument {
    Argument::Value((value as i32).to_le_bytes().into())
}

fn of_line(group: &'static str, &(name, output, input, lanes, statement): &Line) -> Task {
    let suffix = if lanes == 1 { String::new() } else { lanes.to_string() };
    let (to, from) = (output.name(), input.name());
    let source = format!(
        "#define OUT ((global {to}{suffix} *)out)[i]
         #define X ((global const {from}{suffix} *)x)[i]
         #define Y ((global const {from}{suffix} *)y)[i]
         kernel void timed(global {to} *out, global const {from} *x, global const {from} *y, int n) {{
           size_t i = get_global_id(0);
           {statement};
         }}"
    );
    let items = ELEMENTS / lanes.next_power_of_two();
    let units = items * lanes;
    let [x, y] = [0, 1].map(|seed| Argument::input(buffer(seed, input, units, (-300.0, 300.0))));
    let arguments = vec![Argument::Output(units * output.size()), x, y, int(items)];
    let launch = Launch { kernel: "timed".into(), range: NdRange::linear(items as u64), arguments };
    Task { group, name, source, launch, output, units }
}

fn whole(
    name: &'static str,
    output: Scalar,
    [width, height]: [usize; 2],
    local: Option<[u64; 3]>,
    arguments: Vec<Argument>,
) -> Task {
    let range = NdRange {
        dimensions: 1 + usize::from(height > 1),
        offset: [0; 3],
        global: [width as u64, height as u64, 1],
        local,
    };
    let group = if matches!(arguments[0], Argument::Image { .. }) { "image" } else { "whole" };
    let launch = Launch { kernel: name.into(), range, arguments };
    Task { group, name, source: WHOLE.into(), launch, output, units: width * height }
}

fn image(side: usize, read_back: bool) -> Argument {
    let format = PixelFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt8 };
    let layout =
        Layout { width: side as u32, height: side as u32, ..Layout::new(Shape::D2, format) };
    Argument::Image {
        pixels: buffer(read_back.into(), UChar, layout.size(), (0.0, 0.0)),
        layout,
        read_back,
    }
}

/// The Mandelbrot kernel on a square grid. It is compute-bound, and touches little memory.
pub(crate) fn mandelbrot(side: usize) -> Task {
    whole(
        "mandelbrot",
        Int,
        [side; 2],
        None,
        vec![Argument::Output(4 * side * side), int(side), int(256)],
    )
}

pub(crate) fn all() -> Vec<Task> {
    const OPTIONS: usize = 1 << 18;
    const BODIES: usize = 2048;
    const SIDE: usize = 256;
    const GROUP: usize = 256;
    let floats = |seed, count, range| Argument::input(buffer(seed, Float, count, range));
    let output = |count: usize| Argument::Output(4 * count);
    let options = [(5.0, 30.0), (1.0, 100.0), (0.25, 10.0)]
        .into_iter()
        .zip(0..)
        .map(|(range, seed)| floats(seed, OPTIONS, range));
    let [a, b] = [0, 1].map(|seed| floats(seed, SIDE * SIDE, (-1.0, 1.0)));
    let wholes = [
        whole("resize", UChar, [768; 2], None, vec![image(768, true), image(1024, false)]),
        whole("blur", UChar, [512; 2], None, vec![image(512, true), image(512, false)]),
        whole(
            "black_scholes",
            Float,
            [OPTIONS, 1],
            None,
            [output(OPTIONS)].into_iter().chain(options).chain([int(OPTIONS)]).collect(),
        ),
        whole(
            "n_body",
            Float,
            [BODIES, 1],
            None,
            vec![output(4 * BODIES), floats(0, 4 * BODIES, (0.0, 10.0)), int(BODIES)],
        ),
        mandelbrot(512),
        whole(
            "matrix_product",
            Float,
            [SIDE; 2],
            Some([16, 16, 1]),
            vec![output(SIDE * SIDE), a, b, int(SIDE)],
        ),
        whole(
            "reduction",
            Float,
            [ELEMENTS, 1],
            Some([GROUP as u64, 1, 1]),
            vec![
                output(ELEMENTS / GROUP),
                floats(0, ELEMENTS, (0.0, 1.0)),
                Argument::Local(4 * GROUP),
            ],
        ),
    ];
    let lines = [("control", CONTROL), ("data", DATA)]
        .into_iter()
        .flat_map(|(group, lines)| lines.iter().map(move |line| of_line(group, line)));
    lines.chain(wholes).collect()
}
