//! Keeps the optimiser off the library's slow paths. They are optimised already, and are often most of a small
//! program.

use clforge_ir::{
    Machine, Vectorize, attribute, has_attribute, is_defined, name, remove_attribute,
};
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;

use super::linkage;
use crate::Error;

/// Runs `optimize` with them set aside.
pub(crate) fn spared(
    module: &Module,
    machine: &Machine,
    optimize: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    // A fast path would otherwise store the arguments that a slow one takes in memory.
    machine.run(module, "cgscc(argpromotion)", Vectorize::No)?;
    // A function may not have both attributes.
    let exchange = |old, new| {
        for function in module.get_functions().filter(|&function| is_defined(function)) {
            let has = |name| has_attribute(function, AttributeLoc::Function, name);
            if ["cold", "noinline", old].into_iter().all(has) && !linkage::is_own(&name(function)) {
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
