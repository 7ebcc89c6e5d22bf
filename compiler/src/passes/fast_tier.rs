//! Under `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`, calls the fast tier where the
//! specification's relaxed bounds allow it.
//!
//! Clang marks each call that it compiles with those options as one that may be approximated. So this
//! also works on a module that arrives as IR, and on one that mixes both kinds of code.
//!
//! ```llvm
//! %y = call afn float @_Z3sinf(float %x)   ; becomes
//! %y = call afn float @_Z10native_sinf(float %x)
//! ```

use clforge_catalog::{Catalog, Mangling};
use clforge_ir::{
    Function, Module, add_function, calls, delete_function, is_defined, name, signature, value_of,
};

use crate::pipeline::Pass;

pub(crate) const PASS: Pass = Pass::infallible("use-fast-tier", |c| {
    if c.library.has_promises() {
        redirect_calls(&c.module);
    }
});

fn redirect_calls(module: &Module) {
    for call in Vec::from_iter(module.get_functions().flat_map(calls)) {
        if let Some(builtin) = call
            .called_function()
            .filter(|&callee| call.allows_approximation() && !is_defined(callee))
            && let Some(fast) = fast_form(module, builtin)
        {
            // The callee is a call's last operand.
            call.set_operand(call.operands().len() - 1, value_of(fast));
            // The library would be linked for a mere declaration too.
            if !value_of(builtin).is_used() {
                delete_function(builtin);
            }
        }
    }
}

fn fast_form<'c>(module: &Module<'c>, builtin: Function<'c>) -> Option<Function<'c>> {
    let symbol = Catalog::get().by_spir_name(&name(builtin))?.relaxed()?.symbol(Mangling::Spir);
    let declare = || {
        let function = add_function(module, &symbol, signature(builtin));
        function.set_call_conventions(builtin.get_call_conventions());
        function
    };
    Some(module.get_function(&symbol).unwrap_or_else(declare))
}
