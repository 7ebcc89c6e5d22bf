//! Follows direct calls between functions.

use std::collections::{HashMap, HashSet};

use clforge_ir::{Function, Module, Value, calls};

/// The function of each direct call that `caller` makes.
pub(crate) fn callees(caller: Function<'_>) -> impl Iterator<Item = Function<'_>> {
    calls(caller).into_iter().filter_map(Value::called_function)
}

/// Whether the module has no call through a pointer.
pub(crate) fn has_only_direct_calls(module: &Module) -> bool {
    module.get_functions().flat_map(calls).all(|call| call.called_function().is_some())
}

/// The roots and every function that they lead to, in the order of discovery.
pub(crate) fn reachable<'c>(roots: impl IntoIterator<Item = Function<'c>>) -> Vec<Function<'c>> {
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
    targets: impl IntoIterator<Item = Function<'c>>,
) -> HashSet<Function<'c>> {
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
