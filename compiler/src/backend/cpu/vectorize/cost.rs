//! Estimates the time that a work-item takes, as scalar code and in a vector.
//!
//! The unit of cost is one simple instruction. A block counts as often as it is guessed to run, and an innermost loop takes
//! at least as long as its longest recurrence.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use clforge_ir::Opcode::*;
use clforge_ir::{Evolution, Value};

use super::emit::Packing;
use super::kind::{self, Kind};
use super::pattern::{self, Pattern};
use super::shape::{Shape, Shapes};
use crate::backend::cpu::VectorUnit;

/// The number of iterations that any loop is assumed to make.
const ITERATIONS: f64 = 32.0;
/// The probability of a branch that is marked as unlikely, or leads to a slow path.
const SELDOM: f64 = 0.001;
/// The simple instructions that a CPU finishes in a cycle.
const PER_CYCLE: f64 = 3.0;
/// The cost of a call, or of a builtin that is still one, for each register of operands.
const CALL: f64 = 50.0;
/// The cost of a division or a square root, for each register of operands.
const DIVISION: f64 = 8.0;
/// The cost of an atomic update that other threads may see.
const ATOMIC: f64 = 30.0;
/// The cost of one iteration of a loop over work-items, vectors or lanes.
const STEP: f64 = 4.0;

/// One way to vectorise a function.
#[derive(Clone, Copy)]
pub(super) struct Vector {
    pub(super) width: u32,
    pub(super) packing: Packing,
    pub(super) unit: VectorUnit,
}

/// How often each block runs: for one work-item, or given a width, for a vector.
fn frequencies(shapes: &Shapes, width: Option<u32>) -> Vec<f64> {
    let flow = shapes.flow;
    let is_slow = |place: usize| {
        let body = flow.blocks.get(place).into_iter().flat_map(|block| &block.instructions);
        body.filter_map(|each| each.called_function()).any(kind::is_seldom_called)
    };
    let mut shares = vec![0.0_f64; flow.exit() + 1];
    shares[0] = 1.0;
    for (place, block) in flow.blocks.iter().enumerate() {
        let weights = block.label.terminator().map(|branch| branch.metadata_operands("prof"));
        let weights = Vec::from_iter(weights.into_iter().flatten().filter_map(|it| it.number()));
        for (way, &to) in block.successors.iter().enumerate().filter(|&(_, &to)| to > place) {
            let is_seldom = |way: usize| {
                is_slow(block.successors[way])
                    || weights.len() == 2 && 100 * weights[way] < weights[1 - way]
            };
            let probability = match block.condition {
                None => 1.0,
                Some(_) if is_seldom(way) => SELDOM,
                Some(_) if is_seldom(1 - way) || flow.depth(to) < flow.depth(place) => 1.0,
                Some(condition) if shapes.is_a_bound(condition) => 0.9,
                Some(_) => 0.6,
            };
            shares[to] = (shares[to] + shares[place] * probability).min(1.0);
        }
    }
    if let Some(width) = width {
        // A vector runs a block if any of its lanes does.
        let diverged = shares
            .iter_mut()
            .zip(super::emit::usually_full(shapes))
            .filter(|(_, is_full)| !is_full);
        diverged.for_each(|(share, _)| *share = 1.0 - (1.0 - *share).powi(width as i32));
    }
    for places in &flow.loops {
        let leaves =
            |place: usize| flow.blocks[place].successors.iter().any(|to| !places.contains(to));
        let diverges =
            |place: usize| flow.blocks[place].condition.is_some_and(|it| !shapes.is_a_bound(it));
        // A vector goes on until its slowest lane is done.
        let waits = width.filter(|_| places.clone().any(|place| leaves(place) && diverges(place)));
        let factor = ITERATIONS * waits.map_or(1.0, |width| f64::from(width).powf(0.2));
        shares[places.clone()].iter_mut().for_each(|share| *share = (*share * factor).min(1e30));
    }
    shares
}

/// The bits of an instruction's widest operand or result: in one component, and in all.
fn widest(instruction: Value) -> (u32, u32) {
    let types = instruction.operands().into_iter().chain([instruction]).map(Value::ty);
    let sizes = types.filter_map(|ty| ty.bits().map(|bits| (bits, bits * ty.lanes().unwrap_or(1))));
    sizes.max_by_key(|&(_, all)| all).unwrap_or((64, 64))
}

fn is_slow_operation(instruction: Value) -> bool {
    instruction.is(&[LLVMFDiv])
        || instruction.is(&[LLVMSDiv, LLVMUDiv, LLVMSRem, LLVMURem])
            && !instruction.operand(1).is_constant()
        || instruction.callee().is_some_and(|symbol| symbol.starts_with("llvm.sqrt."))
}

/// The cost of an instruction in scalar code.
fn of_scalar(instruction: Value, kind: &Kind, unit: VectorUnit) -> f64 {
    let registers = f64::from(widest(instruction).1.div_ceil(unit.register_bits));
    match kind {
        Kind::Phi | Kind::Hint | Kind::Variable | Kind::Field | Kind::Lane => 0.0,
        _ if instruction.is(&[
            LLVMGetElementPtr,
            LLVMBitCast,
            LLVMFreeze,
            LLVMSExt,
            LLVMZExt,
            LLVMTrunc,
        ]) =>
        {
            0.25
        }
        _ if is_slow_operation(instruction) => DIVISION * registers,
        _ if instruction.is(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]) => {
            if instruction.is_within_thread() { 3.0 } else { ATOMIC }
        }
        Kind::Builtin(_) | Kind::Call => CALL,
        Kind::Serial if instruction.called_function().is_some_and(clforge_ir::is_defined) => CALL,
        Kind::Division => 3.0 * registers,
        _ => registers,
    }
}

/// The cost of the longest chain of operations from one iteration of a loop to the next.
fn recurrence<'c>(shapes: &Shapes<'_, 'c>, places: RangeInclusive<usize>) -> f64 {
    /// The most `phi`s to follow.
    const MAX_CHAINS: usize = 32;
    let (flow, header) = (shapes.flow, *places.start());
    let cycles = |each: Value<'c>| match flow.kind(each) {
        Kind::Phi | Kind::Field => 0.0,
        Kind::Builtin(_) | Kind::Call => CALL,
        _ if is_slow_operation(each) => 12.0,
        _ if each.ty().is_real() || each.is(&[LLVMLoad, LLVMMul, LLVMFCmp]) => 3.5,
        _ => 1.0,
    };
    let chain = |phi: Value<'c>| {
        let mut ready = HashMap::from([(phi, 0.0)]);
        for each in flow.instructions_in(places.clone()) {
            let start =
                each.operands().iter().filter_map(|it| ready.get(it).copied()).reduce(f64::max);
            if !each.is(&[LLVMPHI]) || each.block() != phi.block() {
                ready.extend(start.map(|start| (each, start + cycles(each))));
            }
        }
        phi.operands().iter().filter_map(|it| ready.get(it).copied()).fold(0.0, f64::max)
    };
    let phis = flow.instructions_in(header..=header).filter(|each| each.is(&[LLVMPHI]));
    PER_CYCLE * phis.take(MAX_CHAINS).map(chain).fold(0.0, f64::max)
}

/// The total of the blocks' costs. `speed_up` says by how much an innermost loop is faster than it seems, if it is.
fn total(
    shapes: &Shapes,
    frequencies: &[f64],
    costs: &[f64],
    speed_up: impl Fn(RangeInclusive<usize>) -> Option<f64>,
) -> f64 {
    let sum =
        |places: RangeInclusive<usize>| places.map(|at| frequencies[at] * costs[at]).sum::<f64>();
    let correction = |places: RangeInclusive<usize>| match speed_up(places.clone()) {
        Some(factor) => sum(places) * (1.0 / factor - 1.0),
        None => (frequencies[*places.start()] * recurrence(shapes, places.clone()) - sum(places))
            .max(0.0),
    };
    STEP + sum(0..=costs.len() - 1) + shapes.flow.innermost_loops().map(correction).sum::<f64>()
}

/// Estimates the cost of running one work-item as scalar code.
pub(super) fn scalar<'c>(
    shapes: &Shapes<'_, 'c>,
    evolution: &Evolution<'c>,
    unit: VectorUnit,
) -> f64 {
    let flow = shapes.flow;
    let of_block = |place| {
        1.0 + flow
            .instructions_in(place..=place)
            .map(|it| of_scalar(it, flow.kind(it), unit))
            .sum::<f64>()
    };
    // LLVM's loop vectoriser takes a work-item's own loop along a row, unless that would reorder a sum of floats.
    let by_loop_vectorizer = |places: RangeInclusive<usize>| {
        let suits = |each: Value<'c>| match flow.kind(each) {
            Kind::Phi => !each.ty().is_real(),
            Kind::Access => evolution.step(each) == Some(i64::from(widest_access(each) / 8)),
            kind => matches!(
                kind,
                Kind::Operation | Kind::Intrinsic { .. } | Kind::Builtin(_) | Kind::Hint
            ),
        };
        let body = || flow.instructions_in(places.clone());
        let lanes = f64::from(unit.register_bits / 32);
        (places.start() == places.end()
            && body().all(suits)
            && body().any(|it| *flow.kind(it) == Kind::Access)
            && recurrence(shapes, places.clone()) <= 2.0 * PER_CYCLE)
            .then_some(lanes / 2.0)
    };
    let costs = Vec::from_iter((0..flow.exit()).map(of_block));
    total(shapes, &frequencies(shapes, None), &costs, by_loop_vectorizer)
}

fn widest_access(access: Value) -> u32 {
    let ty = access.accessed().1;
    ty.bits().filter(|_| ty.lanes().is_none()).unwrap_or(0)
}

impl Vector {
    /// The registers that so many bits take in all lanes.
    fn registers(self, bits: u32) -> f64 {
        (bits * self.width).div_ceil(self.unit.register_bits).into()
    }

    fn of_access<'c>(self, access: Value<'c>, shapes: &Shapes<'_, 'c>, is_masked: bool) -> f64 {
        let ((pointer, ty), width) = (access.accessed(), f64::from(self.width));
        let (bits, count) = (ty.bits().unwrap_or(64), ty.lanes().unwrap_or(1));
        if count > 1 && self.packing == Packing::ByWorkItem {
            return width * f64::from((bits * count).div_ceil(self.unit.register_bits) + 1);
        }
        let is_private = kind::root_of(pointer).is(&[LLVMAlloca]);
        let masking =
            if is_masked && !self.unit.can_mask(bits) && !is_private { width } else { 0.0 };
        match pattern::of(access, shapes) {
            Pattern::Same if !is_private => 4.0,
            Pattern::Same | Pattern::Consecutive | Pattern::Reversed => {
                f64::from(count) * (1.0 + self.registers(bits)) + masking
            }
            Pattern::Interleaved(step) if !is_private => {
                2.5 * self.registers(bits * step) + masking
            }
            _ if is_private => 1.5 * width * f64::from(count),
            _ => {
                // Addresses that are a multiple of this apart compete for the few ways of one set of the cache.
                let conflicts = shapes.get(pointer).stride().is_some_and(|it| it % 1024 == 0);
                let width = if conflicts { 4.0 * width } else { width };
                let per_piece = if access.is(&[LLVMStore]) { 2.0 } else { 1.5 };
                (per_piece + f64::from(count.min(4) - 1) * 0.5)
                    * width
                    * f64::from((bits * count).div_ceil(128))
            }
        }
    }

    fn of_instruction<'c>(self, each: Value<'c>, shapes: &Shapes<'_, 'c>, is_masked: bool) -> f64 {
        let (kind, width) = (shapes.flow.kind(each), f64::from(self.width));
        let (scalar, registers) =
            (of_scalar(each, kind, self.unit), self.registers(widest(each).0));
        match (kind, shapes.get(each)) {
            (Kind::Phi | Kind::Hint | Kind::Variable | Kind::Field, _) => 0.0,
            (Kind::Barrier, _) => 2.0 * STEP,
            (Kind::Access, _) if kind::root_of(each.accessed().0).is(&[LLVMAlloca]) => {
                self.of_access(each, shapes, is_masked)
            }
            _ if shapes.runs_once(each) => scalar,
            (Kind::Access, _) => self.of_access(each, shapes, is_masked),
            (Kind::Serial, _)
                if each.is(&[LLVMAtomicRMW]) && shapes.is_uniform(each.operand(0)) =>
            {
                scalar + width
            }
            (Kind::Serial, _) => width * (scalar + STEP),
            (Kind::OnVectors, _) if self.packing == Packing::ByWorkItem => width * scalar,
            (Kind::OnVectors, _) if each.is(&[LLVMExtractElement, LLVMInsertElement]) => 0.0,
            (Kind::OnVectors, _) => self.registers(widest(each).1),
            (Kind::Builtin(_), _) => CALL * registers,
            (Kind::Call, _) => 2.0 * CALL * self.registers(32),
            (Kind::Division, _) if is_slow_operation(each) => 1.5 * DIVISION * self.registers(64),
            (_, Shape::Uniform | Shape::Linear(_) | Shape::Likely(_)) => scalar,
            _ if each.is(&[LLVMGetElementPtr])
                || each.users().iter().all(|it| it.is(&[LLVMGetElementPtr])) =>
            {
                1.0
            }
            _ => scalar.max(0.5) * registers,
        }
    }

    /// The most registers that a block's varying values need at once.
    fn pressure<'c>(self, body: &[Value<'c>], shapes: &Shapes<'_, 'c>) -> f64 {
        let size = |value: Value<'c>| match (value.ty().bits(), value.ty().lanes()) {
            _ if shapes.get(value) != Shape::Varying => 0.0,
            (Some(bits), Some(count)) if self.packing == Packing::ByWorkItem => {
                f64::from(self.width * (bits * count).div_ceil(self.unit.register_bits))
            }
            (Some(bits @ 8..), count) => self.registers(bits) * f64::from(count.unwrap_or(1)),
            _ => 0.0,
        };
        let stays = |value: &&Value<'c>| {
            value.users().iter().any(|it| it.block() != value.block() || it.is(&[LLVMPHI]))
        };
        let mut live =
            HashMap::<_, _>::from_iter(body.iter().filter(stays).map(|&it| (it, size(it))));
        let mut now: f64 = live.values().sum();
        let mut most = now;
        for each in body.iter().rev().filter(|each| !each.is(&[LLVMPHI])) {
            now -= live.remove(each).unwrap_or(0.0);
            for operand in each.operands() {
                now +=
                    if live.insert(operand, size(operand)).is_none() { size(operand) } else { 0.0 };
            }
            most = most.max(now);
        }
        most
    }

    /// Estimates the number of instructions in the vector code.
    pub(super) fn size<'c>(self, shapes: &Shapes<'_, 'c>) -> f64 {
        let is_a_loop = |each| matches!(shapes.flow.kind(each), Kind::Serial | Kind::Call);
        let size = |each| {
            if is_a_loop(each) { 2.0 * STEP } else { self.of_instruction(each, shapes, false) }
        };
        shapes.flow.instructions().map(size).sum()
    }

    /// Estimates the cost of running one vector of work-items. Also returns the instruction that adds the most to it.
    pub(super) fn cost<'c>(self, shapes: &Shapes<'_, 'c>) -> (f64, Option<Value<'c>>) {
        let (flow, frequencies) = (shapes.flow, frequencies(shapes, Some(self.width)));
        let (mut costs, mut worst) = (Vec::new(), (0.0, None));
        let usually_full = super::emit::usually_full(shapes);
        for (place, block) in flow.blocks.iter().enumerate() {
            let mut sum = 1.0;
            for &each in &block.instructions {
                let cost = self.of_instruction(each, shapes, !usually_full[place]);
                sum += cost;
                if cost * frequencies[place] > worst.0 {
                    worst = (cost * frequencies[place], Some(each));
                }
            }
            if block.condition.is_some_and(|condition| !shapes.is_uniform(condition)) {
                sum +=
                    3.0 + 2.0 * self.registers(if self.unit.has_mask_registers { 8 } else { 32 });
            }
            let (needed, present) =
                (self.pressure(&block.instructions, shapes), f64::from(self.unit.registers));
            costs.push(sum * (1.0 + (needed - present).max(0.0) / needed.max(1.0)));
        }
        (total(shapes, &frequencies, &costs, |_| None), worst.1)
    }
}
