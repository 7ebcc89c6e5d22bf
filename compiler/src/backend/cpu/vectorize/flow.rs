//! The control flow of a work-item's function, in the order in which diverged lanes run its blocks.
//!
//! The earliest block that has lanes waiting runs next, so lanes reconverge as soon as they can. The blocks that may have
//! lanes waiting while one runs are its thread frontier (Diamos and others, 2011).

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use clforge_ir::Opcode::{LLVMBr, LLVMRet, LLVMUnreachable};
use clforge_ir::{Function, Value};

use super::budget::{Budget, MAX_BLOCKS};
use crate::backend::cpu::block_order::{self, Node};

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
    /// The places of each loop's blocks, from its header to its latch.
    pub(super) loops: Vec<RangeInclusive<usize>>,
}

impl<'c> Flow<'c> {
    /// Orders a function's blocks. `None` if there are too many, a loop has two entries or two latches, or a block
    /// ends in a `switch`.
    pub(super) fn of(function: Function<'c>) -> Option<Self> {
        (function.count_basic_blocks() as usize <= MAX_BLOCKS).then_some(())?;
        let (mut order, mut loops) = (Vec::new(), Vec::new());
        flatten(block_order::of(function), &mut order, &mut loops)?;

        let places: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let block = |&label: &Value<'c>| {
            let mut instructions = label.instructions();
            let branch =
                instructions.pop().filter(|last| last.is(&[LLVMBr, LLVMRet, LLVMUnreachable]))?;
            let mut successors = Vec::from_iter(branch.successors().iter().map(|to| places[to]));
            successors.dedup();
            if successors.is_empty() {
                successors.push(order.len());
            }
            Some(Block {
                label,
                instructions,
                condition: (successors.len() == 2).then(|| branch.operand(0)),
                successors,
            })
        };
        let blocks = order.iter().map(block).collect::<Option<_>>()?;
        Some(Self { blocks, loops })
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

    /// The frontier of each block, and of the exit. `may_diverge` says whether a condition may differ between lanes.
    /// `None` if the budget runs out.
    pub(super) fn frontiers(
        &self,
        may_diverge: impl Fn(Value<'c>) -> bool,
        budget: &Budget,
    ) -> Option<Vec<BTreeSet<usize>>> {
        let mut frontiers = vec![BTreeSet::new(); self.exit() + 1];
        let mut stale: BTreeSet<_> = (0..self.exit()).collect();
        while let Some(block) = stale.pop_first().filter(|&block| block != self.exit()) {
            for taken in
                self.outcomes(block, self.blocks[block].condition.is_some_and(&may_diverge))
            {
                let waiting: BTreeSet<_> = frontiers[block].iter().chain(taken).copied().collect();
                for next in candidates(&frontiers[block], taken) {
                    budget.spend(waiting.len())?;
                    let before = frontiers[next].len();
                    frontiers[next].extend(waiting.range(next + 1..));
                    stale.extend((frontiers[next].len() > before).then_some(next));
                }
            }
        }
        Some(frontiers)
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
