//! The steps of `compile`, one in each module.

pub(crate) mod alignment;
pub(crate) mod attributes;
pub(crate) mod casts;
pub(crate) mod direct;
pub(crate) mod division;
pub(crate) mod entry;
pub(crate) mod float_state;
pub(crate) mod grid;
pub(crate) mod independence;
pub(crate) mod inline;
pub(crate) mod lanes;
pub(crate) mod libcalls;
pub(crate) mod linkage;
pub(crate) mod locals;
pub(crate) mod math_intrinsics;
pub(crate) mod meeting;
pub(crate) mod modelled;
mod places;
pub(crate) mod print;
pub(crate) mod recomputation;
pub(crate) mod relax;
pub(crate) mod reproducible;
pub(crate) mod retarget;
pub(crate) mod scratch;
pub(crate) mod shared;
pub(crate) mod signature;
pub(crate) mod slow_paths;
pub(crate) mod stack;
pub(crate) mod stand_in;
pub(crate) mod stock;
pub(crate) mod translated;
pub(crate) mod widen;
pub(crate) mod work_item;

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::Error;

pub(crate) fn function<'c>(module: &Module<'c>, name: &str) -> Result<FunctionValue<'c>, Error> {
    module
        .get_function(name)
        .ok_or_else(|| clforge_ir::Error(format!("the function {name} has been lost")).into())
}

/// The function that the program calls `name`.
pub(crate) fn own_function<'c>(
    module: &Module<'c>,
    name: &str,
) -> Result<FunctionValue<'c>, Error> {
    function(module, &linkage::own_symbol(name))
}

pub(crate) fn callees(function: FunctionValue<'_>) -> impl Iterator<Item = FunctionValue<'_>> {
    clforge_ir::calls(function).filter_map(|(_, call)| call.get_called_fn_value())
}

/// The roots and every function that they lead to, in the order of discovery.
pub(crate) fn reachable<'c>(
    roots: impl IntoIterator<Item = FunctionValue<'c>>,
) -> Vec<FunctionValue<'c>> {
    let mut seen = HashSet::new();
    let mut found: Vec<_> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
    let mut next = 0;
    while let Some(&caller) = found.get(next) {
        found.extend(callees(caller).filter(|&callee| seen.insert(callee)));
        next += 1;
    }
    found
}

/// The targets and every function that leads to one.
pub(crate) fn leading_to<'c>(
    module: &Module<'c>,
    targets: impl IntoIterator<Item = FunctionValue<'c>>,
) -> HashSet<FunctionValue<'c>> {
    let mut callers = HashMap::<_, Vec<_>>::new();
    for caller in module.get_functions() {
        callees(caller).for_each(|callee| callers.entry(callee).or_default().push(caller));
    }
    let (mut pending, mut found) = (Vec::from_iter(targets), HashSet::new());
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(callers.remove(&function).unwrap_or_default());
        }
    }
    found
}
