//! Builds from 32-bit words the operations on 64-bit integers that NVIDIA's driver 580 gets wrong.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntSGE, LLVMIntSGT, LLVMIntSLE, LLVMIntSLT};
use clforge_ir::{Builder, Value};

fn high_word<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    build.resize(build.binary(LLVMLShr, x, build.integer(64, 32)), 32, false)
}

/// A zero that a driver's optimiser cannot know, unless it knows the word. It is the conversion of a float below 1, and
/// LLVM does not track the ranges of floats.
pub(super) fn hidden_zero<'c>(build: &Builder<'c>, word: Value<'c>) -> Value<'c> {
    let fraction = build.binary(LLVMAnd, word, build.integer(32, 0.5_f32.to_bits().into()));
    let fraction = build.cast(LLVMBitCast, fraction, build.types().float());
    build.cast(LLVMFPToUI, fraction, word.ty())
}

/// Hides from a driver's optimiser where a word comes from.
fn hide<'c>(build: &Builder<'c>, word: Value<'c>) -> Value<'c> {
    build.binary(LLVMXor, word, hidden_zero(build, word))
}

/// Tests the sign, so that the driver cannot tell what the test is for.
pub(super) fn is_negative<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    build.compare(LLVMIntSLT, hide(build, high_word(build, x)), build.integer(32, 0))
}

/// Truncates any integer to one bit. The driver would move the truncation up to the 64-bit values that the integer comes
/// from, and there compare with a number whose high word is undefined.
pub(super) fn low_bit<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    // The product has the same low bit. A narrow integer alone would have known zeros in the bits that `hide` reads.
    let spread = build.binary(LLVMMul, build.resize(x, 32, false), build.integer(32, 0x100_0001));
    build.resize(hide(build, spread), 1, false)
}

/// Converts a float to an unsigned integer. Every step is exact. Where only the low word of a 64-bit conversion is used,
/// the driver converts to 32 bits instead, which saturates.
pub(super) fn from_float<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let scaled = |x, exponent| build.binary(LLVMFMul, x, Value::ty(x).real(2_f64.powi(exponent)));
    let high = build.call("llvm.trunc.f32", x.ty(), &[scaled(x, -32)]);
    let low = build.binary(LLVMFSub, x, scaled(high, 32));
    let [high, low] = [high, low]
        .map(|part| build.resize(build.cast(LLVMFPToUI, part, x.ty().with_bits(32)), 64, false));
    build.binary(LLVMOr, build.binary(LLVMShl, high, build.integer(64, 32)), low)
}

/// Rewrites a signed comparison with a constant, unless it only tests the sign. The driver can turn `x << 4 > c` into a
/// comparison of 60 bits, whose operands it then extends with zeros.
pub(super) fn compare<'c>(build: &Builder<'c>, comparison: Value<'c>) -> Option<Value<'c>> {
    let (x, bound, predicate) =
        (comparison.operand(0), comparison.operand(1), comparison.predicate());
    let is_signed = matches!(predicate, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE);
    if !is_signed || x.ty().bits() != Some(64) || matches!(bound.number()?, 0 | u64::MAX) {
        return None;
    }
    let high = |x| high_word(build, x);
    // With their top bits flipped, the low words have the same order as signed numbers.
    let low = |x| build.binary(LLVMXor, build.resize(x, 32, false), build.integer(32, 1 << 31));
    let ([a, b], by_low) = ([x, bound].map(high), build.compare(predicate, low(x), low(bound)));
    Some(build.select(build.compare(LLVMIntEQ, a, b), by_low, build.compare(predicate, a, b)))
}

/// Rewrites the shift of a sign-extended word by 31 or more, in one step or several. The driver makes `(long)x << 31` a
/// signed product with 2^31, which as a word is negative. It also gets there by merging a longer shift with one to the right.
pub(super) fn shift_left<'c>(build: &Builder<'c>, shift: Value<'c>) -> Option<Value<'c>> {
    let (mut source, mut count) = (shift, 0);
    while source.is(&[LLVMShl]) {
        count = source.operand(1).number()?.checked_add(count)?;
        source = source.operand(0);
    }
    let x = source.is(&[LLVMSExt]).then(|| source.operand(0))?;
    if shift.ty().bits() != Some(64) || !(31..64).contains(&count) {
        return None;
    }
    let unsigned = build.resize(build.resize(x, 32, true), 64, false);
    let shifted = |count| build.binary(LLVMShl, unsigned, build.integer(64, count));
    let sign = || build.binary(LLVMAnd, shifted(32), build.integer(64, 1 << 63));
    Some(if count == 31 { build.binary(LLVMOr, shifted(31), sign()) } else { shifted(count) })
}
