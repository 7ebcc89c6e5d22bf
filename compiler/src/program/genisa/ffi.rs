//! Calls of LLVM's C interface that inkwell lacks. They are unsafe because they take raw handles, each of which
//! comes from a live inkwell value.
#![allow(unsafe_code)]

use inkwell::llvm_sys::core::*;
use inkwell::values::{AsValueRef, FunctionValue};

/// Attaches all the metadata of one function to another.
pub(super) fn copy_metadata(from: FunctionValue, to: FunctionValue) {
    let mut count = 0;
    // SAFETY: the indices are below `count`, and the entries are freed after their last use.
    unsafe {
        let entries = LLVMGlobalCopyAllMetadata(from.as_value_ref(), &mut count);
        for index in 0..count as u32 {
            let kind = LLVMValueMetadataEntriesGetKind(entries, index);
            let node = LLVMValueMetadataEntriesGetMetadata(entries, index);
            LLVMGlobalSetMetadata(to.as_value_ref(), kind, node);
        }
        LLVMDisposeValueMetadataEntries(entries);
    }
}

/// Attaches a node that holds one int. As a value, which is all that inkwell has, that would be the int itself.
pub(super) fn attach_number(function: FunctionValue, kind: &str, number: u32) {
    let context = function.get_type().get_context();
    let number = context.i32_type().const_int(number.into(), false);
    // SAFETY: the node has the one operand that is passed, and both belong to the function's context.
    unsafe {
        let mut operand = LLVMValueAsMetadata(number.as_value_ref());
        let node = LLVMMDNodeInContext2(context.raw(), &mut operand, 1);
        LLVMGlobalSetMetadata(function.as_value_ref(), context.get_kind_id(kind), node);
    }
}
