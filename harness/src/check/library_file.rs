//! Decides which overloads of a library file can be tested using only the file's own code.

use std::collections::HashSet;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Inlining, Mangling, Overload};
use clforge_compiler::Summary;

use crate::worker::Failure;

/// Whether the file defines the overload.
pub(super) fn has(file: &Summary, overload: &Overload) -> bool {
    let symbol = overload.symbol(Mangling::Spir);
    [&file.symbols, &file.left_out, &file.only_stock].iter().any(|all| all.contains(&symbol))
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
    } else if !has(file, overload) {
        return Some("the library does not define it".into());
    }
    // A library may leave the work-item, group and image functions to the runtime that links it.
    let borrowed = file.borrows.get(&symbol)?;
    let first =
        borrowed.first().filter(|_| borrowed.iter().all(|each| OF_A_RUNTIME.contains(each)))?;
    Some(format!("it calls {first}, which the library leaves to a runtime"))
}

/// Why the overload would not run on the file's own code in this mode, if it would not.
pub(super) fn refusal(file: &Summary, overload: &Overload, inlining: Inlining) -> Option<Failure> {
    let symbol = overload.symbol(Mangling::Spir);
    if inlining != Inlining::Stock && file.only_stock.contains(&symbol) {
        let reason =
            "it belongs to a launch of the hardware's own, which only `--inlining stock` makes";
        return Some(Failure::Skipped(reason.into()));
    }
    let borrowed = file.borrows.get(&symbol)?;
    Some(Failure::Unsupported(format!(
        "it calls {}, which the library does not define",
        Vec::from_iter(borrowed.iter().map(String::as_str)).join(" and ")
    )))
}
