//! Seeded expressions of integers give the same bits on every target.
//!
//! A check tries one builtin at a time, on values from memory. A code generator or a driver can be right on all of those,
//! and wrong where it combines an operation with its neighbours, such as a conversion with a truncation.

use clforge_catalog::Target;
use clforge_compiler::{Inlining, Options, Source, SpirModule};
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use clforge_runtime::{Argument, Launch, NdRange};
use libtest_mimic::{Completion, Failed, Trial};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{has_turn, is_deep, on_target, seeds};

const ITEMS: usize = 256;
/// The expressions of a kernel.
const EXPRESSIONS: usize = 24;
/// The bytes of the largest type, which is a vector of four `long`s.
const SLOT: usize = 32;

pub fn trials() -> Vec<Trial> {
    let targets = Target::all().iter().filter(|target| has_turn(target, "expressions"));
    let validated = [("spirv64", "spv1.4"), ("vulkan", "vulkan1.2")].map(|(name, environment)| {
        Trial::ignorable_test(format!("expressions::validate::{name}"), move || {
            validate(Target::named(name)?, environment)
        })
    });
    targets.map(|target| on_target("expressions", target, agree)).chain(validated).collect()
}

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
        match self.random.random_range(0..16) {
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
            _ => {
                let real = vector(self.pick(&["float", "double"]), ty.lanes);
                let (mode, operator) = (self.pick(&["", "_rtz"]), self.pick(&["+", "-", "*", "/"]));
                let b = self.expression(other, depth);
                format!(
                    "convert_{name}_sat(convert_{real}{mode}({a}) {operator} convert_{real}({b}))"
                )
            }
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
fn kernel(seed: u64) -> (String, Launch) {
    let mut generator = Generator { random: ChaCha8Rng::seed_from_u64(seed), earlier: Vec::new() };
    let statements = String::from_iter((0..EXPRESSIONS).map(|row| generator.statement(row)));
    let text = format!(
        "kernel void k(global long4 *out, global const long *in, global const float *floats, \
         global const double *doubles) {{\nsize_t i = get_global_id(0);\n{statements}}}"
    );
    (text, generator.launch())
}

fn to_spir(text: &str) -> Result<SpirModule, Failed> {
    Ok(Source::new("expressions.cl", text).to_spir(&["-w".into(), "-cl-std=CL3.0".into()])?.module)
}

/// Compares a target with this CPU, where the builtins are calls and so combine with nothing.
fn compare(target: &'static Target, worker: &mut Worker, seed: u64) -> Result<(), Failed> {
    let (text, launch) = kernel(seed);
    let spir = to_spir(&text)?;
    let mut run = |device, inlining| -> Result<Vec<u8>, Failed> {
        let program = worker.build(&spir, &LibraryChoice::Own, device, inlining)?;
        Ok(worker.run(&program, launch.clone())?.swap_remove(0))
    };
    let with_text = |cause: Failed| format!("{}\n{text}", cause.message().unwrap_or_default());
    let actual = run(Device::open(target)?, Inlining::On).map_err(with_text)?;
    let expected = run(Device::host()?, Inlining::Off).map_err(with_text)?;
    let rows = actual.chunks(ITEMS * SLOT).zip(expected.chunks(ITEMS * SLOT));
    let wrong = rows.enumerate().filter_map(|(row, (actual, expected))| {
        let pairs = actual.chunks(SLOT).zip(expected.chunks(SLOT));
        let (item, (a, b)) = pairs.enumerate().find(|(_, (a, b))| a != b)?;
        Some(format!("row {row} of work-item {item} is {a:02x?}, and must be {b:02x?}\n"))
    });
    match String::from_iter(wrong) {
        none if none.is_empty() => Ok(()),
        wrong => Err((wrong + &text).into()),
    }
}

/// Tries every seed, and fails with those that fail.
fn each_seed(
    target: &'static Target,
    mut test: impl FnMut(u64) -> Result<(), Failed>,
) -> Result<(), Failed> {
    let failures = seeds(target, if is_deep() { 40 } else { 1 })?.filter_map(|seed| {
        Some(format!("seed {seed}: {}\n", test(seed).err()?.message().unwrap_or_default()))
    });
    match String::from_iter(failures) {
        none if none.is_empty() => Ok(()),
        failures => Err(failures.into()),
    }
}

fn agree(target: &'static Target) -> Result<(), Failed> {
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    each_seed(target, |seed| compare(target, &mut worker, seed))
}

/// The SPIR-V is valid. One driver may run an invalid module that another refuses.
fn validate(target: &'static Target, environment: &str) -> Result<Completion, Failed> {
    let validator = match crate::spirv::validator() {
        Ok(validator) => validator,
        Err(skip) => return Ok(skip),
    };
    let mut worker = Worker::new(DEFAULT_TIME_LIMIT);
    let mut is_valid = |text: &str| -> Result<(), Failed> {
        let code = worker.compile(&to_spir(text)?, &LibraryChoice::Own, Options::new(target))?.code;
        let verdict = validator.run(["--target-env", environment, "-"], &code);
        verdict.map(drop).map_err(|cause| format!("{cause}\n{text}").into())
    };
    is_valid(include_str!("../../cases/extensions_of_truncations.cl"))?;
    each_seed(target, |seed| is_valid(&kernel(seed).0))?;
    Ok(Completion::Completed)
}
