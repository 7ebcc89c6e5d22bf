//! Makes `opencl.bc`: the builtins under the names that clang calls in a kernel for the target's own triple.
//!
//! The library is compiled for that triple, so its functions only need new names:
//!
//! ```llvm
//! define float @_Z9_cl_frexpfPU9CLgenerici(float %x, ptr %e)   ; becomes, for NVIDIA's GPUs,
//! define linkonce_odr float @_Z5frexpfPi(float %x, ptr %e)
//! ```

use std::collections::HashMap;

use clforge_catalog::{Catalog, Mangling, Overload, Space, Spaces, Target, Type};
use clforge_ir::{
    Builder, Function, Linkage, Module, Types, add_function, add_global, attributes, is_defined,
    parameter_attributes, parameters, set_prefix, signature, value_of,
};
use clforge_kernel_lib::Unit;
use clforge_wrapper_gen::{add_native_wrapper, has_wide_vector};

use crate::{Build, Error, backend};

pub(super) const FILE: &str = "opencl.bc";

/// What the name of the undefined symbol starts with that reports a kernel for another CPU than the library's.
pub(crate) const WRONG_CPU: &str = "__clforge_compile_the_kernel_with_";

/// Gives the builtins of a library that has no SPIR wrappers their native names, and counts those.
pub(super) fn convert(library: &Module, target: &'static Target) -> Result<usize, Error> {
    let backend = backend::of(target);
    let passes_vectors_by_cpu = |function| {
        backend.as_cpu().is_some_and(|cpu| (cpu.vector_argument_bits)(function).is_some())
    };
    let mut exported = Vec::new();
    for (symbol, overload, function) in builtins(library, target) {
        let own = if passes_vectors_by_cpu(function) && has_wide_vector(&overload) {
            function.set_linkage(Linkage::Internal);
            function.as_global_value().set_name("");
            let wrapper = add_native_wrapper(library, &symbol, &overload, function)?;
            refuse_other_cpus(library, wrapper, target);
            wrapper
        } else {
            function.as_global_value().set_name(&symbol);
            function
        };
        exported.push(own);
        exported.extend(overload.alias(&symbol).map(|alias| add_alias(library, &alias, own)));
    }
    for &function in &exported {
        function.set_linkage(Linkage::LinkOnceODR);
        if Spaces::of_gpu(target.triple).is_some_and(Spaces::has_known_builtins) {
            attributes(function).add("nobuiltin");
        }
    }
    backend.as_stock().map_or(Ok(()), |stock| stock.prepare_library(library, target))?;
    Ok(exported.len())
}

/// Adds `printf`, or on AMD's GPUs the function that LLVM turns its calls into.
pub(super) fn add_printf(library: &Module, build: &Build) -> Result<(), Error> {
    let print =
        clforge_ir::parse_bitcode(library.get_context(), &build.unit_bitcode(Unit::STOCK_PRINT)?)?;
    let is_exported =
        |function: &Function| is_defined(*function) && function.get_linkage() == Linkage::External;
    let exported = Vec::from_iter(print.get_functions().filter(is_exported).map(clforge_ir::name));
    clforge_ir::link(library, print)?;
    for function in exported.iter().filter_map(|name| library.get_function(name)) {
        function.set_linkage(Linkage::LinkOnceODR);
    }
    Ok(())
}

/// Each builtin that the library defines, with its native name. Where a private and a generic overload have one name, the
/// generic one serves both, and the other becomes internal.
fn builtins<'c>(library: &Module<'c>, target: &Target) -> Vec<(String, Overload, Function<'c>)> {
    let (spelling, mut found, mut places) = (target.native_spelling(), Vec::new(), HashMap::new());
    let generic_pointers = |overload: &Overload| {
        let is_generic = |ty: &&Type| matches!(ty, Type::Pointer(it) if it.space == Space::Generic);
        overload.parameters.iter().filter(is_generic).count()
    };
    let overloads = Catalog::get().overloads().iter();
    let named = overloads.map(|overload| (overload.spelled(&spelling), overload.clone()));
    let casts = Catalog::casts().map(|(symbol, cast)| (symbol.to_owned(), cast));
    for (symbol, overload) in named.chain(casts) {
        let function = library.get_function(&overload.symbol(Mangling::Target));
        let Some(function) = function.filter(|&function| is_defined(function)) else { continue };
        let place = *places.entry(symbol.clone()).or_insert(found.len());
        let mut entry = (symbol, overload, function);
        match found.get_mut(place) {
            None => found.push(entry),
            Some(rival) => {
                if generic_pointers(&entry.1) > generic_pointers(&rival.1) {
                    std::mem::swap(rival, &mut entry);
                }
                entry.2.set_linkage(Linkage::Internal);
            }
        }
    }
    found
}

/// Makes it a link error to call a wrapper from a kernel that passes wide vectors in another way.
///
/// Such a call has another type than the wrapper, and would pass garbage. It is also the only kind of call that LLVM does
/// not inline. So the wrapper's own copy, and no inlined one, refers to a symbol that nothing defines.
fn refuse_other_cpus<'c>(library: &Module<'c>, wrapper: Function<'c>, target: &Target) {
    let symbol = format!("{WRONG_CPU}march_{}", target.cpu.replace('-', "_"));
    let missing = library.get_global(&symbol);
    let missing =
        missing.unwrap_or_else(|| add_global(library, &symbol, Types::of(library).integer(8), 0));
    set_prefix(wrapper, value_of(missing));
}

/// Adds a function that passes its scalar arguments on. LLVM does not inline through an alias.
fn add_alias<'c>(library: &Module<'c>, symbol: &str, callee: Function<'c>) -> Function<'c> {
    let alias = add_function(library, symbol, signature(callee));
    attributes(alias).copy_from(attributes(callee));
    let build = Builder::in_new_block(alias, "");
    let call = build.call_function(callee, &parameters(alias));
    for index in 0..callee.count_params() as usize {
        parameter_attributes(alias, index).copy_from(parameter_attributes(callee, index));
        parameter_attributes(call, index).copy_from(parameter_attributes(callee, index));
    }
    build.ret(Some(call).filter(|call| !call.ty().is_void()));
    alias
}
