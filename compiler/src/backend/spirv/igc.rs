//! Avoids two things that Intel's graphics compiler, IGC, cannot read.

use clforge_ir::Opcode::{self, LLVMICmp};
use clforge_ir::Predicate::LLVMIntNE;
use clforge_ir::{Builder, Module, Value, instructions};

use super::legalize::each_instruction;
use crate::Error;
use crate::pipeline::Pass;

/// Compares pointers as numbers, as IGC lacks `OpPtrEqual` and `OpPtrNotEqual`: `icmp eq ptr` becomes `icmp eq i64`.
pub(super) const COMPARE_ADDRESSES: Pass =
    Pass::new("compare-addresses", |c| compare_addresses(&c.module));

/// Widens each `phi` of a vector of booleans, on which IGC crashes: `phi <4 x i1>` becomes `phi <4 x i32>`.
pub(super) const WIDEN_MASK_PHIS: Pass =
    Pass::new("widen-mask-phis", |c| widen_mask_phis(&c.module));

fn compare_addresses(module: &Module) -> Result<(), Error> {
    each_instruction(module, |build, instruction| {
        if instruction.opcode() != Some(LLVMICmp) || !instruction.operand(0).ty().is_pointer() {
            return Ok(None);
        }
        let [a, b] = [0, 1].map(|index| {
            build.cast(
                Opcode::LLVMPtrToInt,
                instruction.operand(index),
                instruction.ty().with_bits(64),
            )
        });
        Ok(Some(build.compare(instruction.predicate(), a, b)))
    })
}

fn widen_mask_phis(module: &Module) -> Result<(), Error> {
    let is_phi = |each: Value| each.opcode() == Some(Opcode::LLVMPHI);
    each_instruction(module, |build, phi| {
        if !is_phi(phi) || phi.ty().lanes().is_none() || phi.ty().bits() != Some(1) {
            return Ok(None);
        }
        // What is no instruction is there from the start of the function.
        let all = instructions(phi.function());
        let after = |value| {
            let start = all.iter().position(|&each| each == value).map_or(0, |at| at + 1);
            Builder::before(
                *all[start..].iter().find(|&&each| !is_phi(each)).expect("a block has an end"),
            )
        };
        let masks = phi.operands().into_iter().map(|mask| after(mask).resize(mask, 32, false));
        let wide = build.phi(phi.ty().with_bits(32));
        wide.add_incoming(phi, &Vec::from_iter(masks));
        Ok(Some(after(phi).compare(LLVMIntNE, wide, wide.ty().zero())))
    })
}
