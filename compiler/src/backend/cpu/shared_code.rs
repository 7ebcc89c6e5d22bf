//! Takes out of a program the functions that are the same in every program: the library's slow paths, and the outer
//! loops of a launch. They are most of a small one, so their machine code is worth keeping.

use std::collections::BTreeMap;

use clforge_ir::{Linkage, Machine, Module, bitcode, delete_body, delete_function, name, value_of};
use clforge_toolchain::Key;

use super::{launch, slow_paths};
use crate::Error;
use crate::passes::{function, linkage};

/// How the symbol of a shared function starts. The hash of its content follows.
pub(super) const PREFIX: &str = "__clforge_shared_";

/// Replaces the shared functions by declarations. Returns the bitcode of each by its new symbol. Within that bitcode
/// the function is called [`PREFIX`].
pub(super) fn take_out(
    module: &Module,
    machine: &Machine,
) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let shared = Vec::from_iter(
        module
            .get_functions()
            .filter(|&each| {
                slow_paths::is_slow_path(each)
                    || launch::SHARED_LOOPS.contains(&name(each).as_str())
            })
            .map(name),
    );
    let only = |module: &Module, symbols: &[String]| {
        for symbol in symbols {
            function(module, symbol)?.set_linkage(Linkage::External);
        }
        linkage::keep_only(module, machine, |symbol| {
            symbols.iter().any(|kept| kept == symbol) || linkage::is_code_generator_helper(symbol)
        })
    };
    let all = module.clone();
    only(&all, &shared)?;

    let mut parts = BTreeMap::new();
    for old in shared {
        let part = all.clone();
        only(&part, std::slice::from_ref(&old))?;
        // The names that linking gave would differ from program to program.
        let root = function(&part, &old)?;
        linkage::forget_names(&part);
        root.as_global_value().set_name(PREFIX);
        part.set_source_file_name("");
        let bytes = bitcode(&part);
        let symbol = format!("{PREFIX}{}", Key::default().with(&bytes));

        let original = function(module, &old)?;
        delete_body(original);
        original.set_linkage(Linkage::External);
        match module.get_function(&symbol) {
            Some(identical) => {
                value_of(original).replace(value_of(identical));
                delete_function(original);
            }
            None => original.as_global_value().set_name(&symbol),
        }
        parts.insert(symbol, bytes);
    }
    Ok(parts)
}
