//! Writes the code that runs many work-items at once. Each block has a mask of the lanes that wait for it.

mod combining;
mod copies;
mod lanes;
mod memory;
mod operations;
mod prefetch;
mod serial;
mod short_vectors;
mod shuffles;
mod values;

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use clforge_ir::Opcode::{LLVMAnd, LLVMOr, LLVMSExt, LLVMXor};
use clforge_ir::Predicate::{LLVMIntNE, LLVMIntSLT};
use clforge_ir::{Builder, Type, Value};

pub(super) use copies::usually_full;
pub(super) use lanes::{Lanes, Mask, Packing};
pub(super) use values::Values;

use super::budget::Budget;
use super::flow::candidates;
use super::kind::Kind;
use super::shape::Shapes;
use crate::backend::cpu::VectorUnit;
use memory::Access;

/// Builds an instruction that only the function around the new code knows how to build, and returns its parts. It is
/// asked for exits, calls, the copier, totals and prefixes. A call that it leaves alone runs lane by lane.
pub(super) type Host<'a, 'c> =
    &'a dyn Fn(&Values<'_, 'c>, Value<'c>, Mask<'c>) -> Option<Vec<Value<'c>>>;

/// Where and how to build the vector form of a scalar function.
pub(super) struct Site<'a, 'c> {
    /// Its builder is at the end of a block, and is left at the end of the block that follows the new code.
    pub(super) lanes: Lanes<'a, 'c>,
    /// A builder in the first block of the new function, for variables.
    pub(super) prologue: &'a Builder<'c>,
    pub(super) unit: VectorUnit,
    /// The parts of each parameter of the scalar function.
    pub(super) parameters: HashMap<Value<'c>, Vec<Value<'c>>>,
    /// The parameters that are local ids.
    pub(super) ids: &'a [Value<'c>],
    /// The lanes that enter.
    pub(super) mask: Mask<'c>,
    pub(super) host: Host<'a, 'c>,
}

struct Emitter<'a, 'c> {
    values: Values<'a, 'c>,
    prologue: &'a Builder<'c>,
    unit: VectorUnit,
    host: Host<'a, 'c>,
    entering: Mask<'c>,
    scratch: Value<'c>,
    /// The type in which masks are kept between blocks.
    kept: Type<'c>,
    /// For each block and the exit, the variable with its mask.
    masks: Vec<Value<'c>>,
    /// Where the code of each block starts. For the blocks that are being built, it is that of the current copy.
    starts: HashMap<usize, Value<'c>>,
    /// The instructions that have been built ahead of their block.
    hoisted: HashSet<Value<'c>>,
}

pub(super) fn build<'a, 'c>(shapes: &'a Shapes<'a, 'c>, site: Site<'a, 'c>) {
    let Site { lanes, prologue, unit, parameters, ids, mask: entering, host } = site;
    let (flow, build) = (shapes.flow, lanes.build);
    // With no registers for masks, LLVM would pack one into bytes at the end of each block.
    let kept =
        build.types().integer(if unit.has_mask_registers { 1 } else { 32 }).vector(lanes.width);
    let ends = HashMap::<_, _>::from_iter(flow.loops.iter().map(|it| (*it.start(), *it.end())));
    let next =
        |&first: &usize| (first < flow.exit()).then(|| ends.get(&first).unwrap_or(&first) + 1);
    let outermost = Vec::from_iter(std::iter::successors(Some(0), next));
    let mut emitter = Emitter {
        values: Values::new(lanes, prologue, shapes, parameters, ids),
        prologue,
        unit,
        host,
        entering,
        scratch: prologue.variable(build.types().integer(8).vector(memory::PIECE)),
        kept,
        masks: (0..=flow.exit()).map(|_| prologue.variable(kept)).collect(),
        starts: outermost.iter().map(|&place| (place, build.block())).collect(),
        hoisted: HashSet::new(),
    };
    (0..=flow.exit()).for_each(|place| emitter.forget(place));
    build.jump(emitter.starts[&0]);

    let usually_full = copies::usually_full(shapes);
    for (&first, &end) in outermost.iter().zip(&outermost[1..]) {
        emitter.part(first..=end - 1, ends.contains_key(&first), usually_full[first]);
    }
    build.enter(emitter.starts[&flow.exit()]);
}

impl<'c> Emitter<'_, 'c> {
    /// Builds an outermost loop, or a block that is in no loop. It may get a second copy for the usual case.
    fn part(&mut self, places: RangeInclusive<usize>, is_loop: bool, is_usually_full: bool) {
        let (build, lanes, shapes) = (self.values.build, self.values.lanes, self.values.shapes);
        let first = *places.start();
        build.enter(self.starts[&first]);
        let mask = self.mask_at(first);
        let may_diverge = |condition| !shapes.is_uniform(condition);
        if is_usually_full
            && let Ok(frontiers) =
                shapes.flow.frontiers(places.clone(), may_diverge, &Budget::new())
            && let loses_mask = mask.is_some()
            && frontiers[0].is_empty()
            && let Some(plan) = copies::plan(shapes, places.clone(), is_loop, loses_mask)
        {
            for old in shapes.flow.instructions_in(places.clone()) {
                if plan.hoisted.contains(&old) {
                    self.instruction(old, mask);
                }
            }
            self.hoisted = plan.hoisted;
            let tests = plan.tested.iter().map(|&value| self.values.is_linear(value));
            let is_usual = tests.fold(lanes.is_full(mask), |all, test| lanes.both(all, test));
            let [usual, other] = [(); 2].map(|()| build.block());
            build.branch(lanes.usually(is_usual), usual, other);
            build.enter(usual);
            self.values.tested = plan.tested.into_iter().chain(plan.implied).collect();
            self.blocks(places.clone(), &|place| frontiers[place - first].is_empty());
            self.values.tested.clear();
            build.enter(other);
        }
        self.blocks(places, &|_| false);
    }

    /// Builds a copy of some blocks, and a branch to the first. `has_all_lanes` says which are known to need no mask.
    fn blocks(&mut self, places: RangeInclusive<usize>, has_all_lanes: &dyn Fn(usize) -> bool) {
        let (build, flow) = (self.values.build, self.values.shapes.flow);
        places.clone().for_each(|place| _ = self.starts.insert(place, build.block()));
        build.jump(self.starts[places.start()]);
        for place in places {
            build.enter(self.starts[&place]);
            let mask = if has_all_lanes(place) { None } else { self.mask_at(place) };
            build.store(self.kept.zero(), self.masks[place]);
            for range in flow.loops.iter().filter(|range| *range.start() == place) {
                (place + 1..=*range.end()).for_each(|later| self.forget(later));
            }
            let prefetches = prefetch::is_in_divergent_loop(self.values.shapes, place);
            for &old in &flow.blocks[place].instructions {
                if !self.hoisted.contains(&old) {
                    if prefetches {
                        self.values.prefetch(old);
                    }
                    self.instruction(old, mask);
                }
            }
            self.leave(place, mask);
        }
    }

    fn instruction(&mut self, old: Value<'c>, mask: Mask<'c>) {
        let Self { values, unit, scratch, .. } = &*self;
        let (build, lanes, shapes) = (values.build, values.lanes, values.shapes);
        let parts = match shapes.flow.kind(old) {
            Kind::Phi | Kind::Hint | Kind::Barrier => return,
            Kind::Variable => vec![self.prologue.copy(old, &old.operands())],
            _ if shapes.runs_once(old) => {
                let operands = old.operands().into_iter().map(|each| values.first(each));
                let new = build.copy(old, &Vec::from_iter(operands));
                if shapes.is_uniform(old) { vec![new] } else { lanes.spread(new) }
            }
            Kind::Operation | Kind::Division | Kind::Intrinsic { .. } | Kind::Builtin(_) => {
                values.compute(old, mask)
            }
            Kind::OnVectors => values.on_vectors(old, mask),
            Kind::Field => {
                let whole = old.operand(0);
                lanes.of_members(&values.varying(whole), whole.ty())[old.index()].1.to_vec()
            }
            Kind::Access => Access { values, unit: *unit, old, mask, scratch: *scratch }.build(),
            Kind::Lane => vec![lanes.index(0)],
            Kind::LowerBound => values.lower_bound(old.operand(0), mask),
            Kind::ActiveLanes => vec![build.resize(lanes.bits(mask), 32, false)],
            Kind::Exit | Kind::Copier | Kind::Total(_) | Kind::Prefix(_) | Kind::Call => {
                (self.host)(values, old, mask).unwrap_or_else(|| values.serially(old, mask))
            }
            Kind::Serial => {
                values.combine_updates(old, mask).unwrap_or_else(|| values.in_order(old, mask))
            }
        };
        self.values.set(old, parts);
    }

    /// Marks a block as having no lanes and no values yet. LLVM would otherwise carry those of a loop's last iteration
    /// through the next.
    fn forget(&self, place: usize) {
        let Values { build, homes, shapes, .. } = &self.values;
        build.store(self.kept.zero(), self.masks[place]);
        let block = shapes.flow.blocks.get(place);
        let instructions = block.into_iter().flat_map(|block| &block.instructions);
        for &home in instructions.filter_map(|old| homes.get(old)).flatten() {
            build.store(home.allocated_type().poison(), home);
        }
    }

    fn mask_at(&self, place: usize) -> Mask<'c> {
        if self.values.shapes.is_full(place) { self.entering } else { Some(self.waiting_at(place)) }
    }

    fn waiting_at(&self, place: usize) -> Value<'c> {
        let build = self.values.build;
        build.compare(LLVMIntSLT, build.load(self.kept, self.masks[place]), self.kept.zero())
    }

    fn leave(&self, place: usize, mask: Mask<'c>) {
        let (values, build, flow) = (&self.values, self.values.build, self.values.shapes.flow);
        let (block, mask) = (&flow.blocks[place], mask.unwrap_or(self.kept.with_bits(1).ones()));
        match block.condition {
            None => self.send(place, &block.successors, &[mask]),
            Some(condition) if values.shapes.is_uniform(condition) => {
                let ways = [(); 2].map(|()| build.block());
                let branch = build.branch(values.first(condition), ways[0], ways[1]);
                block.label.terminator().inspect(|old| old.copy_metadata("prof", branch));
                for (way, taken) in ways.into_iter().zip(flow.outcomes(place, false)) {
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
        let (flow, lanes) = (shapes.flow, values.lanes);
        // One `phi` may take another's last value, so all are read before any is written.
        let mut stores = Vec::new();
        for (&to, &mask) in taken.iter().zip(masks) {
            let joins = shapes.joins(from, to);
            let mut kept = build.cast(LLVMSExt, mask, self.kept);
            if joins {
                kept = build.binary(LLVMOr, kept, build.load(self.kept, self.masks[to]));
            }
            stores.push((kept, self.masks[to]));
            let instructions =
                flow.blocks.get(to).into_iter().flat_map(|block| &block.instructions);
            for &phi in instructions.take_while(|&&old| *flow.kind(old) == Kind::Phi) {
                let mut incoming = phi.incoming().into_iter();
                let Some((value, _)) =
                    incoming.find(|&(_, block)| block == flow.blocks[from].label)
                else {
                    continue;
                };
                let parts = match joins {
                    true => {
                        lanes.blend(mask, phi.ty(), [&values.varying(value), &values.varying(phi)])
                    }
                    false => values.in_shape(value, shapes.get(phi)),
                };
                stores.extend(parts.into_iter().zip(values.homes[&phi].iter().copied()));
            }
        }
        stores.into_iter().for_each(|(part, home)| _ = build.store(part, home));

        let mut candidates = candidates(&shapes.frontiers[from], taken);
        let last = candidates.pop_last().unwrap_or(flow.exit());
        for next in candidates {
            let (waiting, otherwise) = (lanes.bits(Some(self.waiting_at(next))), build.block());
            let has_lanes = build.compare(LLVMIntNE, waiting, waiting.ty().zero());
            build.branch(has_lanes, self.starts[&next], otherwise);
            build.enter(otherwise);
        }
        build.jump(self.starts[&last]);
    }
}
