//! Reads, makes and removes functions.

use std::ptr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::LLVMConsumeError;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPassesOnFunction;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;

use super::c_string;
use super::types::ty;
use super::value::value;
use crate::{
    Error, Function, Kind, Module, Opcode, Type, Value, attributes, parameter_attributes,
    result_attributes, value_of,
};

/// LLVM's numbers for the calling conventions that clforge meets.
pub mod calling_convention {
    use inkwell::llvm_sys::LLVMCallConv::*;

    /// The target's default.
    pub const C: u32 = LLVMCCallConv as u32;
    /// `spir_func`.
    pub const SPIR_FUNCTION: u32 = LLVMSPIRFUNCCallConv as u32;
    /// `spir_kernel`.
    pub const SPIR_KERNEL: u32 = LLVMSPIRKERNELCallConv as u32;
    /// `ptx_kernel`.
    pub const PTX_KERNEL: u32 = LLVMPTXKernelCallConv as u32;
    /// `amdgpu_kernel`.
    pub const AMDGPU_KERNEL: u32 = LLVMAMDGPUKERNELCallConv as u32;
}

/// A function's symbol.
pub fn name(function: Function) -> String {
    value_of(function).name()
}

/// Whether a function has a body, read or not.
pub fn is_defined(function: Function) -> bool {
    !function.as_global_value().is_declaration()
}

/// A function's type.
pub fn signature(function: Function<'_>) -> Type<'_> {
    // SAFETY: a function is a global value.
    ty(unsafe { LLVMGlobalGetValueType(value_of(function).0) })
}

/// A function's parameters.
pub fn parameters(function: Function<'_>) -> Vec<Value<'_>> {
    // SAFETY: each index is below the number of parameters.
    let parameter = |index| value(unsafe { LLVMGetParam(value_of(function).0, index) });
    (0..function.count_params()).map(parameter).collect()
}

/// A function's blocks, as they are now. The entry is first.
pub fn blocks(function: Function<'_>) -> Vec<Value<'_>> {
    // SAFETY: any block is a value.
    function
        .get_basic_block_iter()
        .map(|block| value(unsafe { LLVMBasicBlockAsValue(block.as_mut_ptr()) }))
        .collect()
}

/// A function's instructions in order, as they are now.
pub fn instructions(function: Function<'_>) -> Vec<Value<'_>> {
    blocks(function).into_iter().flat_map(Value::instructions).collect()
}

/// The calls in a function, as they are now.
pub fn calls(function: Function<'_>) -> Vec<Value<'_>> {
    let mut all = instructions(function);
    all.retain(|instruction| instruction.opcode() == Some(Opcode::LLVMCall));
    all
}

/// Adds an external function with no body. If the name is taken, LLVM adds a suffix to it.
pub fn add_function<'c>(module: &Module<'c>, name: &str, signature: Type<'c>) -> Function<'c> {
    assert!(signature.kind() == Kind::LLVMFunctionTypeKind);
    // SAFETY: the type is that of a function.
    let new = unsafe { LLVMAddFunction(module.as_mut_ptr(), c_string(name).as_ptr(), signature.0) };
    value(new).as_function().expect("LLVM returns a function")
}

/// The function of this name, which is added if the module has none.
pub fn declare<'c>(module: &Module<'c>, name: &str, signature: Type<'c>) -> Function<'c> {
    module.get_function(name).unwrap_or_else(|| add_function(module, name, signature))
}

/// Removes a function that nothing uses. The caller must drop its handles to it.
pub fn delete_function(function: Function) {
    assert!(!value_of(function).is_used());
    // SAFETY: no IR refers to the function.
    unsafe { function.delete() }
}

/// Leaves a function with no blocks, ready for a new body. The caller must drop its handles into it.
pub fn delete_body(function: Function) {
    instructions(function).into_iter().for_each(|instruction| instruction.erase(None));
    for block in function.get_basic_blocks() {
        // SAFETY: no branch to the block is left.
        unsafe { LLVMDeleteBasicBlock(block.as_mut_ptr()) }
    }
}

/// Puts a constant before a function's code. Inlining does not copy it.
pub fn set_prefix<'c>(function: Function<'c>, constant: Value<'c>) {
    assert!(constant.is_constant());
    // SAFETY: the handles are a function and a constant.
    unsafe { LLVMSetPrefixData(value_of(function).0, constant.0) }
}

/// Moves a function's name, body and attributes to a new one with one more parameter. The old one
/// remains, as a nameless declaration, until its callers have been rewritten.
pub fn append_parameter<'c>(module: &Module<'c>, old: Function<'c>, ty: Type<'c>) -> Function<'c> {
    let (symbol, types) = (name(old), [signature(old).parameters(), vec![ty]].concat());
    old.as_global_value().set_name("");
    let new = add_function(module, &symbol, signature(old).result().function(&types));
    new.set_linkage(old.get_linkage());
    new.set_call_conventions(old.get_call_conventions());
    attributes(new).copy_from(attributes(old));
    result_attributes(new).copy_from(result_attributes(old));
    for (index, (from, to)) in parameters(old).into_iter().zip(parameters(new)).enumerate() {
        parameter_attributes(new, index).copy_from(parameter_attributes(old, index));
        from.replace(to);
    }
    for block in old.get_basic_blocks() {
        // SAFETY: the block leaves one function and at once joins another.
        unsafe {
            LLVMRemoveBasicBlockFromParent(block.as_mut_ptr());
            LLVMAppendExistingBasicBlock(value_of(new).0, block.as_mut_ptr());
        }
    }
    new
}

/// Runs a pipeline, written as for `opt -passes`, on one function. The passes know nothing of the target.
pub fn run_on_function(function: Function, pipeline: &str) -> Result<(), Error> {
    run_with_machine(function, pipeline, None)
}

pub(crate) fn run_with_machine(
    function: Function,
    pipeline: &str,
    machine: Option<&TargetMachine>,
) -> Result<(), Error> {
    let (text, options) = (c_string(pipeline), PassBuilderOptions::create());
    // SAFETY: the target machine may be null. An error is ours, and is freed.
    unsafe {
        let error = LLVMRunPassesOnFunction(
            value_of(function).0,
            text.as_ptr(),
            machine.map_or(ptr::null_mut(), TargetMachine::as_mut_ptr),
            options.as_mut_ptr(),
        );
        if error.is_null() {
            return Ok(());
        }
        LLVMConsumeError(error);
    }
    Err(Error(format!("LLVM lacks a pass of {pipeline}")))
}
