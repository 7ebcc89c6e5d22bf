//! Decides which overloads of a library file can be tested using only the file's own code.

use std::collections::HashSet;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Mangling, Overload};
use clforge_compiler::Summary;

use crate::worker::Failure;

/// Whether the file defines the overload.
pub(super) fn has(file: &Summary, overload: &Overload) -> bool {
    let symbol = overload.symbol(Mangling::Spir);
    file.symbols.contains(&symbol) || file.left_out.contains(&symbol)
}

/// Why the overload is skipped, if it is.
pub(super) fn lacks(file: &Summary, overload: &Overload) -> Option<String> {
    static OF_A_RUNTIME: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let all = Catalog::get().overloads().iter();
        all.filter(|each| each.family.needs_a_runtime()).map(ToString::to_string).collect()
    });
    let symbol = overload.symbol(Mangling::Spir);
    if file.left_out.contains(&symbol) {
        return Some(format!(
            "the library's {} functions need its own runtime, so kernels get clforge's",
            overload.family.name()
        ));
    } else if !file.symbols.contains(&symbol) {
        return Some("the library does not define it".into());
    }
    // A library may leave the work-item, group and image functions to the runtime that links it.
    let borrowed = file.borrows.get(&symbol)?;
    let first =
        borrowed.first().filter(|_| borrowed.iter().all(|each| OF_A_RUNTIME.contains(each)))?;
    Some(format!("it calls {first}, which the library leaves to a runtime"))
}

/// Why the overload would not link without clforge's library, if it would not.
pub(super) fn link_failure(file: &Summary, overload: &Overload) -> Option<Failure> {
    let borrowed = file.borrows.get(&overload.symbol(Mangling::Spir))?;
    Some(Failure::Unsupported(format!(
        "it calls {}, which the library does not define",
        Vec::from_iter(borrowed.iter().map(String::as_str)).join(" and ")
    )))
}
