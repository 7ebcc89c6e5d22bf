//! Leaves halves as bits that only move, as Vulkan lets a device round them either way and flush them.
//!
//! Each operation runs on floats, between the library's conversions. A float has over twice a half's digits, so rounding
//! twice gives the rounded sum, product, quotient and root.
//!
//! ```llvm
//! %s = fadd half %a, %b   ; becomes
//! %s = call half @__truncsfhf2(float %sum_as_floats)
//! ```

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Module, Types, Value};

use crate::Error;
use crate::backend::spirv::legalize::each_instruction;
use crate::pipeline::Pass;

pub(super) const PASS: Pass =
    Pass::new("compute-halves-in-floats", |c| compute_in_floats(&c.module));

fn compute_in_floats(module: &Module) -> Result<(), Error> {
    let types = Types::of(module);
    let [half, float, double] = [types.half(), types.float(), types.double()];
    each_instruction(module, |build: &Builder, instruction| {
        let (operands, ty) = (instruction.operands(), instruction.ty());
        let has_half = ty == half || operands.iter().any(|operand| operand.ty() == half);
        let Some(opcode) = instruction.opcode().filter(|_| has_half) else { return Ok(None) };
        // Constants stay constants and equal operands stay equal, as `exact-arithmetic` looks for both.
        let mut extended = HashMap::new();
        let mut wide = |index: usize| {
            *extended.entry(operands[index]).or_insert_with_key(|&x| match x.is_constant() {
                true => build.cast(LLVMFPExt, x, float),
                false => build.call("__extendhfsf2", float, &[x]),
            })
        };
        let narrow = |x| {
            let helper = if Value::ty(x) == float { "__truncsfhf2" } else { "__truncdfhf2" };
            build.call(helper, half, &[x])
        };
        let intrinsic = instruction.callee().filter(|callee| callee.starts_with("llvm."));
        Ok(Some(match (opcode, intrinsic.as_deref().and_then(|name| name.strip_suffix(".f16"))) {
            (LLVMFNeg, _) => {
                let bits = build.cast(LLVMBitCast, operands[0], ty.with_bits(16));
                build.cast(LLVMBitCast, build.binary(LLVMXor, bits, build.integer(16, 0x8000)), ty)
            }
            (LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem, _) => {
                narrow(build.binary(opcode, wide(0), wide(1)))
            }
            (LLVMFCmp, _) => build.compare_reals(instruction.real_predicate(), wide(0), wide(1)),
            (LLVMFPExt | LLVMFPToSI | LLVMFPToUI, _) => build.cast(opcode, wide(0), ty),
            (LLVMFPTrunc, _) => narrow(operands[0]),
            // What a float cannot hold is beyond the largest half.
            (LLVMSIToFP | LLVMUIToFP, _) => narrow(build.cast(opcode, operands[0], float)),
            (_, Some("llvm.fma")) => {
                let [a, b, c] = [0, 1, 2].map(|index| build.cast(LLVMFPExt, wide(index), double));
                narrow(build.binary(LLVMFAdd, build.binary(LLVMFMul, a, b), c))
            }
            (_, Some(name)) => {
                let operands: Vec<_> = (0..operands.len() - 1).map(wide).collect();
                narrow(build.call(&format!("{name}.f32"), float, &operands))
            }
            _ => return Ok(None),
        }))
    })
}
