//! Writes kernels of random expressions, each of which has one right result.

use clforge_runtime::{Argument, Launch, NdRange};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const ITEMS: usize = 256;
/// The expressions of a kernel.
const EXPRESSIONS: usize = 24;
/// The bytes of the largest type, which is a vector of four `long`s.
pub const SLOT: usize = 32;
const MODES: [&str; 6] = ["", "", "", "_rtz", "_rtp", "_rtn"];

/// An integer type of OpenCL C.
#[derive(Clone, Copy, PartialEq)]
struct Integer {
    bits: u32,
    is_signed: bool,
    lanes: u32,
}

/// The name of a scalar type, or of its vector.
fn vector(scalar: &str, lanes: u32) -> String {
    if lanes == 1 { scalar.into() } else { format!("{scalar}{lanes}") }
}

impl Integer {
    fn name(self) -> String {
        let size = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        vector(&format!("{}{size}", if self.is_signed { "" } else { "u" }), self.lanes)
    }

    /// The real type of the same size.
    fn real_name(self) -> String {
        vector(["half", "float", "double"][self.bits.ilog2() as usize - 4], self.lanes)
    }

    /// Replaces NaN in a real number of the same size, as its sign and payload may differ between targets.
    fn without_nan(self, x: &str) -> String {
        format!("fmax({x}, ({})(-INFINITY))", self.real_name())
    }

    fn constant(self, number: u64) -> String {
        format!("({})(({}){number}UL)", self.name(), Self { lanes: 1, ..self }.name())
    }

    /// Applies an operator to unsigned operands that are not promoted to `int`, so that it cannot overflow.
    fn wrapping(self, a: &str, operator: &str, b: &str) -> String {
        let unsigned = Self { is_signed: false, ..self }.name();
        let promotion = if self.lanes == 1 && self.bits < 32 { "(uint)" } else { "" };
        let [a, b] = [a, b].map(|x| format!("{promotion}as_{unsigned}({x})"));
        format!("as_{}(({unsigned})({a} {operator} {b}))", self.name())
    }
}

struct Generator {
    random: ChaCha8Rng,
    /// The short expressions so far in a statement, with their types. An optimiser treats a value otherwise if it has two uses.
    earlier: Vec<(Integer, String)>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn integer(&mut self, lanes: u32) -> Integer {
        Integer { bits: self.pick(&[8, 16, 32, 64]), is_signed: self.random.random(), lanes }
    }

    /// A load, or the conversion of a real number that is within the range of its first type.
    fn leaf(&mut self, ty: Integer) -> String {
        let (name, index) = (ty.name(), self.random.random_range(0..4));
        if self.random.random_bool(0.8) {
            return format!("((global const {name} *)in)[4 * i + {index}]");
        }
        let first = Integer { bits: self.pick(&[32, 64]), ..self.integer(ty.lanes) };
        let (real, buffer) = self.pick(&[("float", "floats"), ("double", "doubles")]);
        let x = format!("((global const {} *){buffer})[i]", vector(real, ty.lanes));
        let x = if first.is_signed { x } else { format!("fabs({x})") };
        let mode = self.pick(&["", "", "_rte", "_rtp", "_rtn", "_sat"]);
        let exponent = first.bits - u32::from(first.is_signed) - 1;
        format!("convert_{name}(convert_{}{mode}({x} * 0x1.8p{exponent}f))", first.name())
    }

    /// An operand, which may be a constant.
    fn operand(&mut self, ty: Integer, depth: i32) -> String {
        if self.random.random_bool(0.6) {
            return self.expression(ty, depth);
        }
        let (any, top) = (self.random.random::<u64>(), 1 << (ty.bits - 1));
        let masks = [u64::MAX, 0xff00_ff00_ff00_ff00, 0x0f0f_0f0f_0f0f_0f0f, 255, top - 1];
        ty.constant(self.pick(&[&masks[..], &[0, 1, 2, 256, top, any, 1 << (any % 64)]].concat()))
    }

    /// An expression whose bits are those of another type of the same size, with its lanes shuffled.
    fn reinterpreted(&mut self, ty: Integer, depth: i32) -> String {
        let size = ty.bits * ty.lanes;
        let widths = [1, 2, 4].into_iter().filter(|lanes| (8..=64).contains(&(size / lanes)));
        let lanes = self.pick(&Vec::from_iter(widths));
        let other = Integer { bits: size / lanes, ..self.integer(lanes) };
        let mut order = Vec::from_iter((0..lanes).map(|lane| lane.to_string()));
        order.shuffle(&mut self.random);
        let swizzle = if lanes == 1 { String::new() } else { format!(".s{}", order.concat()) };
        format!("as_{}(({}){swizzle})", ty.name(), self.expression(other, depth))
    }

    fn expression(&mut self, ty: Integer, depth: i32) -> String {
        let alike = Vec::from_iter(self.earlier.iter().filter(|(other, _)| *other == ty));
        if let Some((_, text)) = alike.choose(&mut self.random)
            && self.random.random_bool(0.25)
        {
            return text.clone();
        }
        let text = self.operation(ty, depth);
        if depth > 0 && text.len() < 600 {
            self.earlier.push((ty, text.clone()));
        }
        text
    }

    fn operation(&mut self, ty: Integer, depth: i32) -> String {
        if depth <= 0 {
            return self.leaf(ty);
        }
        let (name, depth) = (ty.name(), depth - self.random.random_range(1..=2));
        let (a, b) = (self.expression(ty, depth), self.operand(ty, depth));
        let other = self.integer(ty.lanes);
        let any = self.random.random_range(0..ty.bits);
        let count = ty.constant((self.pick(&[1, 4, 8, 8, 16, 24, 31, 32, any]) % ty.bits).into());
        let masked = format!("({name})({b} & {})", ty.constant((ty.bits - 1).into()));
        match self.random.random_range(0..19) {
            0 => ty.wrapping(&a, self.pick(&["+", "-", "*"]), &b),
            1 => format!("({name})({a} {} {b})", self.pick(&["&", "|", "^"])),
            2 => ty.wrapping(&a, "<<", self.pick(&[&count, &count, &masked])),
            3 => format!("({name})({a} >> {})", self.pick(&[&count, &count, &masked])),
            4 => format!("rotate({a}, {count})"),
            5 => {
                let divisor = format!("({name})({b} | {})", ty.constant(1));
                let operator = self.pick(&["/", "%"]);
                if self.random.random() {
                    return ty.wrapping(&a, operator, &divisor);
                }
                // The dividend is odd too, so it is not the least number, whose quotient by -1 overflows.
                format!("({name})(({name})({a} | {}) {operator} {divisor})", ty.constant(1))
            }
            6 => {
                let mode = self.pick(&["", "", "_sat"]);
                format!("convert_{name}{mode}({})", self.expression(other, depth))
            }
            7 | 8 => self.reinterpreted(ty, depth),
            9 => {
                let builtin = self.pick(&["abs", "clz", "ctz", "popcount", "bit_reverse"]);
                format!("as_{name}({builtin}({a}))")
            }
            10 => {
                let all = ["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"];
                format!("{}({a}, {b})", self.pick(&all))
            }
            11 => {
                let (yes, no) = (self.expression(ty, depth), self.operand(ty, depth));
                format!("({name})({a} {} {b} ? {yes} : {no})", self.pick(&["<", ">", "==", "<="]))
            }
            12 => format!("bitselect({a}, {}, {b})", self.expression(ty, depth)),
            13 => {
                let bit = ty.constant(1 << self.pick(&[0, 0, any]));
                let no = self.expression(ty, depth);
                format!("({name})(({a} & {bit}) != {} ? {b} : {no})", ty.constant(0))
            }
            14 => {
                let truth = format!("convert_{name}({a} {} {b})", self.pick(&["<", ">=", "!="]));
                ty.wrapping(&self.expression(ty, depth), self.pick(&["+", "-", "^"]), &truth)
            }
            _ => self.of_reals(ty, depth),
        }
    }

    /// An integer that shows something of real numbers, but never the bits of a NaN.
    fn of_reals(&mut self, ty: Integer, depth: i32) -> String {
        let real = Integer { bits: self.pick(&[16, 32, 32, 64]), ..ty };
        let (name, a) = (ty.name(), self.real(real, depth + 1));
        match self.random.random_range(0..6) {
            0 | 1 => format!("convert_{name}_sat{}({a})", self.pick(&MODES)),
            2 => format!("convert_{name}({})", self.real_test(real, &a, depth)),
            _ => format!("convert_{name}(as_{}({}))", real.name(), real.without_nan(&a)),
        }
    }

    fn real_test(&mut self, ty: Integer, a: &str, depth: i32) -> String {
        let b = self.real(ty, depth);
        match self.random.random_range(0..5) {
            0 => format!("{}({a})", self.pick(&["isnan", "isinf", "isfinite", "isnormal"])),
            1 => format!("{}({a}, {b})", self.pick(&["islessgreater", "isordered", "isunordered"])),
            _ => format!("({a} {} {b})", self.pick(&["<", ">", "<=", ">=", "==", "!="])),
        }
    }

    /// A real number with the size and the lanes of an integer type. Each operation is exact or correctly rounded.
    fn real(&mut self, ty: Integer, depth: i32) -> String {
        let (name, mode) = (ty.real_name(), self.pick(&MODES));
        let other = self.integer(ty.lanes);
        if depth <= 0 {
            let (stored, buffer) = self.pick(&[("float", "floats"), ("double", "doubles")]);
            let constants =
                ["0.0f", "-0.0f", "1", "-1", "0.5f", "2", "3", "2048", "INFINITY", "NAN"];
            return match self.random.random_range(0..4) {
                0 => format!("({name})({})", self.pick(&constants)),
                1 => format!("convert_{name}{mode}({})", self.leaf(other)),
                _ => {
                    let stored = vector(stored, ty.lanes);
                    format!("convert_{name}{mode}(((global const {stored} *){buffer})[i])")
                }
            };
        }
        let depth = depth - self.random.random_range(1..=2);
        let a = self.real(ty, depth);
        let b = if self.random.random_bool(0.1) { a.clone() } else { self.real(ty, depth) };
        match self.random.random_range(0..12) {
            0..3 => format!("({name})({a} {} {b})", self.pick(&["+", "-", "*", "/"])),
            3 => {
                format!(
                    "{}({a})",
                    self.pick(&["fabs", "floor", "ceil", "trunc", "rint", "round", "sqrt"])
                )
            }
            4 => format!("({name})(-{a})"),
            5 => {
                format!("{}({a}, {})", self.pick(&["fmin", "fmax", "copysign"]), ty.without_nan(&b))
            }
            6 => {
                let yes = if self.random.random() { a.clone() } else { self.real(ty, depth) };
                format!("({name})({} ? {yes} : {b})", self.real_test(ty, &a, depth))
            }
            7 => {
                let source = Integer { bits: self.pick(&[16, 32, 64]), ..ty };
                format!("convert_{name}{mode}({})", self.real(source, depth))
            }
            8 => format!("convert_{name}({})", self.real_test(ty, &a, depth)),
            9 => format!("fma({a}, {b}, {})", self.real(ty, depth)),
            _ => format!("convert_{name}{mode}({})", self.expression(other, depth)),
        }
    }

    /// A statement that stores an expression in the work-item's slot of this row.
    fn statement(&mut self, row: usize) -> String {
        self.earlier.clear();
        let lanes = self.pick(&[1, 1, 1, 2, 4]);
        let (ty, depth) = (self.integer(lanes), self.random.random_range(0..=4));
        let expression = self.expression(ty, depth);
        format!("*(global {} *)&out[{row} * {ITEMS} + i] = {expression};\n", ty.name())
    }

    fn launch(&mut self) -> Launch {
        let reals: Vec<f64> = (0..4 * ITEMS).map(|_| self.random.random_range(-1.0..1.0)).collect();
        let floats = Vec::from_iter(reals.iter().map(|&x| x as f32));
        let arguments = [
            vec![0; EXPRESSIONS * ITEMS * SLOT],
            (&mut self.random).random_iter().take(4 * ITEMS * SLOT).collect(),
            bytemuck::cast_slice(&floats).into(),
            bytemuck::cast_slice(&reals).into(),
        ];
        let arguments = arguments.into_iter().enumerate().map(|(index, bytes)| Argument::Buffer {
            bytes,
            alignment: SLOT,
            read_back: index == 0,
        });
        Launch::new("k", NdRange::linear(ITEMS as u64), arguments.collect())
    }
}

/// The kernel of a seed, and a launch of it.
pub fn kernel(seed: u64) -> (String, Launch) {
    let mut generator = Generator { random: ChaCha8Rng::seed_from_u64(seed), earlier: Vec::new() };
    let statements = String::from_iter((0..EXPRESSIONS).map(|row| generator.statement(row)));
    let text = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n\
         kernel void k(global long4 *out, global const long *in, global const float *floats, \
         global const double *doubles) {{\nsize_t i = get_global_id(0);\n{statements}}}"
    );
    (text, generator.launch())
}
