//! Guesses whether the lanes will be faster than one work-item after another. A unit is a simple instruction.

use clforge_catalog::abi;

use super::flow::Flow;
use super::kind::Kind;
use super::shape::{Shape, Shapes};
use crate::ffi::Opcode::*;
use crate::ffi::Value;

/// The turns that a loop is taken to make.
const TURNS: f64 = 16.0;
const BARRIER: f64 = 20.0;
const BUILTIN: f64 = 40.0;
const DIVISION: f64 = 6.0;
/// The most that the lanes may cost, as a part of the scalar code. They are harder on the registers.
pub(super) const WORTHWHILE: f64 = 0.6;

fn sum<'c>(
    flow: &Flow<'c>,
    of_block: impl Fn(usize) -> f64,
    each: impl Fn(Value<'c>) -> f64,
) -> f64 {
    let cost = |place: usize| {
        let body: f64 = flow.blocks[place].instructions.iter().map(|&one| each(one)).sum();
        (of_block(place) + body) * TURNS.powi(flow.depth(place).min(8) as i32)
    };
    (0..flow.exit()).map(cost).sum()
}

/// Those that the widest of its operands and its result takes, in so many lanes.
fn registers(instruction: Value, lanes: u32, register_bits: u32) -> f64 {
    let values = instruction.operands().into_iter().chain([instruction]);
    let bits =
        values.filter_map(|value| Some(value.ty().bits()? * value.ty().lanes().unwrap_or(1)));
    (bits.max().unwrap_or(64) * lanes).div_ceil(register_bits).into()
}

/// Of one work-item.
pub(super) fn alone(flow: &Flow, register_bits: u32) -> f64 {
    let each = |instruction: Value| match (instruction.opcode(), instruction.callee()) {
        (Some(LLVMPHI | LLVMGetElementPtr | LLVMBitCast | LLVMFreeze), _) => 0.0,
        (Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem), _) => DIVISION,
        (_, Some(symbol)) if symbol == abi::WAIT_HOOK => BARRIER,
        (_, Some(symbol)) if !symbol.starts_with("llvm.") => BUILTIN,
        _ => registers(instruction, 1, register_bits),
    };
    sum(flow, |_| 1.0, each)
}

/// Of all the lanes, divided by their number.
pub(super) fn together<'c, 'k>(
    flow: &Flow<'c>,
    shapes: &Shapes<'_, 'c>,
    kind: impl Fn(Value<'c>) -> &'k Kind,
    register_bits: u32,
) -> f64 {
    let width = f64::from(shapes.width);
    let each = |instruction: Value<'c>| {
        let registers = registers(instruction, shapes.width, register_bits);
        match (kind(instruction), shapes.get(instruction)) {
            (Kind::Phi | Kind::Hint, _) => 0.0,
            (Kind::Barrier, _) => BARRIER,
            (Kind::Builtin(_), _) => BUILTIN * registers,
            _ if shapes.runs_once(instruction) => 1.0,
            (Kind::Access, _) if shapes.is_consecutive(instruction) => 1.0 + registers,
            (Kind::Access, _) => 2.5 * width,
            (_, Shape::Uniform | Shape::Linear(_)) => 1.0,
            (_, Shape::Likely(_)) => 2.0,
            (Kind::Division, _) if !instruction.operand(1).is_constant() => {
                (DIVISION + 2.0) * width
            }
            _ => registers,
        }
    };
    sum(flow, |place| if shapes.is_full(place) { 1.0 } else { 6.0 }, each) / width
}
