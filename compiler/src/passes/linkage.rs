//! Which symbols a module keeps.

use clforge_catalog::{Arch, Extension, Target};
use clforge_ir::{Machine, Vectorize, instructions, name};
use inkwell::AtomicRMWBinOp;
use inkwell::module::{Linkage, Module};
use inkwell::values::{GlobalValue, InstructionValue};

use crate::Error;

/// The intrinsics of LLVM's that `support/libm.cl` has under C's names.
const FROM_LIBM: [&str; 7] = ["fma", "floor", "ceil", "trunc", "rint", "nearbyint", "roundeven"];

/// Those that it needs for the greater or less of two halves, as an intrinsic or an atomic update.
const FOR_HALVES: [&str; 2] = ["fmax", "fmin"];

/// Whether the code generator will call one of those.
pub(crate) fn needs_libm(module: &Module, isa: &Target) -> bool {
    let is_one = |symbol: String| match symbol.split('.').collect::<Vec<_>>()[..] {
        ["llvm", "maxnum" | "minnum", ty] => ty.ends_with("f16"),
        ["llvm", stem, ..] => FROM_LIBM.contains(&stem) && !isa.has(Extension::Avx2),
        _ => false,
    };
    let is_half_extreme = |instruction: InstructionValue| {
        matches!(
            instruction.get_atomic_rmw_bin_op(),
            Some(AtomicRMWBinOp::FMax | AtomicRMWBinOp::FMin)
        ) && instruction.get_type() == module.get_context().f16_type().into()
    };
    isa.arch == Arch::X86
        && (module.get_functions().map(name).any(is_one)
            || module.get_functions().flat_map(instructions).any(is_half_extreme))
}

/// Whether LLVM's code generators may call this function of the library, with no call in the IR.
pub(crate) fn is_code_generator_helper(symbol: &str) -> bool {
    ["__extendhfsf2", "__truncsfhf2", "__truncdfhf2"].contains(&symbol)
        || FROM_LIBM
            .iter()
            .chain(&FOR_HALVES)
            .any(|&stem| stem == symbol.strip_suffix('f').unwrap_or(symbol))
}

/// What a symbol of the program is called after [`set_apart`].
pub(crate) fn own_symbol(name: &str) -> String {
    format!("{name}.cl")
}

pub(crate) fn is_own(symbol: &str) -> bool {
    symbol.ends_with(&own_symbol(""))
}

/// Renames what the program defines. C's names are free in OpenCL C, but LLVM would take a `sinf` for
/// libm's and fold it, and the code generator would call a `memcpy`.
pub(crate) fn set_apart(module: &Module) {
    rename_definitions(module, own_symbol);
}

pub(crate) fn rename_definitions(module: &Module, new_name: fn(&str) -> String) {
    definitions(module).for_each(|(global, symbol)| global.set_name(&new_name(&symbol)));
}

/// Of all definitions but the code generator's helpers.
pub(crate) fn forget_names(module: &Module) {
    definitions(module)
        .filter(|(_, symbol)| !is_code_generator_helper(symbol))
        .for_each(|(global, _)| global.set_name(""));
}

fn definitions<'c>(module: &Module<'c>) -> impl Iterator<Item = (GlobalValue<'c>, String)> {
    let globals = module
        .get_functions()
        .map(|function| function.as_global_value())
        .chain(module.get_globals());
    let defined = globals.filter(|global| !global.is_declaration());
    defined
        .map(|global| (global, global.get_name().to_string_lossy().into_owned()))
        .filter(|(_, symbol)| !symbol.starts_with("llvm."))
}

/// Makes every other definition internal, and drops what is then unused.
pub(crate) fn keep_only(
    module: &Module,
    machine: &Machine,
    keep: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    for (global, _) in definitions(module).filter(|(_, symbol)| !keep(symbol)) {
        global.set_linkage(Linkage::Internal);
    }
    Ok(machine.run(module, "globaldce", Vectorize::No)?)
}

/// Keeps the helpers from replacing those of the program that links the object. No pass may run
/// after this, as it would drop them.
pub(crate) fn hide_helpers(module: &Module) {
    for helper in
        module.get_functions().filter(|&function| is_code_generator_helper(&name(function)))
    {
        helper.set_linkage(Linkage::Internal);
    }
}
