//! Finds the builtins of a library file that cannot run on its own code alone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use clforge_catalog::Catalog;
use clforge_ir::{Module, is_defined, name, value_of};

use super::VENDOR_PREFIXES;

/// What people call the function with this symbol, if clforge's library would supply it.
fn supplied(symbol: &str) -> Option<String> {
    let catalog = Catalog::get();
    // The hooks are the runtime's, though their names have a vendor's prefix.
    let is_vendors = VENDOR_PREFIXES.iter().any(|prefix| symbol.contains(prefix))
        && !symbol.starts_with("__clforge_");
    match catalog.by_spir_name(symbol).or(catalog.by_target_name(symbol)) {
        Some(overload) => Some(overload.to_string()),
        None => (is_vendors || Catalog::UNMANGLED.contains(&symbol)).then(|| symbol.into()),
    }
}

/// Maps each of the `symbols` to the builtins that it reaches and `library` only declares, if there are any.
pub(super) fn by_symbol(
    library: &Module,
    symbols: &BTreeSet<String>,
) -> BTreeMap<String, BTreeSet<String>> {
    let builtins =
        symbols.iter().filter_map(|symbol| Some((library.get_function(symbol)?, symbol)));
    let builtins: HashMap<_, _> =
        builtins.map(|(function, symbol)| (value_of(function), symbol)).collect();
    let mut borrows = BTreeMap::<_, BTreeSet<_>>::new();
    for declared in library.get_functions().filter(|&function| !is_defined(function)) {
        let Some(lacking) = supplied(&name(declared)) else { continue };
        // Uses lead back through calls, aliases and tables of function pointers alike.
        let (mut reached, mut work) = (HashSet::new(), vec![value_of(declared)]);
        while let Some(value) = work.pop() {
            if let Some(&symbol) = builtins.get(&value) {
                borrows.entry(symbol.clone()).or_default().insert(lacking.clone());
            }
            let users = value.users().into_iter();
            let users = users.map(|user| user.opcode().map_or(user, |_| value_of(user.function())));
            work.extend(users.filter(|&user| reached.insert(user)));
        }
    }
    borrows
}
