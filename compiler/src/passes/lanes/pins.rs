//! Keeps a value from being computed after a barrier that it comes before. LLVM would move it there, and save all
//! its operands over the wait.

use inkwell::module::Module;

use crate::ffi::{Before, Value};

const PREFIX: &str = "__clforge_pin.";

/// Builds a use of the value that LLVM cannot remove.
pub(super) fn add<'c>(build: &Before<'c>, value: Value<'c>) {
    let ty = value.ty();
    let symbol = format!("{PREFIX}{:?}.{:?}.{:?}", ty.element().kind(), ty.bits(), ty.lanes());
    build.call(&symbol, build.integer(1, 0).ty(), &[value]);
}

/// Removes those uses, once the waits are functions' ends.
pub(crate) fn remove(module: &Module) {
    for pin in Vec::from_iter(
        module.get_functions().filter(|&pin| clforge_ir::name(pin).starts_with(PREFIX)),
    ) {
        crate::ffi::value_of(pin).users().into_iter().for_each(|call| call.erase(None));
        clforge_ir::delete_function(pin);
    }
}
