//! Makes calls of one builtin call another that has the same signature.

use clforge_catalog::{Catalog, Mangling, Overload};
use clforge_ir::{
    Module, Value, add_function, delete_function, is_defined, name, signature, value_of,
};

/// Redirects each call for which `choose` gives an overload. It gets the call, and the overload that that calls.
pub(super) fn calls(
    module: &Module,
    choose: impl Fn(Value, &Overload) -> Option<&'static Overload>,
) {
    for call in Vec::from_iter(module.get_functions().flat_map(clforge_ir::calls)) {
        let Some(old) = call.called_function().filter(|&callee| !is_defined(callee)) else {
            continue;
        };
        let chosen = Catalog::get().by_spir_name(&name(old)).and_then(|it| choose(call, it));
        let Some(symbol) = chosen.map(|overload| overload.symbol(Mangling::Spir)) else { continue };
        let new = module.get_function(&symbol).unwrap_or_else(|| {
            let function = add_function(module, &symbol, signature(old));
            function.set_call_conventions(old.get_call_conventions());
            function
        });
        // The callee is a call's last operand.
        call.set_operand(call.operands().len() - 1, value_of(new));
        // The library would be linked for a mere declaration too.
        if !value_of(old).is_used() {
            delete_function(old);
        }
    }
}
