//! Removes what GNU C's attributes leave in a module for a linker or a loader.
//!
//! A program of kernels is whole: only its kernels are entered, and nothing else sees its symbols. So sections go, an
//! alias becomes what it names, `llvm.used` stops keeping anything alive, and a constructor is an error.
//!
//! ```llvm
//! @table = constant i32 1, section ".text"   ; becomes
//! @table = constant i32 1
//! ```

use clforge_catalog::abi;
use clforge_ir::{Linkage, Module, attributes, is_defined};

use crate::Error;
use crate::pipeline::Pass;

/// The lists that keep symbols alive, for `used`, `retain` and `annotate`.
const KEEPERS: [&str; 3] = ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"];

pub(crate) const PASS: Pass = Pass::new("drop-linker-attributes", |c| resolve(&c.module));

fn resolve(module: &Module) -> Result<(), Error> {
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
    clforge_ir::resolve_aliases(module);
    // A section's name can make code that cannot run, or a variable that cannot be written.
    let functions = module.get_functions().map(|function| function.as_global_value());
    functions.chain(module.get_globals()).for_each(|global| global.set_section(None));
    // For the least size, LLVM calls the C library even to shift or to compare.
    module.get_functions().for_each(|function| attributes(function).remove("minsize"));
    Ok(())
}
