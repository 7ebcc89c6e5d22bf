//! Finds the names under which a bitcode library has its builtins, and leads SPIR's names to them.

use clforge_catalog::{Catalog, DeviceMath, Mangling, Overload, Target};
use clforge_ir::calling_convention::SPIR_FUNCTION;
use clforge_ir::{
    Error, Function, Linkage, Machine, Module, Types, is_defined, name, set_initializer, signature,
    value_of, value_type,
};
use serde::{Deserialize, Serialize};

use crate::shipping::opencl::WRONG_CPU;

/// What a kernel calls, if stock tools link it with a library.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Names {
    /// SPIR's names, with SPIR's calling convention, as in `spir.bc`.
    Spir,
    /// The names that clang gives the builtins for the library's own triple, as in `opencl.bc`.
    Native,
    /// The `_cl_` names of `builtins.bc`.
    Prefixed,
    /// The names of libdevice or of OCML.
    Vendor,
}

fn defined<'c>(library: &Module<'c>, symbol: &str) -> Option<Function<'c>> {
    let is_visible =
        |it: &Function| !matches!(it.get_linkage(), Linkage::Internal | Linkage::Private);
    library.get_function(symbol).filter(|&function| is_defined(function)).filter(is_visible)
}

impl Names {
    /// The names of which the library has the most. `target` is one of the family that it is for.
    pub(super) fn of(library: &Module, target: &Target) -> Self {
        let count = |symbol: &dyn Fn(&Overload) -> Option<String>, is_spir: bool| {
            let functions =
                Catalog::get().in_scope().iter().filter_map(|it| defined(library, &symbol(it)?));
            functions.filter(|it| (it.get_call_conventions() == SPIR_FUNCTION) == is_spir).count()
        };
        let (spelling, vendor) = (target.native_spelling(), target.capabilities.device_math);
        // Of equal counts, the last wins.
        let counts = [
            (count(&|overload| vendor?.symbol(overload), false), Self::Vendor),
            (count(&|overload| Some(overload.symbol(Mangling::Target)), false), Self::Prefixed),
            (count(&|overload| Some(overload.spelled(&spelling)), false), Self::Native),
            // Wrappers are there to be used, however few.
            (
                count(&|overload| Some(overload.symbol(Mangling::Spir)), true)
                    .saturating_mul(usize::MAX),
                Self::Spir,
            ),
        ];
        counts.into_iter().max_by_key(|&(count, _)| count).map_or(Self::Spir, |(_, names)| names)
    }
}

/// Gives `_cl_` names to those functions of a CPU's library that have native names, unless a spir64 module can call them as
/// they are.
pub(super) fn prefix_native_names(library: &Module, target: &Target) {
    let (types, spelling) = (Types::of(library), target.native_spelling());
    let casts = Catalog::casts();
    let overloads = Catalog::get().overloads().iter().map(|it| (it.spelled(&spelling), it));
    for (symbol, overload) in
        overloads.chain(casts.iter().map(|(symbol, it)| (symbol.to_string(), it)))
    {
        let Some(function) = defined(library, &symbol) else { continue };
        let parameters = Vec::from_iter(overload.parameters.iter().map(|&ty| types.spir(ty)));
        let suits_spir = symbol == overload.symbol(Mangling::Spir)
            && signature(function) == types.spir(overload.result).function(&parameters);
        let prefixed = overload.symbol(Mangling::Target);
        if !suits_spir
            && function.get_call_conventions() != SPIR_FUNCTION
            && library.get_function(&prefixed).is_none()
        {
            function.as_global_value().set_name(&prefixed);
        }
    }
    // clforge's own compiler calls each function as it is defined.
    for missing in library.get_globals().filter(|&it| value_of(it).name().starts_with(WRONG_CPU)) {
        value_of(missing).replace(value_of(missing).ty().zero());
    }
}

/// Adds a SPIR wrapper for each builtin that the library has under a vendor's name alone. Unless `is_own`, that is only
/// where the vendor specifies the same results.
pub(super) fn wrap_vendor_names(
    library: &Module,
    vendor: DeviceMath,
    is_own: bool,
) -> Result<(), Error> {
    for overload in Catalog::get().in_scope() {
        let Some(callee) = vendor.symbol(overload).and_then(|it| defined(library, &it)) else {
            continue;
        };
        let symbol = overload.symbol(Mangling::Spir);
        if library.get_function(&symbol).is_none()
            && (is_own || vendor.is_specified_alike(overload))
        {
            clforge_wrapper_gen::add_wrapper(library, &symbol, overload, callee)?;
        }
    }
    Ok(())
}

/// Settles the options that a GPU vendor's library leaves to the compiler, as for a kernel with no relaxing option.
pub(super) fn settle_options(library: &Module, target: &'static Target) -> Result<(), Error> {
    const CONSTANTS: [(&str, u64); 7] = [
        ("__oclc_ABI_version", 600),
        ("__oclc_ISA_version", 9000),
        ("__oclc_correctly_rounded_sqrt32", 1),
        ("__oclc_daz_opt", 0),
        ("__oclc_finite_only_opt", 0),
        ("__oclc_unsafe_math_opt", 0),
        ("__oclc_wavefrontsize64", 1),
    ];
    for (symbol, number) in CONSTANTS {
        let open = library
            .get_global(symbol)
            .filter(|it| it.is_declaration() && value_type(*it).is_integer());
        open.inspect(|&global| set_initializer(global, value_type(global).constant(number)));
    }
    if library.get_functions().any(|function| name(function) == "__nvvm_reflect") {
        let machine = Machine::new(target)?;
        machine.adopt(library);
        machine.run(library, "nvvm-reflect")?;
    }
    Ok(())
}
