//! Deals with what GNU C's attributes leave in a module. They speak to a linker or a loader, and a program of kernels
//! is whole: only its kernels are entered, and nothing else sees its symbols.

use clforge_catalog::abi;
use clforge_ir::{is_defined, remove_attribute};
use inkwell::module::{Linkage, Module};

use crate::{Error, ffi};

/// The lists that keep symbols alive, for `used`, `retain` and `annotate`.
const KEEPERS: [&str; 3] = ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"];

pub(crate) fn resolve(module: &Module) -> Result<(), Error> {
    if ["llvm.global_ctors", "llvm.global_dtors"]
        .iter()
        .any(|list| module.get_global(list).is_some())
    {
        return Err(Error::Unsupported(
            "the program has a constructor or a destructor, which nothing would run".into(),
        ));
    }
    let is_declared = |hook: &&str| module.get_function(hook).is_some_and(|f| !is_defined(f));
    if let Some(hook) = abi::HOOKS.into_iter().find(is_declared) {
        return Err(Error::Unsupported(format!(
            "the program calls {hook}, which is for the library alone"
        )));
    }
    for list in KEEPERS.iter().filter_map(|list| module.get_global(list)) {
        // As a plain variable that nothing uses, it goes with the other dead code.
        list.set_name("");
        list.set_linkage(Linkage::Private);
    }
    ffi::resolve_aliases(module);
    // A section's name can make code that cannot run, or a variable that cannot be written.
    let functions = module.get_functions().map(|function| function.as_global_value());
    functions.chain(module.get_globals()).for_each(|global| global.set_section(None));
    // For the least size, LLVM calls the C library even to shift or to compare.
    module.get_functions().for_each(|function| remove_attribute(function, "minsize"));
    Ok(())
}
