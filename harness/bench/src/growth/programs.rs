//! Generates the programs of the growth benchmark. In each, one quantity has a given size.

use clforge_catalog::Scalar::Float;
use clforge_runtime::{Launch, NdRange};

use crate::data::Data;
use crate::method::ELEMENTS;

/// The number of work-items, unless that is the quantity that grows.
const ITEMS: usize = 1024;

/// A quantity that grows: its name, its usual size, and the generator of a program with a given size.
pub(super) type Quantity = (&'static str, usize, fn(usize) -> Program);

pub(super) const QUANTITIES: [Quantity; 7] = [
    ("elements", 8 * ELEMENTS, |items| Program { items, ..Program::of(calls(0, 1), 0) }),
    ("kernels in a file", 10, |count| Program {
        bodies: (0..count).map(|kernel| calls(kernel, 1)).collect(),
        items: ITEMS,
        inputs: 1,
    }),
    ("builtin calls in a kernel", 20, |count| Program::of(calls(0, count), 0)),
    ("statements in a kernel", 100, |count| Program::of(lines(count, statement), ITEMS + count)),
    ("branches in a kernel", 100, |count| Program::of(lines(count, branch), ITEMS + count + 1)),
    ("returns in a kernel", 100, |count| Program::of(lines(count, early_return), ITEMS + count)),
    ("switch cases in a kernel", 100, |count| {
        let body = format!("switch (i * 7 % {count}) {{\n{}}}\n", lines(count, case));
        Program::of(body, ITEMS + count)
    }),
];

/// A file of kernels, of which the first is launched.
pub(super) struct Program {
    /// The statements of each kernel. They update the float `x`, and may use the work-item's id `i` and the buffer `in`.
    bodies: Vec<String>,
    items: usize,
    /// The number of floats in `in`.
    inputs: usize,
}

impl Program {
    fn of(body: String, inputs: usize) -> Self {
        Self { bodies: vec![body], items: ITEMS, inputs: inputs.max(1) }
    }

    /// The program's text. With a new `salt`, it is in no platform's cache.
    pub(super) fn source(&self, salt: u32) -> String {
        let kernel = |(number, body)| {
            format!(
                "kernel void k{number}(global float *out, global const float *in) {{
                   int i = get_global_id(0);
                   float x = ((uint)i ^ {salt}u) * 0x1p-29f;
                   {body}
                   out[i] = x;
                 }}\n"
            )
        };
        self.bodies.iter().enumerate().map(kernel).collect()
    }

    pub(super) fn launch(&self) -> Launch {
        let data = [Data::Out(Float, self.items), Data::Reals(Float, self.inputs, 0.0, 1.0)];
        Launch::new(
            "k0",
            NdRange::linear(self.items as u64),
            data.map(|data| data.argument(0)).into(),
        )
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|k| line(k) + "\n").collect()
}

fn calls(first: usize, count: usize) -> String {
    lines(count, |k| format!("x = {}(x + {}.5f);", ["sin", "exp", "log", "atan"][k % 4], first + k))
}

fn statement(k: usize) -> String {
    format!("x = x * 0.5{k}f {} in[i + {k}];", ["+", "-"][k % 2])
}

/// A branch that diverges. Its load keeps a compiler from replacing it with a select.
fn branch(k: usize) -> String {
    format!("if (in[i + {k}] > x) x += in[i + {k} + 1]; else x *= 0.5{k}f;")
}

fn early_return(k: usize) -> String {
    format!("x += in[i + {k}]; if (in[i + {k}] > 0.998f) {{ out[i] = x * {k}.5f; return; }}")
}

fn case(k: usize) -> String {
    format!("case {k}: {} break;", statement(k))
}
