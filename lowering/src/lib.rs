//! Replaces the portable bodies of the library's primitives with a target's own instructions.
//!
//! A rule is a list of [`Step`]s, and each instruction set family has a module of rules. A primitive
//! with no rule keeps its portable body. A rule gives the same bits as that body, except for
//! conversions out of range that do not saturate, and for NaN payloads.

mod aarch64;
mod amd;
mod emit;
pub mod genisa;
mod gpu;
mod nvptx;
mod riscv;
pub mod spirv;
mod step;
pub mod vulkan;
mod x86;

use clforge_catalog::{Arch, Primitive, Target, Type, Width};
use clforge_ir::abi::Convention;
use clforge_ir::{Error, delete_body, is_defined, name};
use include_dir::{Dir, include_dir};
use inkwell::module::Module;

pub use gpu::define_gpu_operations;
pub use step::{Native, Operand, Step};

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// How `target` computes a primitive on `width` lanes, if it can do better than the portable body.
pub fn rule(target: &Target, primitive: Primitive, width: Width) -> Option<Vec<Step>> {
    match target.arch {
        Arch::X86 => x86::rule(target, primitive, width),
        Arch::AArch64 => aarch64::rule(primitive, width),
        Arch::RiscV => riscv::rule(primitive),
        Arch::Nvptx => nvptx::rule(primitive),
        Arch::Amdgcn => amd::rule(primitive),
        Arch::SpirV => spirv::rule(primitive, width),
        Arch::Vulkan => vulkan::rule(primitive, width),
        Arch::GenIsa => genisa::rule(primitive, width),
    }
}

/// Applies the rules of `target` to every primitive that `library` defines.
pub fn lower(library: &Module, target: &Target) -> Result<(), Error> {
    let context = library.get_context();
    for function in
        library.get_functions().filter(|&function| is_defined(function)).collect::<Vec<_>>()
    {
        let symbol = name(function);
        if !symbol.starts_with(Primitive::PREFIX) {
            continue;
        }
        let (primitive, width) = Primitive::of_symbol(&symbol)
            .ok_or_else(|| Error(format!("{symbol} is not a primitive in the catalog")))?;
        let (result, parameters) = primitive.signature(width);
        let types: Vec<Type> = parameters.iter().map(|&ty| ty.into()).collect();
        let convention = Convention::of(function, result.into(), &types)?;
        let Some(steps) = rule(target, primitive, width) else { continue };

        delete_body(function);
        let builder = context.create_builder();
        builder.position_at_end(context.append_basic_block(function, ""));
        let arguments = convention.arguments(&builder)?;
        let (value, ty) = emit::steps(library, &builder, &steps, arguments, parameters[0])?;
        if ty != result {
            return Err(Error(format!(
                "the rule of {target} for {symbol} gives {ty}, not {result}"
            )));
        }
        convention.give(&builder, value)?;
    }
    Ok(())
}
