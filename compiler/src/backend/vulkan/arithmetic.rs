//! Replaces the scalar operations that Vulkan lacks, whose results it leaves open, or that a driver gets wrong.
//!
//! ```llvm
//! %q = fdiv float %a, %b   ; becomes a call of the library's correctly rounded division
//! %q = call float @__clforge_rounded_quotient_float(float %a, float %b)
//! ```

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntSLT, LLVMIntULT};
use clforge_ir::RealPredicate::{LLVMRealOEQ, LLVMRealORD, LLVMRealUNO};
use clforge_ir::{Builder, Module, Opcode, Value};

use super::long_integers;
use crate::Error;
use crate::backend::spirv::legalize::{each_instruction, inexpressible};
use crate::pipeline::Pass;

/// How the names of the library's correctly rounded operations start.
pub(super) const HELPER_PREFIX: &str = "__clforge_rounded_";

pub(super) const PASS: Pass = Pass::new("exact-arithmetic", |c| make_exact(&c.module));

fn make_exact(module: &Module) -> Result<(), Error> {
    each_instruction(module, |build, instruction| {
        let mut operands = instruction.operands();
        let callee = instruction.callee().inspect(|_| operands.truncate(operands.len() - 1));
        let intrinsic =
            callee.as_deref().and_then(|name| name.strip_prefix("llvm.")?.rsplit_once('.'));
        let rounded = |name: &str| {
            let ty = if instruction.ty().bits() == Some(32) { "float" } else { "double" };
            let arguments = with_hidden_zeros(build, &operands);
            build.call(&format!("{HELPER_PREFIX}{name}_{ty}"), instruction.ty(), &arguments)
        };
        Ok(match (instruction.opcode(), intrinsic.map_or("", |(name, _)| name), &operands[..]) {
            (Some(LLVMFRem), ..) | (_, "round", _) => return Err(inexpressible(instruction)),
            (Some(LLVMFDiv), ..) if !instruction.allows_reciprocal() => Some(rounded("quotient")),
            (_, "sqrt", _) if !instruction.allows_reciprocal() => Some(rounded("root")),
            (_, "fma", _) => Some(rounded("fma")),
            (_, "fmuladd", &[a, b, c]) => {
                Some(build.binary(LLVMFAdd, build.binary(LLVMFMul, a, b), c))
            }
            // Vulkan's remainder is undefined for negative numbers.
            (Some(LLVMSRem), _, &[a, b]) => Some(build.binary(
                LLVMSub,
                a,
                build.binary(LLVMMul, build.binary(LLVMSDiv, a, b), b),
            )),
            (Some(LLVMFPToUI), _, &[x])
                if (x.ty().bits(), instruction.ty().bits()) == (Some(32), Some(64)) =>
            {
                Some(long_integers::from_float(build, x))
            }
            (Some(opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul)), _, &[a, b]) => {
                with_zero(build, opcode, a, b)
            }
            (Some(LLVMTrunc), _, &[x]) if instruction.ty().bits() == Some(1) => {
                Some(long_integers::low_bit(build, x))
            }
            (Some(LLVMSelect), _, &[condition, a, b]) => one_or_zero(build, condition, a, b),
            (Some(LLVMShl), ..) => long_integers::shift_left(build, instruction),
            (Some(LLVMICmp), ..) => long_integers::compare(build, instruction),
            (Some(LLVMFCmp), _, &[a, b]) => classify(build, instruction, a, b),
            (_, "copysign", &[a, b]) => copysign(build, a, b),
            (_, name @ ("ctpop" | "ctlz" | "cttz"), &[x, ..]) => count(build, name, x),
            (_, name, &[a, b]) => {
                name.strip_suffix(".sat").and_then(|name| saturate(build, name, a, b))
            }
            _ => None,
        })
    })
}

fn is_zero(x: Value) -> bool {
    x == x.ty().real(0.0) || x == x.ty().real(-0.0)
}

/// Hides the constant zeros among a call's arguments. Mesa would inline the call, and fold the operations with them.
fn with_hidden_zeros<'c>(build: &Builder<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
    let unknown = arguments.iter().find(|x| !x.is_constant());
    let hide = |&x: &Value<'c>| {
        let (Some(&unknown), Some(bits), true) = (unknown, x.ty().bits(), is_zero(x)) else {
            return x;
        };
        let raw = |x: Value<'c>| build.cast(LLVMBitCast, x, x.ty().with_bits(bits));
        let zero = long_integers::hidden_zero(build, build.resize(raw(unknown), 32, false));
        let hidden = build.binary(LLVMXor, build.resize(zero, bits, false), raw(x));
        build.cast(LLVMBitCast, hidden, x.ty())
    };
    arguments.iter().map(hide).collect()
}

/// Computes an operation with zero, or x - x, on the bits. Whatever the shader asks for, Mesa takes x + 0 for x, and
/// both 0 x and x - x for 0.
fn with_zero<'c>(
    build: &Builder<'c>,
    opcode: Opcode,
    a: Value<'c>,
    b: Value<'c>,
) -> Option<Value<'c>> {
    let (ty, bits) = (a.ty(), a.ty().bits()?);
    let (word, sign) = (ty.with_bits(bits), 1 << (bits - 1));
    let raw = |x| build.cast(LLVMBitCast, x, word);
    let unless_special = |x, zero| {
        let size = build.binary(LLVMAnd, raw(x), word.constant(sign - 1));
        let is_finite = build.compare(LLVMIntULT, size, raw(ty.real(f64::INFINITY)));
        build.select(is_finite, zero, raw(ty.real(f64::NAN)))
    };
    let plus_zero =
        |x| build.select(build.compare(LLVMIntEQ, x, word.constant(sign)), word.zero(), x);
    let result = match opcode {
        LLVMFAdd if b == ty.zero() => plus_zero(raw(a)),
        LLVMFSub if a == ty.zero() => plus_zero(build.binary(LLVMXor, raw(b), word.constant(sign))),
        LLVMFSub if a == b => unless_special(a, word.zero()),
        LLVMFMul if is_zero(b) => {
            let signs = build.binary(LLVMXor, raw(a), raw(b));
            unless_special(a, build.binary(LLVMAnd, signs, word.constant(sign)))
        }
        _ => return None,
    };
    Some(build.cast(LLVMBitCast, result, ty))
}

/// Chooses with a mask between the bits of a one and a zero whose signs differ. Mesa would give the zero the sign of the
/// one, even if the two are integers.
fn one_or_zero<'c>(
    build: &Builder<'c>,
    condition: Value<'c>,
    a: Value<'c>,
    b: Value<'c>,
) -> Option<Value<'c>> {
    let (bits, patterns) = (a.ty().bits()?, [a.constant_bits()?, b.constant_bits()?]);
    let one = match bits {
        16 => 0x3c00,
        32 => 1_f32.to_bits().into(),
        64 => 1_f64.to_bits(),
        _ => return None,
    };
    let (sign, difference) = (1 << (bits - 1), patterns[0] ^ patterns[1]);
    if difference != sign | one || patterns.iter().all(|pattern| pattern & !sign != 0) {
        return None;
    }
    let change =
        build.binary(LLVMAnd, build.resize(condition, bits, true), build.integer(bits, difference));
    Some(build.cast(
        LLVMBitCast,
        build.binary(LLVMXor, change, build.integer(bits, patterns[1])),
        a.ty(),
    ))
}

/// Rewrites a test for NaN or infinity. `OpOrdered` and `OpUnordered` are for OpenCL alone.
fn classify<'c>(
    build: &Builder<'c>,
    test: Value<'c>,
    a: Value<'c>,
    b: Value<'c>,
) -> Option<Value<'c>> {
    let bits = a.ty().bits()?;
    let is = |class: &str, x| build.call(&format!("llvm.spv.is{class}.f{bits}"), test.ty(), &[x]);
    let unordered = || match b == a.ty().zero() {
        true => is("nan", a),
        false => build.binary(LLVMOr, is("nan", a), is("nan", b)),
    };
    let is_fabs = a.callee().is_some_and(|callee| callee.starts_with("llvm.fabs."));
    match test.real_predicate() {
        LLVMRealUNO => Some(unordered()),
        LLVMRealORD => Some(build.binary(LLVMXor, unordered(), test.ty().ones())),
        LLVMRealOEQ if is_fabs && b == a.ty().real(f64::INFINITY) => Some(is("inf", a.operand(0))),
        _ => None,
    }
}

/// Builds `copysign` with `xor`. With AVX-512, the LLVM 15 of lavapipe miscompiles a choice of two fields that are
/// joined by `or`.
fn copysign<'c>(build: &Builder<'c>, a: Value<'c>, b: Value<'c>) -> Option<Value<'c>> {
    let bits = a.ty().bits()?;
    let word = a.ty().with_bits(bits);
    let [x, y] = [a, b].map(|x| build.cast(LLVMBitCast, x, word));
    let change = build.binary(LLVMAnd, build.binary(LLVMXor, x, y), word.constant(1 << (bits - 1)));
    Some(build.cast(LLVMBitCast, build.binary(LLVMXor, x, change), a.ty()))
}

fn umin<'c>(build: &Builder<'c>, a: Value<'c>, b: Value<'c>) -> Value<'c> {
    build.select(build.compare(LLVMIntULT, a, b), a, b)
}

/// Builds `ctpop`, `ctlz` or `cttz`. Vulkan counts and finds bits in 32-bit words alone. A search that finds none
/// gives -1.
fn count<'c>(build: &Builder<'c>, name: &str, x: Value<'c>) -> Option<Value<'c>> {
    let (bits, number) = (x.ty().bits()?, |number: u32| build.integer(32, number.into()));
    let of_word = |x, bits| {
        let call = |name: &str| build.call(name, number(0).ty(), &[build.resize(x, 32, false)]);
        match name {
            "ctpop" => call("llvm.ctpop.i32"),
            "ctlz" => build.binary(LLVMSub, number(bits - 1), call("llvm.spv.firstbituhigh.i32")),
            _ => umin(build, call("llvm.spv.firstbitlow.i32"), number(bits)),
        }
    };
    if bits <= 32 {
        return Some(build.resize(of_word(x, bits), bits, false));
    }
    let [low, high] = [x, build.binary(LLVMLShr, x, x.ty().constant(32))].map(|x| of_word(x, 32));
    let (sum, first) = (build.binary(LLVMAdd, low, high), if name == "ctlz" { high } else { low });
    let run = build.select(build.compare(LLVMIntEQ, first, number(32)), sum, first);
    Some(build.resize(if name == "ctpop" { sum } else { run }, bits, false))
}

/// Builds a saturating sum or difference, with the overflow in the top bit of a word. If NVIDIA's driver 580 recognises
/// one of 64 bits, it computes only the low word.
fn saturate<'c>(build: &Builder<'c>, name: &str, a: Value<'c>, b: Value<'c>) -> Option<Value<'c>> {
    let (ty, bits) = (a.ty(), a.ty().bits()?);
    let [and, or, xor] =
        [LLVMAnd, LLVMOr, LLVMXor].map(|opcode| move |a, b| build.binary(opcode, a, b));
    let not = |x| xor(x, ty.ones());
    let majority = |a, b, c| or(and(a, b), and(or(a, b), c));
    let opcode = match name {
        "uadd" | "sadd" => LLVMAdd,
        "usub" | "ssub" => LLVMSub,
        _ => return None,
    };
    let wrapped = build.binary(opcode, a, b);
    let (overflow, limit) = match name {
        "uadd" => (majority(a, b, not(wrapped)), ty.ones()),
        "usub" => (majority(not(a), b, wrapped), ty.zero()),
        // It has overflowed if a has the sign of what is added, and the result has the other.
        _ => {
            let addend = if opcode == LLVMAdd { b } else { not(b) };
            let sign = build.binary(LLVMAShr, a, ty.constant((bits - 1).into()));
            let largest = ty.constant(u64::MAX >> (65 - bits));
            (and(xor(a, wrapped), xor(addend, wrapped)), xor(sign, largest))
        }
    };
    let overflows = match bits {
        64 => long_integers::is_negative(build, overflow),
        _ => build.compare(LLVMIntSLT, overflow, ty.zero()),
    };
    Some(build.select(overflows, limit, wrapped))
}
