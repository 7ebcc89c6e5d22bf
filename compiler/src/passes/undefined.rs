//! Names what a program needs and nothing defines.

use clforge_catalog::{Catalog, Target, abi};
use clforge_ir::{Module, is_defined, name};

use crate::Error;
use crate::library::imports;

/// Fails if a linked module needs a symbol that neither a runtime nor the code generator provides.
pub(crate) fn check(module: &Module, target: &'static Target) -> Result<(), Error> {
    let functions = module.get_functions().filter(|&f| !is_defined(f) && f.get_intrinsic_id() == 0);
    let functions = functions.filter(|&function| !imports::is_imported(function)).map(name);
    let variables = module.get_globals().filter(|variable| variable.is_declaration());
    let undefined = functions
        .chain(variables.map(|variable| variable.get_name().to_string_lossy().into_owned()));
    refuse(
        undefined
            .filter(|symbol| !abi::HOOKS.contains(&symbol.as_str()) && !target.resolves(symbol)),
        target,
    )
}

/// Fails, with the names as a user knows them, unless all the `symbols` are C functions that every runtime has.
pub(crate) fn refuse(
    symbols: impl Iterator<Item = String>,
    target: &'static Target,
) -> Result<(), Error> {
    let (mut builtins, mut others) = (Vec::new(), Vec::new());
    for symbol in symbols.filter(|symbol| !abi::C_FUNCTIONS.contains(&symbol.as_str())) {
        match Catalog::get().by_spir_name(&symbol) {
            Some(overload) => builtins.push(overload.to_string()),
            None if Catalog::UNMANGLED.contains(&symbol.as_str()) => {
                builtins.push(symbol.trim_start_matches('_').into())
            }
            None => others.push(symbol),
        }
    }
    if builtins.is_empty() && others.is_empty() {
        Ok(())
    } else {
        Err(Error::Undefined { target: target.name, builtins, others })
    }
}
