//! Bounds the time that vectorising a kernel adds to a build. A kernel that is over a limit stays scalar.
//!
//! The limits count work and code, never time, so a kernel is built alike on every machine.

use std::cell::Cell;

use clforge_ir::{Function, Opcode, instructions};

/// The most blocks in the kernel.
pub(super) const MAX_BLOCKS: usize = 1000;
/// The most steps in finding the frontiers and the shapes. A step visits an instruction or a member of a frontier.
const MAX_STEPS: usize = 2_000_000;

// Nearly all the time goes to LLVM's passes on the vector function. Some take time in the square of its blocks, and
// the code generator makes a copy for each operand of a `phi`.
const MAX_VECTOR_BLOCKS: u32 = 1500;
const MAX_VECTOR_INSTRUCTIONS: usize = 50_000;
const MAX_PHI_OPERANDS: usize = 20_000;

/// The steps that the analysis of a kernel has left.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new() -> Self {
        Self(Cell::new(MAX_STEPS))
    }

    /// Takes some steps from the budget. `None` if too few are left.
    pub(super) fn spend(&self, steps: usize) -> Option<()> {
        self.0.get().checked_sub(steps).map(|left| self.0.set(left))
    }
}

/// Whether a vector function is small enough for its variables to become registers.
pub(super) fn has_few_blocks(function: Function) -> bool {
    function.count_basic_blocks() <= MAX_VECTOR_BLOCKS
}

/// Whether a vector function is small enough to optimise, once its variables are registers.
pub(super) fn has_little_code(function: Function) -> bool {
    let instructions = instructions(function);
    let phis = instructions.iter().filter(|each| each.opcode() == Some(Opcode::LLVMPHI));
    instructions.len() <= MAX_VECTOR_INSTRUCTIONS
        && phis.map(|phi| phi.operands().len()).sum::<usize>() <= MAX_PHI_OPERANDS
}
