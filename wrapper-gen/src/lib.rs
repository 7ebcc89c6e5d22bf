//! Generates SPIR wrappers over a library that has a target's own ABI.
//!
//! Each wrapper has the name, types, extension attributes and calling convention that a spir64
//! module uses, and calls the `_cl_` function as that function's real type demands.
//!
//! A spir64 kernel names no CPU, so whoever generates its code may pick a different one from
//! the library's. The two then disagree, with no word from LLVM, on which registers hold a wide
//! vector. So a wrapper names no CPU either, and hands such vectors through memory to a bridge
//! that has the library's. Where the CPUs agree, both functions inline away.

mod beyond;

use clforge_catalog::{Catalog, Mangling, Overload, Spaces, Spelling, Type, Width};
use clforge_ir::abi::Convention;
use clforge_ir::calling_convention::SPIR_FUNCTION;
use clforge_ir::{
    Attributes, Builder, Error, Function, Linkage, Module, Types, Value, add_function, attributes,
    is_defined, name, parameter_attributes, parameters, result_attributes, signature,
};
use include_dir::{Dir, include_dir};

pub use beyond::wrappable;

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// What a bridge shares with its callee, so that both put vectors in the same registers.
const CPU_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "min-legal-vector-width", "prefer-vector-width"];

/// Every CPU of a family passes vectors up to this size in the same way.
const BASELINE_VECTOR_BYTES: usize = 16;

/// Adds a wrapper for each `_cl_` builtin that `library` defines and has no wrapper for.
pub fn wrap(library: &Module) -> Result<(), Error> {
    for callee in
        library.get_functions().filter(|&function| is_defined(function)).collect::<Vec<_>>()
    {
        let Some(overload) = Catalog::get().by_target_name(&name(callee)) else { continue };
        let usual = overload.symbol(Mangling::Spir);
        for symbol in [Some(usual.clone()), overload.alias(&usual)].into_iter().flatten() {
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
        let alias = overload.alias(&overload.symbol(Mangling::Spir));
        if let Some(alias) = alias.filter(|alias| library.get_function(alias).is_none()) {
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
    callee: Function<'c>,
) -> Result<Function<'c>, Error> {
    let triple = clforge_ir::triple(library);
    if triple.starts_with("spir") {
        return Ok(add_forwarder(library, symbol, callee));
    }
    let mut convention = Convention::of(callee, overload.result, &overload.parameters)?;

    // A GPU has its own numbers for address spaces, and a kernel has those by the time it is linked.
    let gpu_spaces = Spaces::of_gpu(&triple);
    if let Some(spaces) = gpu_spaces {
        convention = convention.keeping_address_spaces().widening(spaces.narrow());
    }
    let wrapper = add_function(library, symbol, convention.source_type());
    wrapper.set_call_conventions(SPIR_FUNCTION);
    let places = (0..).map(|index| parameter_attributes(wrapper, index)).zip(&overload.parameters);
    for (place, &ty) in places.chain([(result_attributes(wrapper), &overload.result)]) {
        extension(ty).inspect(|extension| place.add(extension));
    }
    attributes(wrapper).add("alwaysinline");
    attributes(wrapper).add("nounwind");
    if gpu_spaces.is_some_and(Spaces::has_known_builtins) {
        attributes(wrapper).add("nobuiltin");
    }
    if gpu_spaces.is_some() && attributes(callee).has("convergent") {
        attributes(wrapper).add("convergent");
    }

    let build = Builder::in_new_block(wrapper, "");
    build.ret(
        if gpu_spaces.is_none() && convention.widest_in_registers() > BASELINE_VECTOR_BYTES {
            let bridge = add_bridge(library, callee, &convention);
            call_bridge(&build, bridge, &parameters(wrapper), &convention)
        } else {
            convention.call(&build, &parameters(wrapper))
        },
    );
    Ok(wrapper)
}

/// Adds a wrapper with the type and the calling convention of `callee`, for a kernel that is compiled for the
/// library's own triple. It names no CPU, and calls through a bridge.
pub fn add_native_wrapper<'c>(
    library: &Module<'c>,
    symbol: &str,
    overload: &Overload,
    callee: Function<'c>,
) -> Result<Function<'c>, Error> {
    let wrapper = add_function(library, symbol, signature(callee));
    for index in 0..callee.count_params() as usize {
        parameter_attributes(wrapper, index).copy_from(parameter_attributes(callee, index));
    }
    result_attributes(wrapper).copy_from(result_attributes(callee));
    attributes(wrapper).add("alwaysinline");
    attributes(wrapper).add("nounwind");
    let [outer, inner] = [wrapper, callee].map(|function| {
        Convention::of(function, overload.result, &overload.parameters)
            .map(Convention::keeping_address_spaces)
    });
    let (outer, inner, build) = (outer?, inner?, Builder::in_new_block(wrapper, ""));
    let bridge = add_bridge(library, callee, &inner);
    match call_bridge(&build, bridge, &outer.arguments(&build), &inner) {
        Some(result) => outer.ret(&build, result),
        None => _ = build.ret(None),
    }
    Ok(wrapper)
}

/// Whether an overload takes or returns a vector that CPUs of one family may pass in different ways.
pub fn has_wide_vector(overload: &Overload) -> bool {
    let types = overload.parameters.iter().chain([&overload.result]);
    types.filter_map(|ty| ty.numeric()).any(|ty| ty.size() > BASELINE_VECTOR_BYTES)
}

/// Adds a wrapper that only passes its arguments on. A library for SPIR or SPIR-V has the wrapper's convention
/// already, with types of its own for images.
fn add_forwarder<'c>(library: &Module<'c>, symbol: &str, callee: Function<'c>) -> Function<'c> {
    let wrapper = add_function(library, symbol, signature(callee));
    wrapper.set_call_conventions(SPIR_FUNCTION);
    let places = |function: Function<'c>| -> Vec<Attributes<'c>> {
        let places = (0..function.count_params() as usize)
            .map(|index| parameter_attributes(function, index));
        places.chain([result_attributes(function), attributes(function)]).collect()
    };
    for (from, to) in places(callee).into_iter().zip(places(wrapper)) {
        let shared = ["signext", "zeroext", "convergent", "nounwind"].into_iter();
        shared.filter(|name| from.has(name)).for_each(|name| to.add(name));
    }
    attributes(wrapper).add("alwaysinline");
    let build = Builder::in_new_block(wrapper, "");
    build.ret(Some(build.call_function(callee, &parameters(wrapper)).with_callee_convention()));
    wrapper
}

/// Adds a bridge, which takes the address of each argument, and then that of the result if there is one.
fn add_bridge<'c>(
    library: &Module<'c>,
    callee: Function<'c>,
    convention: &Convention<'c>,
) -> Function<'c> {
    let (types, source) = (Types::of(library), convention.source_type());
    let count = source.parameters().len();
    let pointers = vec![types.pointer(0); count + usize::from(!source.result().is_void())];
    let bridge = add_function(
        library,
        &format!("{}.bridge", name(callee)),
        types.void().function(&pointers),
    );
    bridge.set_linkage(Linkage::Internal);
    attributes(bridge).add("inlinehint");
    attributes(bridge).add("nounwind");
    for key in CPU_ATTRIBUTES {
        attributes(callee).string(key).inspect(|value| attributes(bridge).set_string(key, value));
    }

    let (build, slots) = (Builder::in_new_block(bridge, ""), parameters(bridge));
    let loads = source.parameters().into_iter().zip(&slots).map(|(ty, &slot)| build.load(ty, slot));
    if let Some(result) = convention.call(&build, &Vec::from_iter(loads)) {
        build.store(result, slots[count]);
    }
    build.ret(None);
    bridge
}

fn call_bridge<'c>(
    build: &Builder<'c>,
    bridge: Function<'c>,
    arguments: &[Value<'c>],
    convention: &Convention<'c>,
) -> Option<Value<'c>> {
    let result = Some(convention.source_type().result()).filter(|ty| !ty.is_void());
    let types = arguments.iter().map(|argument| argument.ty()).chain(result);
    let slots = Vec::from_iter(types.map(|ty| build.variable(ty)));
    for (&slot, &argument) in slots.iter().zip(arguments) {
        build.store(argument, slot);
    }
    build.call_function(bridge, &slots);
    result.map(|ty| build.load(ty, slots[arguments.len()]))
}

/// The attribute with which spir64 extends a scalar that is narrower than an int.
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
