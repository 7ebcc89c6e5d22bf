//! Generates SPIR wrappers over a library that has a target's own ABI.
//!
//! Each wrapper has the name, types, extension attributes and calling convention that a spir64
//! module uses, and calls the `_cl_` function as that function's real type demands.
//!
//! A spir64 kernel names no processor, so whoever generates its code may pick a different one from
//! the library's. The two then disagree, with no word from LLVM, on which registers hold a wide
//! vector. So a wrapper names no processor either, and hands such vectors through memory to a bridge
//! that has the library's. Where the processors agree, both functions inline away.

mod beyond;

use clforge_catalog::{Catalog, Mangling, Overload, Spaces, Spelling, Type, Width};
use clforge_ir::abi::{Convention, function_type, spir_type};
use clforge_ir::{Error, attribute, has_attribute, is_defined, name};
use include_dir::{Dir, include_dir};
use inkwell::AddressSpace;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValue, BasicValueEnum, FunctionValue};

pub use beyond::wrappable;

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// What a bridge shares with its callee, so that both put vectors in the same registers.
const PROCESSOR_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width"];

/// Every processor of a family passes vectors up to this size in the same way.
const BASELINE_VECTOR_BYTES: usize = 16;

/// AMD's local and private pointers have 32 bits, and a spir64 module has laid its data out for 64.
const AMD_NARROW_SPACES: [u16; 2] = [3, 5];

/// Adds a wrapper for each `_cl_` builtin that `library` defines and has no wrapper for.
pub fn wrap(library: &Module) -> Result<(), Error> {
    for callee in
        library.get_functions().filter(|&function| is_defined(function)).collect::<Vec<_>>()
    {
        let Some(overload) = Catalog::get().by_target_name(&name(callee)) else { continue };
        for symbol in [overload.symbol(Mangling::Spir)].into_iter().chain(overload.alias()) {
            if library.get_function(&symbol).is_none() {
                add_wrapper(library, &symbol, overload, callee)?;
            }
        }
    }
    for (symbol, cast) in Catalog::casts() {
        if let Some(callee) = library.get_function(&cast.symbol(Mangling::Target))
            && library.get_function(symbol).is_none()
        {
            add_wrapper(library, symbol, &cast, callee)?;
        }
    }
    Ok(())
}

/// Gives each builtin that `library` defines under `spelling` a new wrapper, and counts them. Whatever had
/// the wrapper's name is hidden, and still serves the library's own calls.
pub fn wrap_anew(library: &Module, spelling: &Spelling) -> Result<usize, Error> {
    let mut count = 0;
    for overload in wrappable() {
        let Some(callee) =
            library.get_function(&overload.spelled(spelling)).filter(|&callee| is_defined(callee))
        else {
            continue;
        };
        match library.get_function(&overload.symbol(Mangling::Spir)) {
            Some(old) if is_defined(old) => {
                old.set_linkage(Linkage::Internal);
                old.as_global_value().set_name("");
            }
            Some(declared) => {
                return Err(Error(format!(
                    "the library calls {}, which is to be a wrapper, and does not define it",
                    name(declared)
                )));
            }
            None => {}
        }
        add_wrapper(library, &overload.symbol(Mangling::Spir), overload, callee)?;
        if let Some(alias) = overload.alias().filter(|alias| library.get_function(alias).is_none())
        {
            add_wrapper(library, &alias, overload, callee)?;
        }
        count += 1;
    }
    Ok(count)
}

/// Adds a wrapper named `symbol` around `callee`, which `library` defines or declares. The signature need not be
/// one of the catalog's.
pub fn add_wrapper<'c>(
    library: &Module<'c>,
    symbol: &str,
    overload: &Overload,
    callee: FunctionValue<'c>,
) -> Result<FunctionValue<'c>, Error> {
    let context = library.get_context();
    if library.get_triple().as_str().to_bytes().starts_with(b"spir") {
        return Ok(add_twin(library, symbol, callee));
    }
    let convention = Convention::of(callee, overload.result, &overload.parameters)?;

    // A GPU has its own numbers for address spaces, and a kernel has those by the time it is linked.
    let spaces = Spaces::of_gpu(&library.get_triple().as_str().to_string_lossy());
    let is_gpu = spaces.is_some();
    let convention = match spaces {
        Some(Spaces::Amdgcn) => convention.keeping_address_spaces().widening(&AMD_NARROW_SPACES),
        Some(_) => convention.keeping_address_spaces(),
        None => convention,
    };
    let wrapper = library.add_function(symbol, convention.source_type(), None);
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

    // AMDGPU's optimiser would take the name for its own library's, and rewrite the call.
    if spaces == Some(Spaces::Amdgcn) {
        wrapper.add_attribute(AttributeLoc::Function, attribute(context, "nobuiltin"));
    }
    if is_gpu && has_attribute(callee, AttributeLoc::Function, "convergent") {
        wrapper.add_attribute(AttributeLoc::Function, attribute(context, "convergent"));
    }

    let builder = begin(wrapper);
    let result = if !is_gpu && convention.widest_in_registers() > BASELINE_VECTOR_BYTES {
        call_bridge(
            &builder,
            overload,
            add_bridge(library, overload, callee, &convention)?,
            wrapper,
        )?
    } else {
        convention.call(&builder, &wrapper.get_params())?
    };
    builder.build_return(result.as_ref().map(|result| result as &dyn BasicValue))?;
    Ok(wrapper)
}

/// A library for SPIR or SPIR-V has the wrapper's convention already, with types of its own for images.
fn add_twin<'c>(
    library: &Module<'c>,
    symbol: &str,
    callee: FunctionValue<'c>,
) -> FunctionValue<'c> {
    let context = library.get_context();
    let wrapper = library.add_function(symbol, callee.get_type(), None);
    wrapper.set_call_conventions(LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
    let places = (0..callee.count_params()).map(AttributeLoc::Param);
    for place in places.chain([AttributeLoc::Return, AttributeLoc::Function]) {
        let shared = ["signext", "zeroext", "convergent", "nounwind"].into_iter();
        for name in shared.filter(|name| has_attribute(callee, place, name)) {
            wrapper.add_attribute(place, attribute(context, name));
        }
    }
    wrapper.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline"));
    clforge_ir::forward(&begin(wrapper), wrapper, callee);
    wrapper
}

fn begin(function: FunctionValue<'_>) -> Builder<'_> {
    let context = function.get_type().get_context();
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(function, ""));
    builder
}

/// A bridge takes the address of each argument, and then that of the result if there is one.
fn add_bridge<'c>(
    library: &Module<'c>,
    overload: &Overload,
    callee: FunctionValue<'c>,
    convention: &Convention<'c>,
) -> Result<FunctionValue<'c>, Error> {
    let context = library.get_context();
    let types: Vec<_> = overload
        .parameters
        .iter()
        .chain([&overload.result])
        .filter_map(|&ty| spir_type(context, ty))
        .collect();
    let pointers = vec![context.ptr_type(AddressSpace::default()).into(); types.len()];
    let bridge = library.add_function(
        &format!("{}.bridge", name(callee)),
        function_type(context, None, &pointers),
        Some(Linkage::Internal),
    );
    for name in ["inlinehint", "nounwind"] {
        bridge.add_attribute(AttributeLoc::Function, attribute(context, name));
    }
    for shared in PROCESSOR_ATTRIBUTES
        .iter()
        .filter_map(|key| callee.get_string_attribute(AttributeLoc::Function, key))
    {
        bridge.add_attribute(AttributeLoc::Function, shared);
    }

    let builder = begin(bridge);
    let slots: Vec<_> = bridge.get_param_iter().map(|slot| slot.into_pointer_value()).collect();
    let loads = types
        .iter()
        .zip(&slots)
        .take(overload.parameters.len())
        .map(|(&ty, &slot)| builder.build_load(ty, slot, ""));
    if let Some(result) = convention.call(&builder, &loads.collect::<Result<Vec<_>, _>>()?)? {
        builder.build_store(slots[overload.parameters.len()], result)?;
    }
    builder.build_return(None)?;
    Ok(bridge)
}

fn call_bridge<'c>(
    builder: &Builder<'c>,
    overload: &Overload,
    bridge: FunctionValue<'c>,
    wrapper: FunctionValue<'c>,
) -> Result<Option<BasicValueEnum<'c>>, Error> {
    let result = spir_type(wrapper.get_type().get_context(), overload.result);
    let types = wrapper.get_param_iter().map(|argument| argument.get_type()).chain(result);
    let slots = types.map(|ty| builder.build_alloca(ty, "")).collect::<Result<Vec<_>, _>>()?;
    for (&slot, argument) in slots.iter().zip(wrapper.get_param_iter()) {
        builder.build_store(slot, argument)?;
    }
    builder.build_call(bridge, &slots.iter().map(|&slot| slot.into()).collect::<Vec<_>>(), "")?;
    Ok(result.map(|ty| builder.build_load(ty, slots[overload.parameters.len()], "")).transpose()?)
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
