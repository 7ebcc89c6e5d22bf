//! Casts floating-point numbers to integers as x86's instructions do: out of range, the result is the least integer.
//!
//! While the optimiser runs, a cast has a test of its range, as LLVM would otherwise take the result for poison. The
//! pass `drop-cast-guards` removes the test afterwards.
//!
//! ```llvm
//! %fits = fcmp olt float %abs, 0x41E0000000000000
//! %n = select i1 %fits, i32 %cast, i32 -2147483648   ; becomes
//! %n = freeze i32 %cast
//! ```

use clforge_ir::Opcode::*;
use clforge_ir::RealPredicate::LLVMRealOLT;
use clforge_ir::{Builder, Module, Value, all_instructions};

use crate::backend::cpu::casts::saturating;
use crate::pipeline::Pass;

pub(super) const DROP_GUARDS: Pass =
    Pass::infallible("drop-cast-guards", |c| drop_guards(&c.module));

pub(super) fn to_integer<'c>(
    build: &Builder<'c>,
    x: Value<'c>,
    bits: u32,
    is_signed: bool,
) -> Value<'c> {
    match is_signed {
        _ if bits > 64 || x.ty().bits().is_none() => saturating(build, x, bits, is_signed),
        true => to_signed(build, x, bits),
        false => to_unsigned(build, x, bits),
    }
}

/// 2^(bits - 1), in the type of `x`.
fn limit(x: Value<'_>, bits: u32) -> Value<'_> {
    x.ty().real((1_u64 << (bits - 1)) as f64)
}

/// Builds the signed cast. LLVM's saturating cast would be scalar code on x86.
fn to_signed<'c>(build: &Builder<'c>, x: Value<'c>, bits: u32) -> Value<'c> {
    let ty = x.ty().with_bits(bits);
    let absolute = build.call(&format!("llvm.fabs.{}", x.ty().suffix()), x.ty(), &[x]);
    let fits = build.compare_reals(LLVMRealOLT, absolute, limit(x, bits));
    build.select(fits, build.cast(LLVMFPToSI, x, ty), ty.constant(1 << (bits - 1)))
}

/// From 2^(bits - 1) on, the signed cast of x gives just the top bit, and that of x - 2^(bits - 1) the others. A
/// negative x wraps around, since its second cast is out of range and adds only the top bit.
fn to_unsigned<'c>(build: &Builder<'c>, x: Value<'c>, bits: u32) -> Value<'c> {
    let low = to_signed(build, x, bits);
    let high = to_signed(build, build.binary(LLVMFSub, x, limit(x, bits)), bits);
    let is_high = build.binary(LLVMAShr, low, low.ty().constant((bits - 1).into()));
    build.binary(LLVMOr, low, build.binary(LLVMAnd, high, is_high))
}

/// Drops the tests of range that x86's instruction makes by itself. They were there for the optimiser, so it must not
/// run after this.
fn drop_guards(module: &Module) {
    for select in all_instructions(module) {
        if select.opcode() == Some(LLVMSelect)
            && let Some(new) = unguarded(&Builder::before(select), select)
        {
            select.erase(Some(new));
        }
    }
}

/// Takes `fabs(x) < limit ? f((int)x) : f(least)`, and builds `f((int)x)`. The optimiser has moved `f` into the two
/// arms. It is any number of casts and of operations with a constant.
fn unguarded<'c>(build: &Builder<'c>, select: Value<'c>) -> Option<Value<'c>> {
    let [fits, mut cast, otherwise] = select.operands()[..] else { return None };
    let mut steps = Vec::new();
    while cast.opcode()? != LLVMFPToSI {
        let opcode = cast.opcode()?;
        match opcode {
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMSIToFP => {}
            LLVMAdd | LLVMMul | LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr
                if cast.operand(1).is_constant() => {}
            _ => return None,
        }
        steps.push((opcode, cast));
        cast = cast.operand(0);
    }
    let (x, bits) = (cast.operand(0), cast.ty().bits().filter(|bits| [32, 64].contains(bits))?);
    let is_the_test = matches!(x.ty().bits(), Some(32 | 64))
        && fits.opcode() == Some(LLVMFCmp)
        && fits.real_predicate() == LLVMRealOLT
        && fits.operand(1) == limit(x, bits)
        && fits.operand(0).callee().is_some_and(|symbol| symbol.starts_with("llvm.fabs."))
        && fits.operand(0).operand(0) == x;
    // On a constant, the builder only folds.
    let apply = |integer| {
        steps.iter().rev().fold(integer, |value, &(opcode, step)| match step.operands()[..] {
            [_, constant] => build.binary(opcode, value, constant),
            _ => build.cast(opcode, value, step.ty()),
        })
    };
    // The `freeze` keeps the code generator from assuming that the cast is in range.
    (is_the_test && apply(cast.ty().constant(1 << (bits - 1))) == otherwise)
        .then(|| apply(build.freeze(cast)))
}
