//! Calls of LLVM's C interface that inkwell lacks. They are unsafe because they take raw handles, each of which
//! comes from a live inkwell value.
#![allow(unsafe_code)]

mod layout;
mod values;
mod warnings;

use std::{ptr, slice};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMOpcode};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue, PointerValue};

pub(crate) use layout::Layout;
pub(crate) use values::*;
pub(crate) use warnings::with_warnings;

/// `FILE:LINE:COLUMN`, if the module has lines.
pub(crate) fn place_in_source(instruction: InstructionValue) -> Option<String> {
    let location = instruction.get_debug_location().filter(|location| location.get_line() != 0)?;
    let mut length = 0;
    // SAFETY: the instruction has a location. Its file's name has `length` bytes, and lives as long as the context.
    let file = unsafe {
        let start = LLVMGetDebugLocFilename(instruction.as_value_ref(), &mut length);
        (!start.is_null()).then(|| slice::from_raw_parts(start.cast::<u8>(), length as usize))?
    };
    Some(format!(
        "{}:{}:{}",
        String::from_utf8_lossy(file),
        location.get_line(),
        location.get_column()
    ))
}

/// Takes the metadata of one kind off an instruction.
pub(crate) fn remove_metadata(instruction: InstructionValue, kind: u32) {
    // SAFETY: a null node removes the attachment.
    unsafe { LLVMSetMetadata(instruction.as_value_ref(), kind, ptr::null_mut()) }
}

/// Gives the uses of each alias to what it names, and leaves the alias as dead code.
pub(crate) fn resolve_aliases(module: &Module) {
    // SAFETY: an alias has the type of what it names, and none is removed during the walk.
    unsafe {
        let mut alias = LLVMGetFirstGlobalAlias(module.as_mut_ptr());
        while !alias.is_null() {
            LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
            LLVMSetLinkage(alias, LLVMLinkage::LLVMInternalLinkage);
            alias = LLVMGetNextGlobalAlias(alias);
        }
    }
}

/// The pointers that an instruction or a constant expression offsets, casts or chooses among. Any other value has
/// none.
pub(crate) fn pointer_sources(pointer: PointerValue<'_>) -> Vec<PointerValue<'_>> {
    let value = pointer.as_value_ref();
    // SAFETY: each opcode is read from a value of its class, and has pointers as the operands that are taken.
    unsafe {
        let opcode = if !LLVMIsAInstruction(value).is_null() {
            LLVMGetInstructionOpcode(value)
        } else if !LLVMIsAConstantExpr(value).is_null() {
            LLVMGetConstOpcode(value)
        } else {
            return Vec::new();
        };
        let operands = match opcode {
            LLVMOpcode::LLVMGetElementPtr
            | LLVMOpcode::LLVMBitCast
            | LLVMOpcode::LLVMAddrSpaceCast => 0..1,
            LLVMOpcode::LLVMSelect => 1..3,
            LLVMOpcode::LLVMPHI => 0..LLVMGetNumOperands(value) as u32,
            _ => 0..0,
        };
        operands.map(|index| PointerValue::new(LLVMGetOperand(value, index))).collect()
    }
}
