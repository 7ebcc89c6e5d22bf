//! Under `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`, calls the fast tier where the
//! specification's relaxed bounds allow it.
//!
//! Clang marks each call that it compiles with those options as one that may be approximated. So this
//! also works on a module that arrives as IR, and on one that mixes both kinds of code.

use clforge_catalog::{Catalog, Mangling};
use clforge_ir::{calls, delete_function, is_defined, name};
use inkwell::module::Module;
use inkwell::values::{BasicValue, FastMathFlags, FunctionValue};

pub(crate) fn to_fast_tier(module: &Module) {
    let all: Vec<_> = module.get_functions().flat_map(calls).collect();
    for (instruction, call) in all {
        let may_approximate = instruction
            .get_fast_math_flags()
            .is_ok_and(|flags| flags.contains(FastMathFlags::ApproxFunc));
        let callee =
            call.get_called_fn_value().filter(|&callee| may_approximate && !is_defined(callee));
        if let Some(builtin) = callee
            && let Some(stand_in) = stand_in(module, builtin)
        {
            // The callee is a call's last operand.
            instruction.set_operand(
                instruction.get_num_operands() - 1,
                stand_in.as_global_value().as_pointer_value(),
            );
            // The library would be linked for a mere declaration too.
            if builtin.as_global_value().as_pointer_value().get_first_use().is_none() {
                delete_function(builtin);
            }
        }
    }
}

fn stand_in<'c>(module: &Module<'c>, builtin: FunctionValue<'c>) -> Option<FunctionValue<'c>> {
    let symbol = Catalog::get().by_spir_name(&name(builtin))?.relaxed()?.symbol(Mangling::Spir);
    let declare = || {
        let function = module.add_function(&symbol, builtin.get_type(), None);
        function.set_call_conventions(builtin.get_call_conventions());
        function
    };
    Some(module.get_function(&symbol).unwrap_or_else(declare))
}
