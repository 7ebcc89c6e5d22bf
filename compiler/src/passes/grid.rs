//! Gives each kernel its entry point on a GPU.
//!
//! That takes the kernel's arguments, each `local` pointer as a 64-bit offset into the dynamic shared memory, and
//! last the `clforge_work_item` of the grid's first work-group.

use clforge_catalog::{Kernel, ParameterKind, Space, abi};
use clforge_ir::{attribute, byte_offset, freeze};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;
use inkwell::types::AnyType;
use inkwell::values::{GlobalValue, PointerValue};

use super::{inline, own_function};
use crate::Error;

pub(crate) const DYNAMIC_MEMORY: &str = "__clforge_dynamic_memory";

fn dynamic_memory<'c>(module: &Module<'c>) -> GlobalValue<'c> {
    module.get_global(DYNAMIC_MEMORY).unwrap_or_else(|| {
        let (bytes, local) =
            (module.get_context().i8_type().array_type(0), AddressSpace::from(Space::Local as u16));
        let memory = module.add_global(bytes, Some(local), DYNAMIC_MEMORY);
        memory.set_alignment(abi::MAX_ALIGNMENT as u32);
        memory
    })
}

/// Builds the address of the work-group's local memory.
pub(crate) fn local_memory<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
) -> Result<PointerValue<'c>, clforge_ir::Error> {
    let generic = module.get_context().ptr_type(AddressSpace::default());
    let start = dynamic_memory(module).as_pointer_value().const_address_space_cast(generic);
    // The frozen zero keeps it from being a constant for now. A frozen pointer would hide its address space.
    let zero = freeze(builder, module.get_context().i64_type().const_zero().into());
    Ok(byte_offset(builder, start, zero.into_int_value()))
}

pub(crate) fn add_entry(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (context, body) = (module.get_context(), own_function(module, &kernel.name)?);
    if let Some(empty) =
        kernel.parameters.iter().find(|parameter| parameter.kind == ParameterKind::Value(0))
    {
        return Err(Error::Unsupported(format!(
            "{} takes the empty {}, which PTX cannot pass",
            kernel.name, empty.type_name
        )));
    }
    inline::force_kernel(module, body);
    let is_local = |index: usize| {
        kernel.parameters.get(index).is_some_and(|parameter| parameter.kind == ParameterKind::Local)
    };
    let (word, mut types) = (context.i64_type(), body.get_type().get_param_types());
    (0..types.len()).filter(|&index| is_local(index)).for_each(|index| types[index] = word.into());

    let entry = module.add_function(
        &abi::ptx_entry(&kernel.name),
        context.void_type().fn_type(&types, false),
        None,
    );
    entry.set_call_conventions(LLVMCallConv::LLVMPTXKernelCallConv as u32);
    // With this promise, the assembler takes no more registers than the largest work-group can have.
    let most = kernel
        .required_group_size
        .map_or(1024, |sizes| sizes.into_iter().fold(1, u64::saturating_mul).min(1024));
    for wanted in [
        attribute(context, "convergent"),
        attribute(context, "nounwind"),
        context.create_string_attribute("nvvm.maxntid", &most.to_string()),
    ] {
        entry.add_attribute(AttributeLoc::Function, wanted);
    }
    let (item, kind) =
        (word.array_type(size_of::<abi::WorkItem>() as u32 / 8), Attribute::get_named_enum_kind_id);
    for wanted in [
        context.create_type_attribute(kind("byval"), item.as_any_type_enum()),
        context.create_enum_attribute(kind("align"), 8),
    ] {
        entry.add_attribute(AttributeLoc::Param(kernel.parameters.len() as u32), wanted);
    }

    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(entry, ""));
    let memory = local_memory(module, &builder)?;
    let arguments =
        entry.get_param_iter().enumerate().map(|(index, value)| match is_local(index) {
            true => byte_offset(&builder, memory, value.into_int_value()).into(),
            false => value.into(),
        });
    let call = builder.build_call(body, &arguments.collect::<Vec<_>>(), "")?;
    for index in (0..kernel.parameters.len()).filter(|&index| !is_local(index)) {
        let place = AttributeLoc::Param(index as u32);
        for kept in body.attributes(place) {
            entry.add_attribute(place, kept);
            call.add_attribute(place, kept);
        }
    }
    // A descriptor stays the same throughout a launch, so LLVM may read each field once.
    for (index, _) in (0..)
        .zip(&kernel.parameters)
        .filter(|(_, parameter)| matches!(parameter.kind, ParameterKind::Image(_)))
    {
        entry.add_attribute(AttributeLoc::Param(index), attribute(context, "noalias"));
    }
    builder.build_return(None)?;
    Ok(())
}
