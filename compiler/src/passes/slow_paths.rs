//! Keeps the optimiser off the library's slow paths, the outer loops of a launch and the code generator's helpers.
//! They are optimised already, and are most of a small program.

use clforge_ir::{
    Machine, Vectorize, attribute, has_attribute, is_defined, name, remove_attribute,
};
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use super::{entry, linkage};
use crate::Error;

pub(super) fn is_one(function: FunctionValue) -> bool {
    let has = |name| has_attribute(function, AttributeLoc::Function, name);
    is_defined(function) && has("cold") && has("noinline") && !linkage::is_own(&name(function))
}

/// A fast path would otherwise store the arguments that a slow one takes in memory.
pub(crate) fn pass_in_registers(module: &Module, machine: &Machine) -> Result<(), Error> {
    Ok(machine.run(module, "cgscc(argpromotion)", Vectorize::No)?)
}

/// Runs `optimize` with them set aside.
pub(crate) fn spared(
    module: &Module,
    optimize: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    let add = |function: FunctionValue, name| {
        function.add_attribute(AttributeLoc::Function, attribute(module.get_context(), name));
    };
    // By name, as a pass may replace a function.
    let mut aside = Vec::new();
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        let symbol = name(function);
        if is_one(function)
            || symbol == entry::RUN_GROUPS
            || linkage::is_code_generator_helper(&symbol)
        {
            aside.push((symbol, has_attribute(function, AttributeLoc::Function, "optsize")));
            // LLVM takes the last only with the second, and without the first.
            remove_attribute(function, "optsize");
            add(function, "noinline");
            add(function, "optnone");
        }
    }
    let result = optimize();
    for (symbol, is_small) in aside {
        let Some(function) = module.get_function(&symbol) else { continue };
        remove_attribute(function, "optnone");
        if is_small {
            add(function, "optsize");
        }
    }
    result
}
