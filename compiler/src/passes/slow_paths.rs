//! Keeps the optimiser off the library's slow paths. They are optimised already, and are often most of a small
//! program.

use clforge_ir::{
    Machine, Vectorize, attribute, has_attribute, is_defined, name, remove_attribute,
};
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use super::linkage;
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
    // A function may not have both attributes.
    let exchange = |old, new| {
        for function in module.get_functions().filter(|&function| is_one(function)) {
            if has_attribute(function, AttributeLoc::Function, old) {
                remove_attribute(function, old);
                function
                    .add_attribute(AttributeLoc::Function, attribute(module.get_context(), new));
            }
        }
    };
    exchange("optsize", "optnone");
    let result = optimize();
    exchange("optnone", "optsize");
    result
}
