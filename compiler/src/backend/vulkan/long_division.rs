//! Divides 64-bit integers with multiplications, as GPUs have no instruction for it anyway.
//!
//! NVIDIA's driver 580 calls a routine for each `udiv i64`, and can take the results of two calls for the same value.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::LLVMIntUGE;
use clforge_ir::{Builder, Value};

use super::long_integers::from_float;
use crate::backend::spirv::legalize::each_instruction;
use crate::pipeline::Pass;

/// InstCombine runs again, so that the later workarounds see the forms that a driver's optimiser would reach.
pub(super) const PASS: Pass = Pass::new("expand-long-division", |c| {
    each_instruction(&c.module, |build, instruction| Ok(divide(build, instruction)))?;
    Ok(c.machine.run(&c.module, "function(early-cse,instcombine<no-verify-fixpoint>,adce)")?)
});

fn divide<'c>(build: &Builder<'c>, division: Value<'c>) -> Option<Value<'c>> {
    if !division.is(&[LLVMUDiv, LLVMURem, LLVMSDiv, LLVMSRem]) || division.ty().bits() != Some(64) {
        return None;
    }
    let (a, b) = (division.operand(0), division.operand(1));
    let sign = |x| build.binary(LLVMAShr, x, build.integer(64, 63));
    let negate_by = |x, sign| build.binary(LLVMSub, build.binary(LLVMXor, x, sign), sign);
    let size = |x| if division.is(&[LLVMSDiv, LLVMSRem]) { negate_by(x, sign(x)) } else { x };
    let (quotient, remainder) = divide_unsigned(build, size(a), size(b));
    Some(match division.opcode()? {
        LLVMUDiv => quotient,
        LLVMURem => remainder,
        LLVMSDiv => negate_by(quotient, sign(build.binary(LLVMXor, a, b))),
        _ => negate_by(remainder, sign(a)),
    })
}

/// The quotient and the remainder, by long division with digits that are estimated in floats.
///
/// By Vulkan's bounds, an estimate's relative error is at most 9 × 2^-23. It is scaled by 1 - 2^-19, so it is never too
/// large, and a step leaves less than 2^-18 q + 1 of a quotient q. Two steps leave less than 2^29, and four less than 2.
fn divide_unsigned<'c>(build: &Builder<'c>, a: Value<'c>, b: Value<'c>) -> (Value<'c>, Value<'c>) {
    let float = build.types().float();
    let real = |x| build.cast(LLVMUIToFP, x, float);
    let times = |x, y| build.binary(LLVMFMul, x, y);
    // That driver compiles an `fdiv` with another optimiser, which has most of its bugs.
    let root = build.call("llvm.spv.rsqrt.f32", float, &[real(b)]);
    let reciprocal = times(root, times(root, float.real(1.0 - 2_f64.powi(-19))));
    let (mut quotient, mut remainder) = (a.ty().zero(), a);
    for step in 0..4 {
        let estimate = times(real(remainder), reciprocal);
        let digit = match step {
            0 | 1 => from_float(build, estimate),
            _ => build.resize(build.cast(LLVMFPToUI, estimate, float.with_bits(32)), 64, false),
        };
        quotient = build.binary(LLVMAdd, quotient, digit);
        remainder = build.binary(LLVMSub, remainder, build.binary(LLVMMul, digit, b));
    }
    let is_short = build.compare(LLVMIntUGE, remainder, b);
    (
        build.binary(LLVMAdd, quotient, build.resize(is_short, 64, false)),
        build.select(is_short, build.binary(LLVMSub, remainder, b), remainder),
    )
}
