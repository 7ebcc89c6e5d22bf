//! Finds the kernels that have no use for work-groups. The launch may then run several work-groups as one, so that small
//! ones still fill whole vectors, and a runtime is free to choose any local size.
//!
//! ```llvm
//! %i = call i64 @_Z13get_global_idj(i32 0)   ; allows that
//! %j = call i64 @_Z12get_local_idj(i32 0)    ; does not
//! ```

use clforge_catalog::{Catalog, Family, ParameterKind};
use clforge_ir::{Function, name};

use crate::passes::{linkage, own_function, reachable};
use crate::pipeline::Pass;

/// The work-item functions whose results do not depend on the local size.
const GLOBAL: [&str; 5] = [
    "get_global_id",
    "get_global_linear_id",
    "get_global_offset",
    "get_global_size",
    "get_work_dim",
];

/// It must run after the `local` variables have been placed, and before any builtin is inlined.
pub(super) const PASS: Pass = Pass::new("find-group-use", |c| {
    for kernel in c.kernels.iter_mut().filter(|_| c.library.has_promises()) {
        let has_local_memory = kernel.local_size > 0
            || kernel.parameters.iter().any(|it| it.kind == ParameterKind::Local);
        kernel.ignores_groups =
            !has_local_memory && ignores_groups(own_function(&c.module, &kernel.name)?);
    }
    Ok(())
});

fn ignores_groups(kernel: Function) -> bool {
    let own = reachable([kernel]).into_iter().filter(|&function| linkage::is_own(&name(function)));
    own.flat_map(clforge_ir::calls).all(|call| {
        let symbol = call.callee().unwrap_or_default();
        match Catalog::get().by_spir_name(&symbol) {
            Some(it) if it.family == Family::WorkItem => GLOBAL.contains(&it.name.as_str()),
            Some(it) => it.family == Family::Image || !it.family.needs_a_runtime(),
            None => linkage::is_own(&symbol) || symbol.starts_with("llvm."),
        }
    })
}
