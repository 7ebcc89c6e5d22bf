//! Computes 8- and 16-bit integers in 32 bits, as drivers get the narrow operations wrong.
//!
//! NVIDIA's driver 580 miscompiles some, and fails to compile others. lavapipe 22.3 crashes on some, and can keep the
//! upper bits of a narrow value when it extends it. Afterwards, a narrow integer only passes through a `bitcast` or a call.
//!
//! NVIDIA's optimiser would narrow the operations again if it knew the masks. So they depend on a zero that it cannot know.
//!
//! ```llvm
//! %s = add i8 %a, %b
//! %x = zext i8 %s to i32   ; become
//! %s = add i32 %wide_a, %wide_b
//! %mask = xor i32 %zero, 255
//! %x = and i32 %s, %mask
//! ```

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntSGE, LLVMIntSGT, LLVMIntSLE, LLVMIntSLT};
use clforge_ir::{Builder, Value, instructions};

use super::columns::Column;
use super::long_integers::hidden_zero;
use super::regions::Region;
use super::resources::{Operation, Resources};
use crate::backend::spirv::legalize::each_instruction;
use crate::pipeline::Pass;

/// Builds a byte swap from those of its 16-bit parts, each as `x * 0x10001 >> 8`. NVIDIA's driver 580 recognises a 16-bit
/// one that is made of shifts, even within a wider one, and leaves its result undefined.
pub(super) const MULTIPLY_BYTE_SWAPS: Pass = Pass::new("multiply-byte-swaps", |c| {
    each_instruction(&c.module, |build, call| Ok(swap_bytes(build, call)))
});

fn swap_bytes<'c>(build: &Builder<'c>, call: Value<'c>) -> Option<Value<'c>> {
    call.callee().filter(|callee| callee.starts_with("llvm.bswap."))?;
    let (x, bits) = (call.operand(0), call.ty().bits()?);
    let shifted = |opcode, x: Value<'c>, by: u32| match by {
        0 => x,
        _ => build.binary(opcode, x, x.ty().constant(by.into())),
    };
    let parts = (0..bits).step_by(16).map(|start| {
        let word = build.resize(build.resize(shifted(LLVMLShr, x, start), 16, false), 32, false);
        let twice = build.binary(LLVMMul, word, build.integer(32, 0x1_0001));
        let swapped = build.resize(shifted(LLVMLShr, twice, 8), 16, false);
        shifted(LLVMShl, build.resize(swapped, bits, false), bits - 16 - start)
    });
    parts.reduce(|a, b| build.binary(LLVMOr, a, b))
}

pub(super) const WIDEN: Pass = Pass::new("widen-narrow-integers", |c| {
    each_instruction(&c.module, |build, instruction| Ok(widen(build, instruction)))?;
    let mut resources = c.notes.get::<Resources>();
    for body in c.module.get_functions().map(instructions) {
        let is_extension = |x: &&Value| x.is(&[LLVMZExt, LLVMSExt]) && is_narrow(x.operand(0));
        let extensions = Vec::from_iter(body.iter().filter(is_extension));
        if !extensions.is_empty() {
            let build = Builder::before(body[0]);
            let zero = hidden_zero(&build, unknown_word(&build, &mut resources));
            extensions.into_iter().for_each(|&extension| extend_in_word(extension, zero));
        }
    }
    c.notes.set(resources);
    Ok(c.machine.run(&c.module, "function(early-cse,adce)")?)
});

fn is_narrow(x: Value) -> bool {
    [8, 16].map(|bits| x.ty().with_bits(bits)).contains(&x.ty())
}

/// Extends an instruction's narrow operands to 32 bits, operates on those, and truncates the result.
fn widen<'c>(build: &Builder<'c>, instruction: Value<'c>) -> Option<Value<'c>> {
    let (ty, operands, opcode) = (instruction.ty(), instruction.operands(), instruction.opcode()?);
    if !is_narrow(instruction) && !operands.iter().copied().any(is_narrow) {
        return None;
    }
    let word = ty.with_bits(32);
    let wide = |index: usize, is_signed| build.resize(operands[index], 32, is_signed);
    let result = match opcode {
        LLVMPHI => widen_phi(build, instruction)?,
        LLVMUIToFP | LLVMSIToFP => {
            return Some(build.cast(opcode, wide(0, opcode == LLVMSIToFP), ty));
        }
        LLVMICmp => {
            let predicate = instruction.predicate();
            let is_signed = matches!(predicate, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE);
            build.compare(predicate, wide(0, is_signed), wide(1, is_signed))
        }
        LLVMTrunc | LLVMZExt | LLVMSExt => wide(0, opcode == LLVMSExt),
        LLVMFPToSI | LLVMFPToUI => build.cast(opcode, operands[0], word),
        LLVMSelect => build.select(operands[0], wide(1, false), wide(2, false)),
        LLVMSDiv | LLVMSRem => build.binary(opcode, wide(0, true), wide(1, true)),
        LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMURem | LLVMShl | LLVMLShr | LLVMAShr
        | LLVMAnd | LLVMOr | LLVMXor => {
            build.binary(opcode, wide(0, opcode == LLVMAShr), wide(1, false))
        }
        _ => match instruction.callee()?.strip_prefix("llvm.")?.split('.').next()? {
            "abs" => build.call("llvm.abs.i32", word, &[wide(0, true), build.integer(1, 0)]),
            name @ ("smin" | "smax" | "umin" | "umax") => {
                let operands = [0, 1].map(|index| wide(index, name.starts_with('s')));
                build.call(&format!("llvm.{name}.i32"), word, &operands)
            }
            _ => return None,
        },
    };
    Some(build.resize(result, ty.bits()?, opcode == LLVMSExt))
}

/// Builds a `phi` of words, and moves the builder past the block's last `phi`.
fn widen_phi<'c>(build: &Builder<'c>, phi: Value<'c>) -> Option<Value<'c>> {
    // A switch can have several edges to the block, which must bring the same value.
    let (wide, mut words) = (build.phi(phi.ty().with_bits(32)), HashMap::new());
    for (value, block) in phi.incoming() {
        let end = Builder::before(block.terminator()?);
        wide.add_edge(*words.entry(block).or_insert_with(|| end.resize(value, 32, false)), block);
    }
    build.move_before(phi.block().instructions().into_iter().find(|x| !x.is(&[LLVMPHI]))?);
    Some(wide)
}

/// Loads the first word of the launch's block, which every kind of shader has.
fn unknown_word<'c>(build: &Builder<'c>, resources: &mut Resources) -> Value<'c> {
    let load = resources.function(Operation::Load(Column::EVERY_WORD), vec![Region::Block]);
    let zero = build.integer(32, 0);
    build.call(&load, zero.ty(), &[zero; 4])
}

/// Turns the extension of a narrow integer into a mask, or into two shifts, of the word that it is part of.
fn extend_in_word<'c>(extension: Value<'c>, zero: Value<'c>) {
    let (build, narrow) = (Builder::before(extension), extension.operand(0));
    let source = if narrow.is(&[LLVMTrunc]) { narrow.operand(0) } else { narrow };
    let word = build.resize(source, 32, false);
    let hidden = |number: u32| build.binary(LLVMXor, zero, build.integer(32, number.into()));
    let spare = if narrow.ty().bits() == Some(8) { 24 } else { 16 };
    extension.erase(Some(if extension.is(&[LLVMSExt]) {
        build.binary(LLVMAShr, build.binary(LLVMShl, word, hidden(spare)), hidden(spare))
    } else {
        build.binary(LLVMAnd, word, hidden(u32::MAX >> spare))
    }));
}
