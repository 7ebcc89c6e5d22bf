//! What it takes to link against a library that clforge did not build.

use clforge_catalog::{Catalog, Mangling, Overload, Scalar, Space, Spaces, Spelling, Type};
use clforge_ir::calling_convention::SPIR_FUNCTION;
use clforge_ir::{
    Error, Function, Linkage, Module, Opcode, delete_function, initializer, instructions,
    is_defined, name, signature, value_of,
};

/// Links a further file of a library. LLVM would drop a `linkonce` definition that nothing uses yet.
pub(super) fn join<'c>(library: &Module<'c>, part: Module<'c>) -> Result<(), Error> {
    let [ours, theirs] = [library, &part].map(clforge_ir::triple);
    if ours.split('-').next() != theirs.split('-').next() {
        return Err(Error(format!("one file is for {ours}, and another for {theirs}")));
    }
    for global in
        part.get_functions().map(|function| function.as_global_value()).chain(part.get_globals())
    {
        if matches!(global.get_linkage(), Linkage::LinkOnceODR | Linkage::LinkOnceAny) {
            global.set_linkage(Linkage::WeakODR);
        }
    }
    clforge_ir::link(library, part)
}

/// A GPU's library has the builtins' own names with that GPU's numbers for address spaces, and its own calling
/// convention. Each such function gives up its name, and gets a wrapper under the SPIR one. Those that need
/// the library's runtime get none, and their SPIR names are returned.
pub(super) fn wrap_gpu_names(library: &Module) -> Result<Vec<String>, Error> {
    let Some(spaces) = Spaces::of_gpu(&clforge_ir::triple(library)) else {
        return Ok(Vec::new());
    };
    let is_wrapper = |function: Function| function.get_call_conventions() == SPIR_FUNCTION;
    let callee = |overload: &'static Overload| {
        let mut functions = gpu_symbols(overload, spaces)
            .into_iter()
            .filter_map(|symbol| library.get_function(&symbol));
        Some((overload, functions.find(|&function| is_defined(function) && !is_wrapper(function))?))
    };
    let found: Vec<_> = Catalog::get().in_scope().iter().filter_map(callee).collect();
    // One overload's name here may be another's SPIR name.
    for function in
        library.get_functions().filter(|&function| is_defined(function) && !is_wrapper(function))
    {
        if Catalog::get().by_spir_name(&name(function)).is_some() {
            function.as_global_value().set_name(&format!("gpu.{}", name(function)));
        }
    }
    let mut left_out = Vec::new();
    for (overload, callee) in found {
        let symbol = overload.symbol(Mangling::Spir);
        if overload.family.needs_a_runtime() {
            left_out.push(symbol);
        } else if library.get_function(&symbol).is_none() {
            clforge_wrapper_gen::add_wrapper(library, &symbol, overload, callee)?;
        }
    }
    Ok(left_out)
}

/// Takes each SPIR name from a function that a program could not link by it, so that the name stands for the
/// library's code or for nothing. Where the library declares the name and defines the `_cl_` one, its calls go there.
pub(super) fn free_spir_names(library: &Module) {
    for function in library.get_functions().collect::<Vec<_>>() {
        let Some(overload) = Catalog::get().by_spir_name(&name(function)) else { continue };
        let is_alike = |&defined: &Function| {
            is_defined(defined)
                && signature(defined) == signature(function)
                && defined.get_call_conventions() == function.get_call_conventions()
        };
        if is_defined(function) {
            let linkage = function.get_linkage();
            if matches!(
                linkage,
                Linkage::Internal | Linkage::Private | Linkage::AvailableExternally
            ) {
                hide(function);
            }
        } else if let Some(defined) =
            library.get_function(&overload.symbol(Mangling::Target)).filter(is_alike)
        {
            value_of(function).replace(value_of(defined));
            delete_function(function);
        }
    }
}

/// Makes a function nameless and internal, so that it serves only the library's own calls.
fn hide(function: Function) {
    function.set_linkage(Linkage::Internal);
    function.as_global_value().set_name("");
}

/// The names that a GPU's library may have for an overload. Older compilers spell out the number of the generic
/// address space.
fn gpu_symbols(overload: &Overload, spaces: Spaces) -> Vec<String> {
    let spelled = |spaces| overload.spelled(&Spelling { prefix: String::new(), spaces });
    let named = spelled(Spaces::Named);
    let is_generic =
        |ty: &Type| matches!(ty, Type::Pointer(pointer) if pointer.space == Space::Generic);
    let numbers = spaces.older_numbers();
    let older = numbers.iter().fold(named, |symbol, (name, number)| symbol.replace(name, number));
    let older =
        (!numbers.is_empty() && overload.parameters.iter().any(is_generic)).then_some(older);
    [spelled(spaces)].into_iter().chain(older).collect()
}

/// Hides the library's work-item and image functions, which expect its own runtime's data. Returns their SPIR names.
pub(super) fn hide_runtime_interface(library: &Module) -> Vec<String> {
    let (catalog, mut hidden) = (Catalog::get(), Vec::new());
    for function in library.get_functions().filter(|&function| is_defined(function)) {
        let symbol = name(function);
        // A `_cl_` name would capture the call in clforge's wrapper.
        let overload = catalog.by_spir_name(&symbol).or(catalog.by_target_name(&symbol));
        if let Some(overload) = overload.filter(|overload| overload.family.needs_a_runtime()) {
            hide(function);
            hidden.push(overload.symbol(Mangling::Spir));
        }
    }
    hidden
}

/// The types whose subnormal numbers the library flushes, by libclc's queries and ROCm's control constant.
pub(super) fn flushes(library: &Module) -> Vec<Scalar> {
    let answer = |scalar: Scalar| {
        let query =
            library.get_function(&format!("__clc_fp{}_subnormals_supported", scalar.bits()))?;
        instructions(query)
            .into_iter()
            .find(|each| each.is(&[Opcode::LLVMRet]))?
            .operands()
            .first()?
            .number()
    };
    let control =
        library.get_global("__oclc_daz_opt").and_then(|global| initializer(global)?.number());
    let flushes = |&scalar: &Scalar| {
        answer(scalar) == Some(0) || (scalar == Scalar::Float && control == Some(1))
    };
    [Scalar::Half, Scalar::Float].into_iter().filter(flushes).collect()
}
