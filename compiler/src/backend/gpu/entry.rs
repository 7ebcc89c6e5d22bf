//! Gives each kernel its entry point on a GPU.
//!
//! That takes the kernel's arguments, each `local` pointer as a 64-bit offset into the dynamic shared memory, and
//! last the `clforge_work_item` of the grid's first work-group.
//!
//! ```llvm
//! define void @k.cl(ptr addrspace(1) %p, ptr %tile, ptr %frame)   ; gets the caller
//! define ptx_kernel void @__clforge_launch_k(ptr addrspace(1) %p, i64 %tile_offset, ptr byval(...) %frame)
//! ```

use clforge_catalog::{Kernel, ParameterKind, Space, abi};
use clforge_ir::{
    Builder, Global, Module, Types, Value, add_function, add_global, attributes, by_value,
    parameter_attributes, parameters, signature, value_of,
};

use crate::Error;
use crate::passes::{inline, own_function};
use crate::pipeline::Compilation;

/// The name of the pass that calls [`add_all`], which each back end gives its own dialect.
pub(crate) const NAME: &str = "add-entry-points";
pub(super) const DYNAMIC_MEMORY: &str = "__clforge_dynamic_memory";

/// How a GPU takes an entry point.
pub(crate) struct Dialect {
    pub(crate) convention: u32,
    /// The attribute of a struct that is passed by value, and the address space of its pointer.
    pub(crate) structs: (&'static str, u32),
    /// The attribute that limits a work-group's size, and what stands before that size.
    pub(crate) limit: (&'static str, &'static str),
}

fn dynamic_memory<'c>(module: &Module<'c>) -> Global<'c> {
    module.get_global(DYNAMIC_MEMORY).unwrap_or_else(|| {
        let memory = add_global(
            module,
            DYNAMIC_MEMORY,
            Types::of(module).integer(8).array(0),
            Space::Local as u32,
        );
        memory.set_alignment(abi::MAX_ALIGNMENT as u32);
        memory
    })
}

/// Builds the address of the work-group's local memory.
pub(super) fn local_memory<'c>(module: &Module<'c>, build: &Builder<'c>) -> Value<'c> {
    let start = build.cast_pointer(value_of(dynamic_memory(module)), build.types().pointer(0));
    // The frozen zero keeps it from being a constant for now. A frozen pointer would hide its address space.
    build.advance(start, build.freeze(build.integer(64, 0)))
}

pub(crate) fn add_all(c: &Compilation, dialect: &Dialect) -> Result<(), Error> {
    c.kernels.iter().try_for_each(|kernel| add(&c.module, kernel, dialect))
}

fn add<'c>(module: &Module<'c>, kernel: &Kernel, dialect: &Dialect) -> Result<(), Error> {
    let (types, body) = (Types::of(module), own_function(module, &kernel.name)?);
    inline::force_kernel(module, body);
    // The last parameter is the frame, which has no kind.
    let kind = |index: usize| kernel.parameters.get(index).map(|parameter| parameter.kind);
    let (word, (passing, struct_space)) = (types.integer(64), dialect.structs);
    let frame = word.array(size_of::<abi::WorkItem>() / 8);
    let struct_at = |index| if kind(index).is_some() { by_value(body, index) } else { Some(frame) };
    let parameter_types =
        signature(body).parameters().into_iter().enumerate().map(|(index, ty)| match kind(index) {
            Some(ParameterKind::Local) => word,
            _ if struct_at(index).is_some() => types.pointer(struct_space),
            _ => ty,
        });

    let entry = add_function(
        module,
        &abi::ptx_entry(&kernel.name),
        types.void().function(&Vec::from_iter(parameter_types)),
    );
    entry.set_call_conventions(dialect.convention);
    attributes(entry).add("convergent");
    attributes(entry).add("nounwind");
    // With this promise, the assembler takes no more registers than the largest work-group can have.
    let most = kernel
        .required_group_size
        .map_or(1024, |sizes| sizes.into_iter().fold(1, u64::saturating_mul).min(1024));
    attributes(entry).set_string(dialect.limit.0, &format!("{}{most}", dialect.limit.1));

    let build = Builder::in_new_block(entry, "");
    let memory = local_memory(module, &build);
    let argument = |(index, value): (usize, Value<'c>)| match kind(index) {
        Some(ParameterKind::Local) => {
            build.cast_pointer(build.advance(memory, value), signature(body).parameters()[index])
        }
        _ if struct_at(index).is_some() => build.cast_pointer(value, types.pointer(0)),
        _ => value,
    };
    let arguments = Vec::from_iter(parameters(entry).into_iter().enumerate().map(argument));
    let call = build.call_function(body, &arguments);
    for index in (0..arguments.len()).filter(|&index| kind(index) != Some(ParameterKind::Local)) {
        let place = parameter_attributes(entry, index);
        place.copy_from(parameter_attributes(body, index));
        parameter_attributes(call, index).copy_from(place);
        if let Some(ty) = struct_at(index) {
            place.remove("byval");
            place.set_type(passing, ty);
        }
        match kind(index) {
            None => place.set_number("align", 8),
            // A descriptor stays the same throughout a launch, so LLVM may read each field once.
            Some(ParameterKind::Image(_)) => place.add("noalias"),
            _ => {}
        }
    }
    build.ret(None);
    Ok(())
}
