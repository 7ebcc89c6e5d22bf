//! Calls of LLVM's C interface. They are unsafe because they take raw handles: each handle here
//! comes from a live inkwell value, and the comments cover what else a call needs.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::context::{AsContextRef, Context};
use inkwell::llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, LLVMOpcode, LLVMTypeKind};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::types::{AsTypeRef, BasicTypeEnum};
use inkwell::values::{
    AsValueRef, BasicValue, BasicValueEnum, FunctionValue, GlobalValue, IntValue, MetadataValue,
    PointerValue,
};

use crate::{Error, instructions};

thread_local! {
    /// A context stays on its thread, so its errors can too.
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Takes over a message that LLVM allocated.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller passes a C string from LLVM, which nothing else frees.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

extern "C" fn record_error(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM passes a diagnostic that lives for the length of this call.
    unsafe {
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            let text = take_message(LLVMGetDiagInfoDescription(diagnostic));
            ERRORS.with_borrow_mut(|errors| errors.push(text));
        }
    }
}

/// Without a handler, LLVM ends the process on an error.
pub(crate) fn record_errors(context: &Context) {
    // SAFETY: the handler is a static function that ignores its pointer.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(record_error), ptr::null_mut()) }
}

/// Fails if the last call did, or reported an error.
pub(crate) fn outcome(failed: bool) -> Result<(), Error> {
    let errors = ERRORS.take();
    if failed || !errors.is_empty() { Err(Error(errors.join("\n"))) } else { Ok(()) }
}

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

/// inkwell's `link_in_module` leaves the context with a dangling diagnostic handler.
pub(crate) fn link<'c>(into: &Module<'c>, from: Module<'c>) -> Result<(), Error> {
    let source = from.as_mut_ptr();
    std::mem::forget(from);
    // SAFETY: the linker destroys `source`, which no longer has an owner.
    outcome(unsafe { LLVMLinkModules2(into.as_mut_ptr(), source) } != 0)
}

/// Makes every use of `old` use `new`, which has the same type.
pub fn replace_uses(old: impl AsValueRef, new: impl AsValueRef) {
    let (old, new) = (old.as_value_ref(), new.as_value_ref());
    // SAFETY: LLVM requires equal types, which the assertion checks.
    unsafe {
        assert_eq!(LLVMTypeOf(old), LLVMTypeOf(new));
        LLVMReplaceAllUsesWith(old, new);
    }
}

/// Builds `pointer + offset`, in bytes.
pub fn byte_offset<'c>(
    builder: &Builder<'c>,
    pointer: PointerValue<'c>,
    offset: IntValue<'c>,
) -> PointerValue<'c> {
    let byte = offset.get_type().get_context().i8_type().as_type_ref();
    // SAFETY: one index into bytes is valid for any pointer.
    unsafe {
        let (base, mut index) = (pointer.as_value_ref(), offset.as_value_ref());
        PointerValue::new(LLVMBuildGEP2(
            builder.as_mut_ptr(),
            byte,
            base,
            &mut index,
            1,
            c"".as_ptr(),
        ))
    }
}

/// Builds a `freeze`, which turns poison into some fixed value.
pub fn freeze<'c>(builder: &Builder<'c>, value: BasicValueEnum<'c>) -> BasicValueEnum<'c> {
    // SAFETY: any first-class value can be frozen, and the result has its type.
    unsafe {
        BasicValueEnum::new(LLVMBuildFreeze(
            builder.as_mut_ptr(),
            value.as_value_ref(),
            c"".as_ptr(),
        ))
    }
}

/// Ends the builder's block by calling `callee` with the parameters of `caller`, and returning the result. Unlike
/// inkwell, this takes SPIR-V's images, samplers and events.
pub fn forward<'c>(builder: &Builder<'c>, caller: FunctionValue<'c>, callee: FunctionValue<'c>) {
    assert_eq!(caller.get_type(), callee.get_type());
    let (builder, count) = (builder.as_mut_ptr(), caller.count_params());
    // SAFETY: the two have one type, so the parameters suit the call and its result suits the return.
    unsafe {
        let mut arguments: Vec<_> =
            (0..count).map(|index| LLVMGetParam(caller.as_value_ref(), index)).collect();
        let (ty, arguments) = (callee.get_type().as_type_ref(), arguments.as_mut_ptr());
        let call =
            LLVMBuildCall2(builder, ty, callee.as_value_ref(), arguments, count, c"".as_ptr());
        LLVMSetInstructionCallConv(call, callee.get_call_conventions());
        match LLVMGetTypeKind(LLVMTypeOf(call)) {
            LLVMTypeKind::LLVMVoidTypeKind => LLVMBuildRetVoid(builder),
            _ => LLVMBuildRet(builder, call),
        };
    }
}

/// Removes a function that nothing uses. The caller must drop its handles to it.
pub fn delete_function(function: FunctionValue) {
    assert!(function.as_global_value().as_pointer_value().get_first_use().is_none());
    // SAFETY: no IR refers to the function.
    unsafe { function.delete() }
}

/// Leaves a function with no blocks, ready for a new body. The caller must drop its handles into it.
pub fn delete_body(function: FunctionValue) {
    // SAFETY: no instruction has a use left when it is erased, and then no block has either.
    unsafe {
        for instruction in instructions(function).collect::<Vec<_>>() {
            let raw = instruction.as_value_ref();
            if !LLVMGetFirstUse(raw).is_null() {
                LLVMReplaceAllUsesWith(raw, LLVMGetPoison(LLVMTypeOf(raw)));
            }
            LLVMInstructionEraseFromParent(raw);
        }
        for block in function.get_basic_blocks() {
            LLVMDeleteBasicBlock(block.as_mut_ptr());
        }
    }
}

/// Moves a function's name, body and attributes to a new one with one more parameter. The old one
/// remains, as a nameless declaration, until its callers have been rewritten.
pub fn append_parameter<'c>(
    module: &Module<'c>,
    old: FunctionValue<'c>,
    ty: BasicTypeEnum<'c>,
) -> FunctionValue<'c> {
    let mut parameters = old.get_type().get_param_types();
    parameters.push(ty.into());
    let signature = crate::abi::function_type(
        module.get_context(),
        old.get_type().get_return_type(),
        &parameters,
    );
    let name = crate::name(old);
    old.as_global_value().set_name("");
    let new = module.add_function(&name, signature, Some(old.get_linkage()));
    new.set_call_conventions(old.get_call_conventions());
    for place in crate::inspect::attribute_places(old.count_params()) {
        old.attributes(place).into_iter().for_each(|attribute| new.add_attribute(place, attribute));
    }
    for (old, new) in old.get_param_iter().zip(new.get_param_iter()) {
        replace_uses(old, new);
    }
    for block in old.get_basic_blocks() {
        // SAFETY: the block leaves one function and at once joins another.
        unsafe {
            LLVMRemoveBasicBlockFromParent(block.as_mut_ptr());
            LLVMAppendExistingBasicBlock(new.as_value_ref(), block.as_mut_ptr());
        }
    }
    new
}

/// The type that a parameter points to, if it is `byval` or `byref`.
pub fn by_value(function: FunctionValue<'_>, index: u32) -> Option<BasicTypeEnum<'_>> {
    let mut kinds = ["byval", "byref"].into_iter().map(Attribute::get_named_enum_kind_id);
    let attribute =
        kinds.find_map(|kind| function.get_enum_attribute(AttributeLoc::Param(index), kind))?;
    // SAFETY: either always holds a sized type, which lives as long as the function's context.
    Some(unsafe { BasicTypeEnum::new(LLVMGetTypeAttributeValue(attribute.as_mut_ptr())) })
}

/// The metadata of this kind that is attached to a function.
pub fn function_metadata<'c>(function: FunctionValue<'c>, kind: &str) -> Option<MetadataValue<'c>> {
    let context = function.get_type().get_context();
    let kind = context.get_kind_id(kind);
    let mut count = 0;
    // SAFETY: the indices are below `count`, and the entries are freed after their last use.
    unsafe {
        let entries = LLVMGlobalCopyAllMetadata(function.as_value_ref(), &mut count);
        let found = (0..count as u32)
            .find(|&index| LLVMValueMetadataEntriesGetKind(entries, index) == kind);
        let node = found.map(|index| LLVMValueMetadataEntriesGetMetadata(entries, index));
        LLVMDisposeValueMetadataEntries(entries);
        node.map(|node| MetadataValue::new(LLVMMetadataAsValue(context.raw(), node)))
    }
}

/// Within `function`, replaces each of the `globals` by a value that `address` computes at the top
/// of the entry block. A constant expression over such a global becomes instructions there.
pub fn replace_globals<'c>(
    function: FunctionValue<'c>,
    globals: &[GlobalValue<'c>],
    address: impl FnMut(&Builder<'c>, usize) -> Result<PointerValue<'c>, Error>,
) -> Result<(), Error> {
    let body: Vec<_> = instructions(function).collect();
    let Some(first) = body.first() else { return Ok(()) };
    let builder = function.get_type().get_context().create_builder();
    builder.position_before(first);
    let globals = globals.iter().map(AsValueRef::as_value_ref).collect();
    let mut expander = Expander { builder, globals, address, done: HashMap::new() };
    for instruction in body.iter().map(AsValueRef::as_value_ref) {
        // SAFETY: the indices are in range, and `expand` keeps each operand's type.
        unsafe {
            for index in 0..LLVMGetNumOperands(instruction) as u32 {
                LLVMSetOperand(
                    instruction,
                    index,
                    expander.expand(LLVMGetOperand(instruction, index))?,
                );
            }
        }
    }
    Ok(())
}

struct Expander<'c, F> {
    builder: Builder<'c>,
    globals: Vec<LLVMValueRef>,
    address: F,
    done: HashMap<LLVMValueRef, LLVMValueRef>,
}

impl<'c, F: FnMut(&Builder<'c>, usize) -> Result<PointerValue<'c>, Error>> Expander<'c, F> {
    /// `value` must be live.
    unsafe fn expand(&mut self, value: LLVMValueRef) -> Result<LLVMValueRef, Error> {
        if let Some(&expanded) = self.done.get(&value) {
            return Ok(expanded);
        }
        let expanded = match self.globals.iter().position(|&global| global == value) {
            Some(index) => (self.address)(&self.builder, index)?.as_value_ref(),
            // SAFETY: the caller vouches for `value`.
            None if unsafe { LLVMIsAConstantExpr(value) }.is_null() => return Ok(value),
            // SAFETY: as above, and it is a constant expression.
            None => unsafe { self.expand_expression(value)? },
        };
        self.done.insert(value, expanded);
        Ok(expanded)
    }

    /// `value` must be a live constant expression.
    unsafe fn expand_expression(&mut self, value: LLVMValueRef) -> Result<LLVMValueRef, Error> {
        let (builder, name) = (self.builder.as_mut_ptr(), c"".as_ptr());
        // SAFETY: each instruction has the opcode and the operand types of a valid expression.
        unsafe {
            let old: Vec<_> = (0..LLVMGetNumOperands(value) as u32)
                .map(|index| LLVMGetOperand(value, index))
                .collect();
            let mut new =
                old.iter().map(|&operand| self.expand(operand)).collect::<Result<Vec<_>, _>>()?;
            if new == old {
                return Ok(value);
            }
            Ok(match (LLVMGetConstOpcode(value), &mut new[..]) {
                (LLVMOpcode::LLVMGetElementPtr, [base, indices @ ..]) => {
                    let element = LLVMGetGEPSourceElementType(value);
                    LLVMBuildGEP2(
                        builder,
                        element,
                        *base,
                        indices.as_mut_ptr(),
                        indices.len() as u32,
                        name,
                    )
                }
                (opcode, &mut [operand]) => {
                    LLVMBuildCast(builder, opcode, operand, LLVMTypeOf(value), name)
                }
                (
                    opcode @ (LLVMOpcode::LLVMAdd | LLVMOpcode::LLVMSub | LLVMOpcode::LLVMXor),
                    &mut [a, b],
                ) => LLVMBuildBinOp(builder, opcode, a, b, name),
                (opcode, _) => {
                    return Err(Error(format!(
                        "cannot expand a constant {opcode:?} of a variable's address"
                    )));
                }
            })
        }
    }
}
