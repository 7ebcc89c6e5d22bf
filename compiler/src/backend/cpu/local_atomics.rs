//! Makes the atomic updates of `local` memory plain ones, as one thread runs a whole work-group.
//!
//! `mark-local-atomics` gives them a scope while their address space is still known. They stay atomic until the work-items
//! have been vectorised, as the lanes of a vector may update one address. Then `lower-local-atomics` runs.
//!
//! ```llvm
//! %old = atomicrmw add ptr %p, i32 1 syncscope("singlethread") monotonic   ; becomes
//! %old = load i32, ptr %p
//! %new = add i32 %old, 1
//! store i32 %new, ptr %p
//! ```

use clforge_catalog::{Catalog, Family, Space, Type};
use clforge_ir::Opcode::{LLVMAtomicCmpXchg, LLVMAtomicRMW};
use clforge_ir::{all_instructions, calls, instructions, is_defined};

use crate::Inlining;
use crate::pipeline::Pass;

/// The deepest chain of calls from a wrapper to its atomic instruction.
const MAX_DEPTH: usize = 4;

pub(super) const MARK: Pass = Pass::infallible("mark-local-atomics", |c| {
    let is_on_local_memory = |symbol: &&String| {
        Catalog::get().by_spir_name(symbol).is_some_and(|it| {
            it.family == Family::Atomic
                && matches!(it.parameters[0], Type::Pointer(to) if to.space == Space::Local)
        })
    };
    let may_change_builtins = c.library.has_promises() && c.options.inlining == Inlining::On;
    let symbols = c.builtins.iter().filter(|_| may_change_builtins).filter(is_on_local_memory);
    for wrapper in symbols.filter_map(|symbol| c.module.get_function(symbol)) {
        // What the wrapper calls may serve other address spaces too.
        for _ in 0..MAX_DEPTH {
            let open = calls(wrapper)
                .into_iter()
                .filter(|call| call.called_function().is_some_and(is_defined));
            open.for_each(|call| _ = call.inline());
        }
        let updates = instructions(wrapper)
            .into_iter()
            .filter(|it| it.is(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]));
        updates.for_each(|update| update.keep_within_thread());
    }
});

pub(super) const LOWER: Pass = Pass::infallible("lower-local-atomics", |c| {
    all_instructions(&c.module)
        .into_iter()
        .filter(|it| it.is_within_thread())
        .for_each(|it| it.lower_atomic());
});
