//! Reads and links modules. inkwell's own ways of doing so lose errors.

use std::{ptr, slice};

use inkwell::context::AsContextRef;
use inkwell::llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::memory_buffer::MemoryBuffer;

use super::diagnostics::outcome;
use super::shim::{
    clforge_ir_adapt_debug_info, clforge_ir_complete_debug_info, clforge_ir_keep_debuggable,
    clforge_ir_make_portable,
};
use super::take_message;
use crate::{Error, Module};

/// Unlike inkwell's, this copy needs no terminating zero in `bytes`.
fn buffer(bytes: &[u8]) -> MemoryBuffer<'static> {
    // SAFETY: LLVM copies exactly `bytes`, and the new buffer has no other owner.
    unsafe {
        MemoryBuffer::new(LLVMCreateMemoryBufferWithMemoryRangeCopy(
            bytes.as_ptr().cast(),
            bytes.len(),
            c"".as_ptr(),
        ))
    }
}

pub(crate) fn contents(buffer: &MemoryBuffer) -> Vec<u8> {
    let buffer = buffer.as_mut_ptr();
    // SAFETY: the start and the size describe the buffer, which outlives the copy.
    unsafe {
        slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec()
    }
}

/// A lazy module reads a function's body only when the linker needs it.
pub(crate) fn read_bitcode<'c>(
    context: impl AsContextRef<'c>,
    bytes: &[u8],
    lazy: bool,
) -> Result<Module<'c>, Error> {
    let buffer = buffer(bytes);
    let read = if lazy { LLVMGetBitcodeModuleInContext2 } else { LLVMParseBitcodeInContext2 };
    let mut module = ptr::null_mut();
    // SAFETY: on success `module` is new and ours. A lazy one then owns the buffer.
    unsafe {
        outcome(read(context.as_ctx_ref(), buffer.as_mut_ptr(), &mut module) != 0)?;
        if lazy {
            std::mem::forget(buffer);
        }
        Ok(Module::new(module))
    }
}

pub(crate) fn read_text<'c>(
    context: impl AsContextRef<'c>,
    text: &[u8],
) -> Result<Module<'c>, Error> {
    let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the call only borrows the buffer, and sets either the module or the message.
    unsafe {
        if LLVMParseIRInContext2(
            context.as_ctx_ref(),
            buffer(text).as_mut_ptr(),
            &mut module,
            &mut message,
        ) != 0
        {
            return Err(Error(take_message(message).trim_start_matches([':', ' ']).into()));
        }
        Ok(Module::new(module))
    }
}

/// Rewrites the debug information of a spir64 module for a debugger on a CPU.
pub fn adapt_debug_info(module: &Module) {
    // SAFETY: the module is live, and only gains instructions.
    unsafe {
        clforge_ir_adapt_debug_info(module.as_mut_ptr(), clforge_catalog::Space::Local as u32)
    }
}

/// Makes each function that has debug information `optnone`, with its variables at addresses that are on the stack.
pub fn keep_debuggable(module: &Module) {
    // SAFETY: the module is live, and only gains instructions.
    unsafe { clforge_ir_keep_debuggable(module.as_mut_ptr()) }
}

/// Gives debug information to the functions that lead to one that has it, so that inlining keeps its lines.
pub fn complete_debug_info(module: &Module) {
    // SAFETY: the module is live, and only gains metadata.
    unsafe { clforge_ir_complete_debug_info(module.as_mut_ptr()) }
}

/// Drops the attributes, flags and metadata that LLVM 16 cannot read. The caller must drop its handles to instructions
/// and to intrinsics.
pub fn make_portable(module: &Module) {
    // SAFETY: the module is live.
    unsafe { clforge_ir_make_portable(module.as_mut_ptr()) }
}

/// inkwell's `link_in_module` leaves the context with a dangling diagnostic handler.
pub(crate) fn link<'c>(into: &Module<'c>, from: Module<'c>) -> Result<(), Error> {
    let source = from.as_mut_ptr();
    std::mem::forget(from);
    // SAFETY: the linker destroys `source`, which no longer has an owner.
    outcome(unsafe { LLVMLinkModules2(into.as_mut_ptr(), source) } != 0)
}
