//! Keeps the constants of a function that handles one x86 vector in memory, at their whole width.
//!
//! LLVM stores one lane and broadcasts it, which suits a loop. Outside one, and without AVX-512, it adds an instruction to
//! most of a math function's operations. A whole vector can be an operation's memory operand.

use std::collections::HashMap;

use clforge_ir::Opcode::{
    LLVMAdd, LLVMAnd, LLVMFAdd, LLVMFCmp, LLVMFMul, LLVMFSub, LLVMOr, LLVMSelect, LLVMXor,
};
use clforge_ir::{
    Builder, Function, Linkage, Module, Value, add_global, instructions, set_initializer, value_of,
};

/// Replaces the constants in the arithmetic of `function` by loads. No optimisation may follow.
pub(super) fn load_whole<'c>(module: &Module<'c>, function: Function<'c>) {
    let mut addresses = HashMap::new();
    // A comparison and its select become one minimum or maximum only if they have the same operands.
    let takes_memory = |it: &Value| {
        it.is(&[LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFCmp, LLVMAdd, LLVMAnd, LLVMOr, LLVMXor])
            || it.is(&[LLVMSelect])
            || it.callee().is_some_and(|callee| callee.starts_with("llvm.fma."))
    };
    for operation in instructions(function).into_iter().filter(takes_memory) {
        for (index, operand) in operation.operands().into_iter().enumerate() {
            let (ty, lanes) = (operand.ty(), operand.ty().lanes().unwrap_or(1));
            let bytes = lanes * ty.bits().unwrap_or(0) / 8;
            // Registers of all zeros or all ones cost nothing to make.
            let is_free = || operand.is_zero_or_undefined() || operand == ty.ones();
            if !operand.is_constant() || lanes == 1 || !matches!(bytes, 16 | 32) || is_free() {
                continue;
            }
            let address = *addresses.entry(operand).or_insert_with(|| {
                let global = add_global(module, "", ty, 0);
                set_initializer(global, operand);
                global.set_constant(true);
                global.set_linkage(Linkage::Private);
                global.set_unnamed_addr(true);
                global.set_alignment(bytes);
                value_of(global)
            });
            operation.set_operand(index, Builder::before(operation).load(ty, address));
        }
    }
}
