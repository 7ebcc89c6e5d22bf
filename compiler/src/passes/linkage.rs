//! Which symbols a module keeps.

use clforge_ir::{Machine, Vectorize, name};
use inkwell::module::{Linkage, Module};

use crate::Error;

/// Whether LLVM's code generators may call this function of the library, with no call in the IR.
pub(crate) fn is_code_generator_helper(symbol: &str) -> bool {
    ["__extendhfsf2", "__truncsfhf2", "__truncdfhf2"].contains(&symbol)
}

/// Makes every other definition internal, and drops what is then unused.
pub(crate) fn keep_only(
    module: &Module,
    machine: &Machine,
    keep: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    let globals = module
        .get_functions()
        .map(|function| function.as_global_value())
        .chain(module.get_globals());
    for global in globals.filter(|global| !global.is_declaration()) {
        let symbol = global.get_name().to_string_lossy();
        if !keep(&symbol) && !symbol.starts_with("llvm.") {
            global.set_linkage(Linkage::Internal);
        }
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
