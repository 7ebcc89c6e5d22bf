//! The kernels and the inputs that `clforge bench --kernels` times.

use clforge_catalog::Scalar::{self, *};
use clforge_runtime::{Launch, NdRange};

use crate::data::Data;
use crate::method::ELEMENTS;
use crate::whole::{SIMULATION, THEMES, Theme, Whole};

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
    /// The theme of a whole kernel, or the group of a one-line kernel.
    pub(crate) theme: &'static str,
    pub(crate) name: &'static str,
    pub(crate) source: String,
    /// The count that the time is divided by: the elements of a one-line kernel, or the work-items of a whole kernel.
    pub(crate) units: usize,
    kernel: &'static str,
    range: NdRange,
    /// The arguments, of which the first is the output.
    data: Vec<Data>,
}

impl Task {
    pub(crate) fn launch(&self) -> Launch {
        let arguments = self.data.iter().zip(0..).map(|(data, seed)| data.argument(seed));
        Launch::new(self.kernel, self.range, arguments.collect())
    }

    /// The element type of the output.
    pub(crate) fn output(&self) -> Scalar {
        self.data[0].scalar()
    }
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
    let random = if input.is_float() {
        Data::Reals(input, units, -300.0, 300.0)
    } else {
        Data::Bits(input, units)
    };
    let data = vec![Data::Out(output, units), random, random, Data::Number(items)];
    let range = NdRange::linear(items as u64);
    Task { group, theme: group, name, source, units, kernel: "timed", range, data }
}

fn of_whole(theme: &Theme, (name, global, local, data): Whole) -> Task {
    let padded = |sizes: &[usize]| [0, 1, 2].map(|d| sizes.get(d).map_or(1, |&size| size as u64));
    Task {
        group: if matches!(data[0], Data::Canvas(..)) { "image" } else { "whole" },
        theme: theme.name,
        name,
        source: theme.source.into(),
        units: global.iter().product(),
        kernel: name,
        range: NdRange {
            dimensions: global.len(),
            offset: [0; 3],
            global: padded(global),
            local: (!local.is_empty()).then(|| padded(local)),
        },
        data: data.into(),
    }
}

/// The Mandelbrot kernel on a square grid. It is compute-bound, and touches little memory.
pub(crate) fn mandelbrot(side: usize) -> Task {
    let data = [Data::Out(Int, side * side), Data::Number(side), Data::Number(256)];
    of_whole(&SIMULATION, ("mandelbrot", &[side; 2], &[], &data))
}

/// Every task. Those of one group are consecutive.
pub(crate) fn all() -> Vec<Task> {
    let lines = [("control", CONTROL), ("data", DATA)]
        .into_iter()
        .flat_map(|(group, lines)| lines.iter().map(move |line| of_line(group, line)));
    let wholes =
        THEMES.iter().flat_map(|theme| theme.launches.iter().map(|&whole| of_whole(theme, whole)));
    lines.chain(wholes).collect()
}
