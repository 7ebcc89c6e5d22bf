//! Gives each kernel its entry point on a GPU.
//!
//! That takes the kernel's arguments, each `local` pointer as a 64-bit offset into the dynamic shared memory, and
//! last the `clforge_work_item` of the grid's first work-group.

use clforge_catalog::{Arch, Kernel, ParameterKind, Space, abi};
use clforge_ir::{attribute, by_value, byte_offset, freeze};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;
use inkwell::types::{AnyType, BasicType};
use inkwell::values::{BasicValueEnum, GlobalValue, PointerValue};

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

/// How a GPU takes an entry point.
struct Dialect {
    convention: LLVMCallConv,
    /// The attribute of a struct that is passed by value, and the address space of its pointer.
    structs: (&'static str, u16),
    /// The attribute that limits a work-group's size, and what stands before that size.
    limit: (&'static str, &'static str),
}

const PTX: Dialect = Dialect {
    convention: LLVMCallConv::LLVMPTXKernelCallConv,
    structs: ("byval", 0),
    limit: ("nvvm.maxntid", ""),
};

const AMD: Dialect = Dialect {
    convention: LLVMCallConv::LLVMAMDGPUKERNELCallConv,
    structs: ("byref", 4),
    limit: ("amdgpu-flat-work-group-size", "1,"),
};

pub(crate) fn add_entry<'c>(module: &Module<'c>, kernel: &Kernel, arch: Arch) -> Result<(), Error> {
    let (context, body) = (module.get_context(), own_function(module, &kernel.name)?);
    let dialect = if arch == Arch::Amdgcn { AMD } else { PTX };
    let empty = kernel.parameters.iter().find(|p| p.kind == ParameterKind::Value(0));
    if let Some(empty) = empty.filter(|_| arch == Arch::Nvptx) {
        return Err(Error::Unsupported(format!(
            "{} takes the empty {}, which PTX cannot pass",
            kernel.name, empty.type_name
        )));
    }
    inline::force_kernel(module, body);
    let kind = |index: u32| kernel.parameters.get(index as usize).map(|parameter| parameter.kind);
    let (word, id) = (context.i64_type(), Attribute::get_named_enum_kind_id);
    let item = word.array_type(size_of::<abi::WorkItem>() as u32 / 8).as_basic_type_enum();
    let struct_at = |index| if kind(index).is_some() { by_value(body, index) } else { Some(item) };
    let types = (0..).zip(body.get_type().get_param_types()).map(|(index, ty)| match kind(index) {
        Some(ParameterKind::Local) => word.into(),
        _ if struct_at(index).is_some() => context.ptr_type(dialect.structs.1.into()).into(),
        _ => ty,
    });

    let ty = context.void_type().fn_type(&types.collect::<Vec<_>>(), false);
    let entry = module.add_function(&abi::ptx_entry(&kernel.name), ty, None);
    entry.set_call_conventions(dialect.convention as u32);
    // With this promise, the assembler takes no more registers than the largest work-group can have.
    let most = kernel
        .required_group_size
        .map_or(1024, |sizes| sizes.into_iter().fold(1, u64::saturating_mul).min(1024));
    for wanted in [
        attribute(context, "convergent"),
        attribute(context, "nounwind"),
        context.create_string_attribute(dialect.limit.0, &format!("{}{most}", dialect.limit.1)),
    ] {
        entry.add_attribute(AttributeLoc::Function, wanted);
    }

    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(entry, ""));
    let (memory, flat) = (local_memory(module, &builder)?, context.ptr_type(Default::default()));
    let argument = |(index, value): (u32, BasicValueEnum<'c>)| match kind(index) {
        Some(ParameterKind::Local) => {
            Ok(byte_offset(&builder, memory, value.into_int_value()).into())
        }
        _ if struct_at(index).is_some() => {
            builder.build_pointer_cast(value.into_pointer_value(), flat, "").map(Into::into)
        }
        _ => Ok(value.into()),
    };
    let arguments = (0..).zip(entry.get_param_iter()).map(argument);
    let call = builder.build_call(body, &arguments.collect::<Result<Vec<_>, _>>()?, "")?;
    for index in (0..entry.count_params()).filter(|&i| kind(i) != Some(ParameterKind::Local)) {
        let place = AttributeLoc::Param(index);
        for kept in body.attributes(place) {
            entry.add_attribute(place, kept);
            call.add_attribute(place, kept);
        }
        if let Some(ty) = struct_at(index) {
            entry.remove_enum_attribute(place, id("byval"));
            let passing =
                context.create_type_attribute(id(dialect.structs.0), ty.as_any_type_enum());
            entry.add_attribute(place, passing);
        }
        match kind(index) {
            None => entry.add_attribute(place, context.create_enum_attribute(id("align"), 8)),
            // A descriptor stays the same throughout a launch, so LLVM may read each field once.
            Some(ParameterKind::Image(_)) => {
                entry.add_attribute(place, attribute(context, "noalias"))
            }
            _ => {}
        }
    }
    builder.build_return(None)?;
    Ok(())
}
