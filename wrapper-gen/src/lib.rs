//! Generates SPIR wrappers over a library that has a target's own ABI.
//!
//! Each wrapper has the name, types, extension attributes and calling convention that a spir64
//! module uses, and calls the `_cl_` function as that function's real type demands.

use clforge_catalog::{Catalog, Mangling, Overload, Type, Width};
use clforge_ir::abi::{Convention, function_type, spir_type};
use clforge_ir::{Error, attribute, is_defined, name};
use include_dir::{Dir, include_dir};
use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;
use inkwell::values::{BasicValue, FunctionValue};

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// What a wrapper must share with its callee, so that both put vectors in the same registers.
const PROCESSOR_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width"];

/// Adds a wrapper for each `_cl_` builtin that `library` defines and has no wrapper for.
pub fn wrap(library: &Module) -> Result<(), Error> {
    for callee in
        library.get_functions().filter(|&function| is_defined(function)).collect::<Vec<_>>()
    {
        if let Some(overload) = Catalog::get().by_target_name(&name(callee))
            && library.get_function(&overload.symbol(Mangling::Spir)).is_none()
        {
            add_wrapper(library, overload, callee)?;
        }
    }
    Ok(())
}

fn add_wrapper<'c>(
    library: &Module<'c>,
    overload: &Overload,
    callee: FunctionValue<'c>,
) -> Result<(), Error> {
    let context = library.get_context();
    let convention = Convention::of(callee, overload.result, &overload.parameters)?;

    let parameters: Vec<_> = overload
        .parameters
        .iter()
        .filter_map(|&ty| spir_type(context, ty))
        .map(Into::into)
        .collect();
    let ty = function_type(context, spir_type(context, overload.result), &parameters);
    let wrapper = library.add_function(&overload.symbol(Mangling::Spir), ty, None);
    wrapper.set_call_conventions(LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
    let places = (0..).map(AttributeLoc::Param).zip(&overload.parameters);
    for (place, &ty) in places.chain([(AttributeLoc::Return, &overload.result)]) {
        if let Some(extension) = extension(ty) {
            wrapper.add_attribute(place, attribute(context, extension));
        }
    }
    for name in ["alwaysinline", "nounwind"] {
        wrapper.add_attribute(AttributeLoc::Function, attribute(context, name));
    }
    for shared in PROCESSOR_ATTRIBUTES
        .iter()
        .filter_map(|key| callee.get_string_attribute(AttributeLoc::Function, key))
    {
        wrapper.add_attribute(AttributeLoc::Function, shared);
    }

    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(wrapper, ""));
    let result = convention.call(&builder, &wrapper.get_params())?;
    builder.build_return(result.as_ref().map(|result| result as &dyn BasicValue))?;
    Ok(())
}

/// spir64 extends scalars that are narrower than an int.
fn extension(ty: Type) -> Option<&'static str> {
    match ty {
        Type::Bool => Some("zeroext"),
        Type::Numeric(ty)
            if ty.width == Width::One && !ty.scalar.is_float() && ty.scalar.size() < 4 =>
        {
            Some(if ty.scalar.is_signed() { "signext" } else { "zeroext" })
        }
        _ => None,
    }
}
