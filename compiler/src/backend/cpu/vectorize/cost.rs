//! Estimates whether vector code will be faster than running one work-item after another.
//!
//! The unit of cost is one simple instruction. Each block counts once, times a guess for each loop around it.

use clforge_catalog::abi;
use clforge_ir::Opcode::*;
use clforge_ir::Value;

use super::flow::Flow;
use super::kind::Kind;
use super::shape::{Shape, Shapes};

/// The number of iterations that any loop is assumed to make.
const ITERATIONS: f64 = 16.0;
/// The cost of suspending and resuming a coroutine.
const BARRIER: f64 = 20.0;
/// The cost of a builtin that is still a call, for each register of operands.
const BUILTIN: f64 = 40.0;
/// The cost of one integer division.
const DIVISION: f64 = 6.0;
/// The greatest cost of a lane, as a fraction of the scalar cost, at which a kernel is vectorised. It is well below
/// 1, as vector code needs more registers.
pub(super) const MAX_RATIO: f64 = 0.6;

/// Adds up the costs of all blocks and instructions, weighted by the depth of their loops.
fn sum<'c>(
    flow: &Flow<'c>,
    of_block: impl Fn(usize) -> f64,
    each: impl Fn(Value<'c>) -> f64,
) -> f64 {
    let cost = |place: usize| {
        let body: f64 = flow.blocks[place].instructions.iter().map(|&one| each(one)).sum();
        (of_block(place) + body) * ITERATIONS.powi(flow.depth(place).min(8) as i32)
    };
    (0..flow.exit()).map(cost).sum()
}

/// The number of registers that an instruction's widest operand or result takes, with so many work-items at once.
fn registers(instruction: Value, lanes: u32, register_bits: u32) -> f64 {
    let values = instruction.operands().into_iter().chain([instruction]);
    let bits =
        values.filter_map(|value| Some(value.ty().bits()? * value.ty().lanes().unwrap_or(1)));
    (bits.max().unwrap_or(64) * lanes).div_ceil(register_bits).into()
}

/// Estimates the cost of running one work-item as scalar code.
pub(super) fn scalar(flow: &Flow, register_bits: u32) -> f64 {
    let each = |instruction: Value| match (instruction.opcode(), instruction.callee()) {
        (Some(LLVMPHI | LLVMGetElementPtr | LLVMBitCast | LLVMFreeze), _) => 0.0,
        (Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem), _) => DIVISION,
        (_, Some(symbol)) if symbol == abi::WAIT_HOOK => BARRIER,
        (_, Some(symbol)) if !symbol.starts_with("llvm.") => BUILTIN,
        _ => registers(instruction, 1, register_bits),
    };
    sum(flow, |_| 1.0, each)
}

/// Estimates the cost of running one vector of work-items, divided by their number.
pub(super) fn per_lane<'c, 'k>(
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
