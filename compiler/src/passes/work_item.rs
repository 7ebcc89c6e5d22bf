//! Replaces the work-item hook with a parameter.
//!
//! The parameter points to a frame: a `clforge_work_item`. Once
//! the functions that take it are inlined, LLVM splits the frame into registers.

use std::collections::HashMap;

use clforge_catalog::abi;
use clforge_ir::{
    append_parameter, byte_offset, calls, delete_function, name, remove_attribute, replace_uses,
};
use inkwell::AddressSpace;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::values::{
    BasicValue, BasicValueEnum, CallSiteValue, FunctionValue, InstructionValue, PointerValue,
};

use crate::Error;

/// Where the address of local memory lies in the frame.
pub(super) const LOCAL_MEMORY_OFFSET: usize = std::mem::offset_of!(abi::WorkItem, local_memory);

fn hook<'c>(module: &Module<'c>) -> FunctionValue<'c> {
    let ty = module.get_context().ptr_type(AddressSpace::default()).fn_type(&[], false);
    module
        .get_function(abi::WORK_ITEM_HOOK)
        .unwrap_or_else(|| module.add_function(abi::WORK_ITEM_HOOK, ty, None))
}

/// Builds the address of the running work-group's local memory.
pub(crate) fn local_memory<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
) -> Result<PointerValue<'c>, clforge_ir::Error> {
    let frame = builder.build_call(hook(module), &[], "")?.try_as_basic_value().basic();
    let Some(BasicValueEnum::PointerValue(frame)) = frame else {
        return Err(clforge_ir::Error(format!("{} must return a pointer", abi::WORK_ITEM_HOOK)));
    };
    let offset = module.get_context().i64_type().const_int(LOCAL_MEMORY_OFFSET as u64, false);
    Ok(builder
        .build_load(frame.get_type(), byte_offset(builder, frame, offset), "")?
        .into_pointer_value())
}

/// Gives a last parameter for the frame to the kernels, and to each function that leads to the hook.
pub(crate) fn pass_as_parameter(module: &Module, kernels: &[String]) -> Result<(), Error> {
    let hook = hook(module);
    let kernels = kernels.iter().filter_map(|kernel| super::own_function(module, kernel).ok());
    let users = super::leading_to(module, kernels.chain([hook]));

    let pointer = module.get_context().ptr_type(AddressSpace::default());
    let old: Vec<_> = module
        .get_functions()
        .filter(|function| users.contains(function) && *function != hook)
        .collect();
    let new: HashMap<_, _> =
        old.iter().map(|&old| (old, append_parameter(module, old, pointer.into()))).collect();
    for function in old.iter().map(|old| new[old]) {
        // Clang says that the work-item functions read no memory, which is no longer so.
        remove_attribute(function, "memory");
        remove_attribute(function, "speculatable");
        let Some(frame) = function.get_last_param() else { continue };
        for (instruction, call) in calls(function).collect::<Vec<_>>() {
            match call.get_called_fn_value() {
                Some(callee) if callee == hook => replace_uses(instruction, frame),
                Some(callee) if new.contains_key(&callee) => {
                    call_with_frame(instruction, call, new[&callee], frame)?
                }
                _ => continue,
            }
            instruction.erase_from_basic_block();
        }
    }
    // A block's literal holds the address of its function, though clang calls that directly.
    let all_direct = module
        .get_functions()
        .flat_map(calls)
        .all(|(_, call)| call.get_called_fn_value().is_some());
    for function in old.into_iter().chain([hook]) {
        let address = function.as_global_value().as_pointer_value();
        match new.get(&function) {
            _ if address.get_first_use().is_none() => {}
            Some(&replacement) if all_direct => replace_uses(address, replacement),
            _ => {
                return Err(Error::Unsupported(
                    "the program calls through a function pointer, which OpenCL C does not allow"
                        .into(),
                ));
            }
        }
        delete_function(function);
    }
    Ok(())
}

fn call_with_frame<'c>(
    instruction: InstructionValue<'c>,
    call: CallSiteValue<'c>,
    callee: FunctionValue<'c>,
    frame: BasicValueEnum<'c>,
) -> Result<(), Error> {
    let builder = callee.get_type().get_context().create_builder();
    builder.position_before(&instruction);
    let arguments =
        (0..call.count_arguments()).filter_map(|index| instruction.get_operand(index)?.value());
    let arguments: Vec<_> = arguments.chain([frame]).map(Into::into).collect();
    if call.get_called_fn_type().get_return_type() != callee.get_type().get_return_type() {
        return Err(Error::Mismatch(format!(
            "{} is called with the wrong result type",
            name(callee)
        )));
    }
    let replacement = builder.build_call(callee, &arguments, "")?;
    replacement.set_call_convention(call.get_call_convention());
    for place in (0..call.count_arguments()).map(AttributeLoc::Param).chain([AttributeLoc::Return])
    {
        call.attributes(place)
            .into_iter()
            .for_each(|attribute| replacement.add_attribute(place, attribute));
    }
    replace_uses(instruction, replacement);
    Ok(())
}
