//! Defines the operations that only a GPU has, and that so have no portable body.

use clforge_catalog::{Arch, Target};
use clforge_ir::{Error, attribute, instructions, is_defined, name};
use inkwell::AtomicOrdering;
use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::InstructionOpcode;

use crate::{amd, genisa, nvptx, spirv, vulkan};

const PREFIX: &str = "__clg_";
const SHARED: &str = include_str!("gpu.ll");

/// Gives a body to each of them that `library` declares.
pub fn define_gpu_operations(library: &Module, target: &Target) -> Result<(), Error> {
    let text = match target.arch {
        Arch::Nvptx => {
            fence_exchanges(library)?;
            [SHARED, include_str!("nvptx.ll"), &nvptx::image_operations()].concat()
        }
        Arch::Amdgcn => SHARED.to_owned() + &amd::operations(target),
        Arch::SpirV => spirv::operations(library)?,
        Arch::Vulkan => vulkan::operations(library)?,
        Arch::GenIsa => genisa::operations(library)?,
        Arch::X86 | Arch::AArch64 | Arch::RiscV => return Ok(()),
    };
    let context = library.get_context();
    let operations = clforge_ir::parse_text(context, text.as_bytes())?;
    operations.set_triple(&library.get_triple());
    operations.set_data_layout(&library.get_data_layout());
    for operation in operations.get_functions().filter(|&function| is_defined(function)) {
        if library
            .get_function(&name(operation))
            .is_some_and(|declared| declared.get_type() != operation.get_type())
        {
            return Err(Error(format!(
                "{target} and the library give {} different types",
                name(operation)
            )));
        }
    }
    clforge_ir::link_needed(library, &clforge_ir::bitcode(&operations))?;
    for function in
        library.get_functions().filter(|&f| is_defined(f) && name(f).starts_with(PREFIX))
    {
        function.set_linkage(Linkage::Internal);
        function.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline"));
    }
    Ok(())
}

/// LLVM 22 drops the order of an `atomicrmw` for NVPTX, so fences must say it.
fn fence_exchanges(library: &Module) -> Result<(), Error> {
    use AtomicOrdering::{Acquire, AcquireRelease, Release, SequentiallyConsistent};
    let builder = library.get_context().create_builder();
    let all = library.get_functions().flat_map(instructions);
    for exchange in
        all.filter(|instruction| instruction.get_opcode() == InstructionOpcode::AtomicRMW)
    {
        let order = exchange.get_atomic_ordering().map_err(|error| Error(error.to_string()))?;
        if let Release | AcquireRelease | SequentiallyConsistent = order {
            builder.position_before(&exchange);
            builder.build_fence(
                if order == SequentiallyConsistent { order } else { Release },
                false,
                "",
            )?;
        }
        if let (Acquire | AcquireRelease | SequentiallyConsistent, Some(next)) =
            (order, exchange.get_next_instruction())
        {
            builder.position_before(&next);
            builder.build_fence(Acquire, false, "")?;
        }
    }
    Ok(())
}
