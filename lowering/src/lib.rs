//! Replaces the portable bodies of the library's primitives with a target's own instructions.
//!
//! A rule is a list of [`Step`]s, and each instruction set family has a module of rules in `backend`. A primitive
//! with no rule keeps its portable body. A rule gives the same bits as that body, except for
//! conversions out of range that do not saturate, and for NaN payloads.

mod backend;
mod emit;
mod gpu;
mod step;

use clforge_catalog::{Primitive, Target, Type, Width};
use clforge_ir::abi::Convention;
use clforge_ir::{Builder, Error, Module, delete_body, is_defined, name};
use include_dir::{Dir, include_dir};

pub use backend::genisa;
pub use gpu::define_gpu_operations;
pub use step::{Native, Operand, Step};

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// How `target` computes a primitive on `width` lanes, if it can do better than the portable body.
pub fn rule(target: &Target, primitive: Primitive, width: Width) -> Option<Vec<Step>> {
    (backend::of(target).rule)(target, primitive, width)
}

/// Applies the rules of `target` to every primitive that `library` defines.
pub fn lower(library: &Module, target: &Target) -> Result<(), Error> {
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
        let build = Builder::in_new_block(function, "");
        let (value, ty) = emit::steps(&build, &steps, convention.arguments(&build), parameters[0]);
        if ty != result {
            return Err(Error(format!(
                "the rule of {target} for {symbol} gives {ty}, not {result}"
            )));
        }
        convention.ret(&build, value);
    }
    Ok(())
}
