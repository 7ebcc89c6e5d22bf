//! Bounds the time that vectorising a kernel adds to a build. A kernel that is over a limit stays scalar.
//!
//! The limits count work and code, never time, so a kernel is built alike on every machine.

use std::cell::Cell;

use clforge_ir::{Function, Opcode, blocks, instructions};

use super::stop::Stop;

/// The most blocks in the kernel, and the most instructions.
const MAX_BLOCKS: usize = 1000;
pub(super) const MAX_INSTRUCTIONS: usize = 30_000;
/// The most steps of one analysis. A step visits an instruction, a block or a member of a frontier.
const MAX_STEPS: usize = 2_000_000;

// Nearly all the time goes to LLVM's passes on the vector function. Some take time in the square of its blocks, and
// the code generator makes a copy for each operand of a `phi`.
const MAX_VECTOR_BLOCKS: u32 = 4000;
const MAX_VECTOR_INSTRUCTIONS: usize = 80_000;
const MAX_PHI_OPERANDS: usize = 30_000;

pub(super) const TOO_LARGE: &str = "its vector code would be too large";

/// The steps that an analysis has left.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new() -> Self {
        Self(Cell::new(MAX_STEPS))
    }

    /// Takes some steps from the budget.
    pub(super) fn spend(&self, steps: usize) -> Result<(), Stop> {
        self.0.set(self.0.get().checked_sub(steps).ok_or(Stop::because(TOO_LARGE))?);
        Ok(())
    }
}

/// Checks that a scalar function is small enough to vectorise, and otherwise blames the place where it passes a limit.
pub(super) fn check_scalar(function: Function) -> Result<(), Stop> {
    let over = blocks(function).get(MAX_BLOCKS).and_then(|block| block.terminator());
    match over.or_else(|| instructions(function).get(MAX_INSTRUCTIONS).copied()) {
        Some(instruction) => Err(Stop::at(instruction, TOO_LARGE)),
        None => Ok(()),
    }
}

/// Turns the variables of a new vector function into registers, and checks that it is small enough to optimise.
pub(super) fn promote_and_check(function: Function) -> Result<(), Stop> {
    if function.count_basic_blocks() <= MAX_VECTOR_BLOCKS {
        clforge_ir::run_on_function(function, "mem2reg,adce")?;
        let instructions = instructions(function);
        let phis = instructions.iter().filter(|each| each.is(&[Opcode::LLVMPHI]));
        if instructions.len() <= MAX_VECTOR_INSTRUCTIONS
            && phis.map(|phi| phi.operands().len()).sum::<usize>() <= MAX_PHI_OPERANDS
        {
            return Ok(());
        }
    }
    Err(Stop::because(TOO_LARGE))
}
