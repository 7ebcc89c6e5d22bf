//! The control flow of a work-item's function, in the order in which diverged lanes run its blocks.
//!
//! The earliest block that has lanes waiting runs next, so lanes reconverge as soon as they can. The blocks that may have
//! lanes waiting while one runs are its thread frontier (Diamos and others, 2011).

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use clforge_ir::Opcode::{LLVMBr, LLVMRet, LLVMUnreachable};
use clforge_ir::{Function, Opcode, Value, instructions, run_on_function};

use super::budget::{self, Budget};
use super::kind::{self, Kind};
use super::stop::Stop;
use crate::backend::cpu::block_order::{self, Node};
use crate::backend::cpu::variants::Variants;

/// Leaves only two-way branches, gives each loop one entry and one way back, and gives each value that leaves a loop a
/// `phi`.
const CANONICALIZE: &str = "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify,lcssa";

pub(super) struct Block<'c> {
    pub(super) label: Value<'c>,
    /// The instructions, without the terminator.
    pub(super) instructions: Vec<Value<'c>>,
    pub(super) condition: Option<Value<'c>>,
    /// The places of the successors, for true and then for false. A block that returns goes to [`Flow::exit`].
    pub(super) successors: Vec<usize>,
}

pub(super) struct Flow<'c> {
    /// The reachable blocks. Each comes after all that lead to it, but for back edges, and the blocks of a loop lie
    /// together.
    pub(super) blocks: Vec<Block<'c>>,
    /// The places of each loop's blocks, from its header to its latch. A loop comes after those within it.
    pub(super) loops: Vec<RangeInclusive<usize>>,
    kinds: HashMap<Value<'c>, Kind>,
}

impl<'c> Flow<'c> {
    /// Brings a function into canonical form, orders its blocks, and finds the kind of each instruction.
    pub(super) fn of(function: Function<'c>, variants: &Variants) -> Result<Self, Stop> {
        budget::check_scalar(function)?;
        let is_odd = |last: &Value| {
            !last.is(&[LLVMBr, Opcode::LLVMSwitch, LLVMRet, LLVMUnreachable])
                && last.block().terminator() == Some(*last)
        };
        if let Some(last) = instructions(function).into_iter().find(is_odd) {
            return Err(Stop::at(last, "it has a computed goto"));
        }
        run_on_function(function, CANONICALIZE)?;
        budget::check_scalar(function)?;
        let (mut order, mut loops) = (Vec::new(), Vec::new());
        flatten(block_order::of(function), &mut order, &mut loops)
            .ok_or(Stop::because("a loop has several entries"))?;

        let places: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let block = |&label: &Value<'c>| {
            let mut instructions = label.instructions();
            let branch = instructions.pop();
            let targets = branch.into_iter().flat_map(Value::successors);
            let mut successors = Vec::from_iter(targets.map(|to| places[&to]));
            successors.dedup();
            if successors.is_empty() {
                successors.push(order.len());
            }
            let condition = branch.filter(|_| successors.len() == 2).map(|it| it.operand(0));
            Block { label, instructions, condition, successors }
        };
        let mut flow =
            Self { blocks: order.iter().map(block).collect(), loops, kinds: HashMap::new() };
        let kinds = flow.instructions().map(|each| Ok((each, kind::of(each, variants)?)));
        flow.kinds = kinds.collect::<Result<_, Stop>>()?;
        Ok(flow)
    }

    pub(super) fn kind(&self, instruction: Value<'c>) -> &Kind {
        &self.kinds[&instruction]
    }

    /// The instructions of one kind.
    pub(super) fn all_of(&self, kind: Kind) -> impl Iterator<Item = Value<'c>> {
        self.instructions().filter(move |&each| *self.kind(each) == kind)
    }

    /// The loops that have no loop within them.
    pub(super) fn innermost_loops(&self) -> impl Iterator<Item = RangeInclusive<usize>> {
        // A loop comes right after the last of those within it.
        let is_innermost =
            |index: usize| index == 0 || !self.loops[index].contains(self.loops[index - 1].start());
        (0..self.loops.len())
            .filter(move |&index| is_innermost(index))
            .map(|index| self.loops[index].clone())
    }

    pub(super) fn instructions_in(
        &self,
        places: RangeInclusive<usize>,
    ) -> impl Iterator<Item = Value<'c>> {
        self.blocks[places].iter().flat_map(|block| block.instructions.iter().copied())
    }

    /// The place after the last block, where lanes that have finished wait for the others.
    pub(super) fn exit(&self) -> usize {
        self.blocks.len()
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Value<'c>> {
        self.blocks.iter().flat_map(|block| block.instructions.iter().copied())
    }

    /// Whether lanes that wait for this block have nothing left to do.
    pub(super) fn only_returns(&self, mut block: usize) -> bool {
        while let Some(Block { instructions, successors, .. }) = self.blocks.get(block) {
            match successors[..] {
                [next] if instructions.is_empty() && next > block => block = next,
                _ => return false,
            }
        }
        true
    }

    /// The number of loops around a block.
    pub(super) fn depth(&self, block: usize) -> usize {
        self.loops.iter().filter(|range| range.contains(&block)).count()
    }

    /// The ways to leave a block, each with the successors that may get lanes.
    pub(super) fn outcomes(
        &self,
        block: usize,
        may_diverge: bool,
    ) -> impl Iterator<Item = &[usize]> {
        self.blocks[block].successors.chunks(if may_diverge { 2 } else { 1 })
    }

    /// The frontier of each block in a range, if all lanes start at the first. `may_diverge` says whether a condition may
    /// differ between lanes.
    pub(super) fn frontiers(
        &self,
        places: RangeInclusive<usize>,
        may_diverge: impl Fn(Value<'c>) -> bool,
        budget: &Budget,
    ) -> Result<Vec<BTreeSet<usize>>, Stop> {
        let first = *places.start();
        let mut frontiers = vec![BTreeSet::new(); places.clone().count()];
        let mut stale: BTreeSet<_> = places.clone().collect();
        while let Some(block) = stale.pop_first() {
            for taken in
                self.outcomes(block, self.blocks[block].condition.is_some_and(&may_diverge))
            {
                let own = &frontiers[block - first];
                let waiting: BTreeSet<_> = own.iter().chain(taken).copied().collect();
                for next in candidates(own, taken).into_iter().filter(|it| places.contains(it)) {
                    budget.spend(waiting.len())?;
                    let frontier = &mut frontiers[next - first];
                    let before = frontier.len();
                    frontier.extend(waiting.range(next + 1..));
                    stale.extend((frontier.len() > before).then_some(next));
                }
            }
        }
        Ok(frontiers)
    }
}

/// The blocks that may run next, in order, after one with this frontier has sent its lanes to `taken`. The last is
/// sure to have lanes if the others have none.
pub(super) fn candidates(frontier: &BTreeSet<usize>, taken: &[usize]) -> BTreeSet<usize> {
    let last = taken.iter().copied().max().unwrap_or(0);
    frontier.range(..last).chain(taken).copied().collect()
}

/// Lists the blocks and the loops of `nodes`. `None` unless each loop has one entry, and one latch that is its last block
/// and is in no inner loop.
fn flatten<'c>(
    nodes: Vec<Node<'c>>,
    order: &mut Vec<Value<'c>>,
    loops: &mut Vec<RangeInclusive<usize>>,
) -> Option<()> {
    for node in nodes {
        match node {
            Node::Block(block) => order.push(block),
            Node::Loop(inner) => {
                let ends_in_its_latch = matches!(inner.body.last(), Some(&Node::Block(last)) if inner.latches == [last]);
                (inner.is_reducible && ends_in_its_latch).then_some(())?;
                let start = order.len();
                flatten(inner.body, order, loops)?;
                loops.push(start..=order.len() - 1);
            }
        }
    }
    Some(())
}
