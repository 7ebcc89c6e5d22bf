//! Finds and copies sets of blocks.

use std::collections::{HashMap, HashSet};

use clforge_ir::Opcode::LLVMPHI;
use clforge_ir::{Builder, Function, Value, cycles};

/// The blocks of a loop, with the header first.
pub(super) struct Loop<'c> {
    pub(super) blocks: Vec<Value<'c>>,
    members: HashSet<Value<'c>>,
    pub(super) is_innermost: bool,
}

impl<'c> Loop<'c> {
    pub(super) fn all(function: Function<'c>) -> Vec<Self> {
        let cycles = cycles(function);
        let describe = |(index, cycle): (usize, &clforge_ir::Cycle<'c>)| Self {
            blocks: cycle.blocks.clone(),
            members: cycle.blocks.iter().copied().collect(),
            is_innermost: cycles.get(index + 1).is_none_or(|next| next.depth <= cycle.depth),
        };
        cycles.iter().enumerate().map(describe).collect()
    }

    pub(super) fn has_block(&self, block: Value<'c>) -> bool {
        self.members.contains(&block)
    }

    /// Whether a value is an instruction of the loop.
    pub(super) fn defines(&self, value: Value<'c>) -> bool {
        value.opcode().is_some() && self.has_block(value.block())
    }

    pub(super) fn instructions(&self) -> Vec<Value<'c>> {
        self.blocks.iter().flat_map(|block| block.instructions()).collect()
    }

    /// The branches that may leave the loop.
    pub(super) fn exits(&self) -> Vec<Value<'c>> {
        let branches = self.blocks.iter().filter_map(|block| block.terminator());
        branches.filter(|it| it.successors().into_iter().any(|to| !self.has_block(to))).collect()
    }
}

/// The first instruction of a block that is no `phi`.
pub(super) fn first_after_phis(block: Value<'_>) -> Value<'_> {
    block
        .instructions()
        .into_iter()
        .find(|each| !each.is(&[LLVMPHI]))
        .expect("a block has a terminator")
}

/// A builder for what is to follow an instruction that is no terminator.
pub(super) fn after(instruction: Value<'_>) -> Builder<'_> {
    let next = instruction.next_instruction().filter(|next| !next.is(&[LLVMPHI]));
    Builder::before(next.unwrap_or_else(|| first_after_phis(instruction.block())))
}

/// Copies blocks to the end of the builder's function, and adds each block and instruction to `copies`. What `copies`
/// already has is not copied, and its uses get the value given there. A `phi` keeps only its edges from the copied
/// blocks, and from `entry`, which `copies` must then have.
pub(super) fn copy<'c>(
    build: &Builder<'c>,
    blocks: &[Value<'c>],
    entry: Option<Value<'c>>,
    copies: &mut HashMap<Value<'c>, Value<'c>>,
) {
    copies.extend(blocks.iter().map(|&block| (block, build.block())));
    let (sources, mut pairs) =
        (HashSet::<_>::from_iter(blocks.iter().copied().chain(entry)), Vec::new());
    for block in blocks {
        build.enter(copies[block]);
        for old in block.instructions().into_iter().filter(|old| !copies.contains_key(old)) {
            let new = if old.is(&[LLVMPHI]) {
                build.phi(old.ty())
            } else {
                build.copy(old, &old.operands())
            };
            pairs.push((old, new));
        }
    }
    copies.extend(pairs.iter().copied());
    let copy_of = |old| copies.get(&old).copied().unwrap_or(old);
    for (old, new) in pairs {
        if old.is(&[LLVMPHI]) {
            let edges = old.incoming().into_iter().filter(|(_, from)| sources.contains(from));
            edges.for_each(|(value, from)| new.add_edge(copy_of(value), copy_of(from)));
        } else {
            old.operands()
                .into_iter()
                .enumerate()
                .for_each(|(index, each)| new.set_operand(index, copy_of(each)));
        }
    }
}
