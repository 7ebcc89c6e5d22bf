//! The steps of `compile`, one in each module.

pub(crate) mod division;
pub(crate) mod entry;
pub(crate) mod inline;
pub(crate) mod linkage;
pub(crate) mod locals;
pub(crate) mod relax;
pub(crate) mod retarget;
pub(crate) mod signature;
pub(crate) mod widen;
pub(crate) mod work_item;

use std::collections::HashSet;

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::Error;

fn function<'c>(module: &Module<'c>, name: &str) -> Result<FunctionValue<'c>, Error> {
    module
        .get_function(name)
        .ok_or_else(|| clforge_ir::Error(format!("the function {name} has been lost")).into())
}

/// The function that the program calls `name`.
fn own_function<'c>(module: &Module<'c>, name: &str) -> Result<FunctionValue<'c>, Error> {
    function(module, &linkage::own_symbol(name))
}

fn callees(function: FunctionValue<'_>) -> impl Iterator<Item = FunctionValue<'_>> {
    clforge_ir::calls(function).filter_map(|(_, call)| call.get_called_fn_value())
}

/// The roots and every function that they lead to, in the order of discovery.
fn reachable<'c>(roots: impl IntoIterator<Item = FunctionValue<'c>>) -> Vec<FunctionValue<'c>> {
    let mut seen = HashSet::new();
    let mut found: Vec<_> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
    let mut next = 0;
    while let Some(&caller) = found.get(next) {
        found.extend(callees(caller).filter(|&callee| seen.insert(callee)));
        next += 1;
    }
    found
}
