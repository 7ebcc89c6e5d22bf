//! Writes the function that runs many work-items at once. Each block has a mask of the lanes that wait for it.

use std::collections::{HashMap, HashSet};

use clforge_catalog::Target;
use clforge_ir::Opcode::{LLVMAnd, LLVMBitCast, LLVMOr, LLVMSExt, LLVMXor};
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE, LLVMIntSLT};
use clforge_ir::{Builder, Function, Type, Value, parameters};

use super::flow::{Flow, candidates};
use super::kind::Kind;
use super::memory::Access;
use super::shape::{Shape, Shapes};
use super::values::Values;
use crate::backend::cpu::barriers::keep_alive;

struct Emitter<'a, 'c> {
    flow: &'a Flow<'c>,
    target: &'a Target,
    values: Values<'a, 'c>,
    /// A builder in the first block, which has the variables.
    prologue: &'a Builder<'c>,
    /// Memory for the lanes of an access that are not running, or that run one by one.
    scratch: Value<'c>,
    /// The type in which masks are kept between blocks.
    kept: Type<'c>,
    /// For each block and the exit, the variable with its mask, and the start of its code.
    masks: Vec<Value<'c>>,
    starts: Vec<Value<'c>>,
    is_within_bounds: Vec<bool>,
}

/// For each block, whether only checks of bounds lead to it. Nearly every vector then has all its lanes there, so the
/// block gets a second copy with no masks.
fn within_bounds<'c>(flow: &Flow<'c>, shapes: &Shapes<'_, 'c>) -> Vec<bool> {
    let mut sources = vec![Vec::new(); flow.exit() + 1];
    for (from, block) in flow.blocks.iter().enumerate() {
        block.successors.iter().for_each(|&to| sources[to].push(from));
    }
    let mut found = Vec::new();
    for sources in &sources {
        let is_guard = |from: usize| {
            flow.blocks[from].condition.is_some_and(|condition| shapes.is_a_bound(condition))
                && (shapes.is_full(from) || found.get(from) == Some(&true))
        };
        found.push(matches!(sources[..], [from] if is_guard(from)));
    }
    found
}

/// Gives `new` its body. It has the parameters of `old`.
pub(super) fn define<'c>(
    [old, new]: [Function<'c>; 2],
    flow: &Flow<'c>,
    shapes: &Shapes<'_, 'c>,
    kinds: &HashMap<Value<'c>, Kind>,
    target: &Target,
) {
    let build = Builder::in_new_block(new, "");
    let (placeholder, exit) = (build.unreachable(), build.block());
    build.enter(exit);
    build.ret(None);
    build.move_before(placeholder);
    let prologue = Builder::before(placeholder);

    let pairs = parameters(old).into_iter().zip(parameters(new)).map(<[_; 2]>::from);
    let values = Values::new(&build, flow, shapes, kinds, pairs);
    let accesses = flow.instructions().filter(|old| matches!(kinds[old], Kind::Access));
    let largest = accesses.map(|old| shapes.layout.bits(old.accessed().1) / 8).max().unwrap_or(0);
    let room = build.integer(8, 0).ty().vector((8 + largest) * shapes.width);
    // With no registers for masks, LLVM would pack one into bytes at the end of each block.
    let has_mask_registers = target.capabilities.has_mask_registers;
    let kept = values.wide(build.integer(if has_mask_registers { 1 } else { 32 }, 0).ty());
    let mut emitter = Emitter {
        flow,
        target,
        values,
        prologue: &prologue,
        scratch: build.variable(room).aligned(64),
        kept,
        masks: (0..=flow.exit()).map(|_| build.variable(kept)).collect(),
        starts: (0..flow.exit()).map(|_| build.block()).chain([exit]).collect(),
        is_within_bounds: within_bounds(flow, shapes),
    };
    (0..flow.exit()).for_each(|block| emitter.block(block));
    prologue.jump(emitter.starts[0]);
    placeholder.erase(None);
}

impl<'c> Emitter<'_, 'c> {
    fn block(&mut self, place: usize) {
        let (flow, build, shapes) = (self.flow, self.values.build, self.values.shapes);
        build.enter(self.starts[place]);
        let mask = (!shapes.is_full(place)).then(|| self.waiting_at(place));
        build.store(self.kept.zero(), self.masks[place]);
        let whole = 0..=flow.exit();
        for range in flow.loops.iter().chain([&whole]).filter(|range| *range.start() == place) {
            (place + 1..=*range.end()).for_each(|later| self.forget(later));
        }
        // A second copy of a barrier would be another one.
        let is_barrier = |old| matches!(self.values.kinds[old], Kind::Barrier);
        let waits = flow.blocks[place].instructions.iter().any(is_barrier);
        let Some(guarded) = mask.filter(|_| self.is_within_bounds[place] && !waits) else {
            return self.body(place, mask);
        };
        let every_lane = build.integer(shapes.width, u64::MAX);
        let running = build.cast(LLVMBitCast, guarded, every_lane.ty());
        let is_full = build.compare(LLVMIntEQ, running, every_lane);
        let ways = [(); 2].map(|()| build.block());
        build.branch(self.values.usually(is_full), ways[0], ways[1]);
        for (way, mask) in ways.into_iter().zip([None, mask]) {
            build.enter(way);
            self.body(place, mask);
        }
    }

    fn body(&mut self, place: usize, mask: Option<Value<'c>>) {
        let (build, shapes) = (self.values.build, self.values.shapes);
        let instructions = &self.flow.blocks[place].instructions;
        for (index, &old) in instructions.iter().enumerate() {
            if let Kind::Barrier = self.values.kinds[&old] {
                self.keep_results_alive(&instructions[..index]);
            }
            let parts = match &self.values.kinds[&old] {
                Kind::Phi => continue,
                _ if shapes.runs_once(old) => {
                    let operands = old.operands().into_iter().map(|each| self.values.first(each));
                    vec![build.copy(old, &Vec::from_iter(operands))]
                }
                Kind::Hint => continue,
                Kind::Access => {
                    let variable = &|ty| self.prologue.variable(ty);
                    Vec::from_iter(
                        Access {
                            values: &self.values,
                            old,
                            mask,
                            variable,
                            scratch: self.scratch,
                            target: self.target,
                        }
                        .build(),
                    )
                }
                _ => self.values.compute(old, mask),
            };
            self.values.set(old, parts);
        }
        self.leave(place, mask);
    }

    /// Before a barrier, keeps LLVM from sinking past it the results that the `earlier` instructions leave for later
    /// ones.
    fn keep_results_alive(&self, earlier: &[Value<'c>]) {
        let within = HashSet::<_>::from_iter(earlier.iter().copied());
        let is_left = |old: &&Value<'c>| {
            self.values.shapes.get(**old) == Shape::Varying
                && old.users().iter().any(|user| {
                    !within.contains(user) || matches!(self.values.kinds[user], Kind::Phi)
                })
        };
        earlier
            .iter()
            .filter(is_left)
            .for_each(|&old| keep_alive::add(self.values.build, self.values.all(old)));
    }

    /// Marks a block as having no lanes and no values yet. LLVM would otherwise carry those of a loop's last iteration
    /// through the next.
    fn forget(&self, place: usize) {
        let Values { build, homes, .. } = &self.values;
        build.store(self.kept.zero(), self.masks[place]);
        let instructions =
            self.flow.blocks.get(place).into_iter().flat_map(|block| &block.instructions);
        for (&old, homes) in instructions.filter_map(|old| homes.get_key_value(old)) {
            self.values
                .types(old)
                .into_iter()
                .zip(homes)
                .for_each(|(ty, &home)| _ = build.store(ty.poison(), home));
        }
    }

    fn waiting_at(&self, place: usize) -> Value<'c> {
        let build = self.values.build;
        build.compare(LLVMIntSLT, build.load(self.kept, self.masks[place]), self.kept.zero())
    }

    fn leave(&self, place: usize, mask: Option<Value<'c>>) {
        let (values, build, block) = (&self.values, self.values.build, &self.flow.blocks[place]);
        let mask = mask.unwrap_or(self.kept.with_bits(1).ones());
        match block.condition {
            None => self.send(place, &block.successors, &[mask]),
            Some(condition) if values.shapes.is_uniform(condition) => {
                let ways = [(); 2].map(|()| build.block());
                build.branch(values.first(condition), ways[0], ways[1]);
                for (way, taken) in ways.into_iter().zip(self.flow.outcomes(place, false)) {
                    build.enter(way);
                    self.send(place, taken, &[mask]);
                }
            }
            Some(condition) => {
                let yes = build.binary(LLVMAnd, mask, build.freeze(values.all(condition)));
                self.send(place, &block.successors, &[yes, build.binary(LLVMXor, mask, yes)]);
            }
        }
    }

    /// Has the lanes of each mask wait at its block, and goes on to the earliest block that has any.
    fn send(&self, from: usize, taken: &[usize], masks: &[Value<'c>]) {
        let (values, build, shapes) = (&self.values, self.values.build, self.values.shapes);
        // One `phi` may take another's last value, so all are read before any is written.
        let mut stores = Vec::new();
        for (&to, &mask) in taken.iter().zip(masks) {
            let joins = shapes.joins(from, to);
            let (kept, others) =
                (build.cast(LLVMSExt, mask, self.kept), build.load(self.kept, self.masks[to]));
            stores.push((
                if joins { build.binary(LLVMOr, kept, others) } else { kept },
                self.masks[to],
            ));
            let instructions =
                self.flow.blocks.get(to).into_iter().flat_map(|block| &block.instructions);
            for &phi in instructions.take_while(|old| matches!(self.values.kinds[old], Kind::Phi)) {
                let incoming = phi
                    .incoming()
                    .into_iter()
                    .find(|&(_, block)| block == self.flow.blocks[from].label);
                let Some((value, _)) = incoming else { continue };
                let parts = match joins {
                    true => vec![values.blend(Some(mask), values.all(value), values.all(phi))],
                    false => values.in_shape(value, shapes.get(phi)),
                };
                stores.extend(parts.into_iter().zip(values.homes[&phi].iter().copied()));
            }
        }
        stores.into_iter().for_each(|(part, home)| _ = build.store(part, home));

        let mut candidates = candidates(&shapes.frontiers[from], taken);
        let last = candidates.pop_last().unwrap_or(self.flow.exit());
        for next in candidates {
            let (none, otherwise) = (build.integer(shapes.width, 0), build.block());
            let waiting = build.cast(LLVMBitCast, self.waiting_at(next), none.ty());
            build.branch(build.compare(LLVMIntNE, waiting, none), self.starts[next], otherwise);
            build.enter(otherwise);
        }
        build.jump(self.starts[last]);
    }
}
