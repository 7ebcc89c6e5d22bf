//! Decides which symbols a module keeps, and what they are called.
//!
//! The pass `internalize` finds the kernels, drops what none of them reaches, and gives each of the program's own
//! symbols the suffix `.cl`.
//!
//! ```llvm
//! define spir_func float @sinf(float %x)   ; becomes
//! define internal spir_func float @sinf.cl(float %x)
//! ```

use clforge_catalog::abi;
use clforge_ir::{Global, Linkage, Machine, Module, is_defined, name};

use super::signature;
use crate::Error;
use crate::pipeline::Pass;

pub(crate) const INTERNALIZE: Pass = Pass::new("internalize", |c| {
    c.kernel_names = signature::kernel_names(&c.module);
    keep_only(&c.module, &c.machine, |symbol| {
        c.kernel_names.iter().any(|kernel| kernel == symbol)
    })?;
    set_apart(&c.module);
    Ok(())
});

/// Makes the linked library internal and drops what is unused, for a back end whose entry points are the kernels
/// themselves. So `define float @_Z3sinf` becomes `define internal float @_Z3sinf`, unless it must stay out of line.
pub(crate) const KEEP_KERNELS: Pass = Pass::new("keep-kernels", |c| {
    keep_only(&c.module, &c.machine, |symbol| {
        c.out_of_line.contains(symbol)
            || c.kernel_names.iter().any(|name| own_symbol(name) == symbol)
    })
});

/// Gives each kernel its name from the source again: `@k.cl` becomes `@k`.
pub(crate) const RESTORE_KERNEL_NAMES: Pass = Pass::new("restore-kernel-names", |c| {
    for kernel in &c.kernel_names {
        super::own_function(&c.module, kernel)?.as_global_value().set_name(kernel);
    }
    Ok(())
});

/// The intrinsics of LLVM's that `support/libm.cl` has under C's names.
pub(crate) const FROM_LIBM: [&str; 7] =
    ["fma", "floor", "ceil", "trunc", "rint", "nearbyint", "roundeven"];

/// The functions that LLVM calls for the greater or less of two halves, as an intrinsic or an atomic update.
const FOR_HALVES: [&str; 2] = ["fmax", "fmin"];

/// Whether a runtime looks the symbol up: it is a launch function, or the size of a kernel's `local` variables.
pub(crate) fn is_exported(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol("")) || symbol.starts_with(&abi::local_size_symbol(""))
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

/// Removes the name of every definition but the code generator's helpers.
pub(crate) fn forget_names(module: &Module) {
    definitions(module)
        .filter(|(_, symbol)| !is_code_generator_helper(symbol))
        .for_each(|(global, _)| global.set_name(""));
}

fn definitions<'c>(module: &Module<'c>) -> impl Iterator<Item = (Global<'c>, String)> {
    let globals = module
        .get_functions()
        .map(|function| function.as_global_value())
        .chain(module.get_globals());
    let defined = globals.filter(|global| !global.is_declaration());
    defined
        .map(|global| (global, global.get_name().to_string_lossy().into_owned()))
        .filter(|(_, symbol)| !symbol.starts_with("llvm."))
}

/// Makes every definition that `keep` refuses internal, and drops what is then unused.
pub(crate) fn keep_only(
    module: &Module,
    machine: &Machine,
    keep: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    for (global, _) in definitions(module).filter(|(_, symbol)| !keep(symbol)) {
        global.set_linkage(Linkage::Internal);
    }
    Ok(machine.run(module, "globaldce")?)
}

/// Keeps the helpers from replacing those of the program that links the object. No pass may run
/// after this, as it would drop them.
pub(crate) fn hide_helpers(module: &Module) {
    for helper in
        module.get_functions().filter(|&it| is_defined(it) && is_code_generator_helper(&name(it)))
    {
        helper.set_linkage(Linkage::Internal);
    }
}
