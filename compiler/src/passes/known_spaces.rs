//! Answers `to_global`, `to_local` and `to_private` where the pointer has just been cast from a named address space.
//!
//! On a CPU the library would tell by the address, and so would take another thread's private or local memory for global.

use clforge_ir::Opcode::LLVMAddrSpaceCast;
use clforge_ir::{Module, calls, is_defined};

use crate::pipeline::Pass;

/// `__to_private(addrspacecast %p)` becomes `%p` if that is a private pointer, and otherwise null.
pub(crate) const PASS: Pass = Pass::infallible("fold-known-spaces", |c| fold(&c.module));

fn fold(module: &Module) {
    for call in module.get_functions().flat_map(calls) {
        let is_query = call.called_function().is_some_and(|callee| !is_defined(callee))
            && matches!(
                call.callee().as_deref(),
                Some("__to_global" | "__to_local" | "__to_private")
            );
        if is_query && call.operand(0).is(&[LLVMAddrSpaceCast]) {
            let named = call.operand(0).operand(0);
            call.erase(Some(if named.ty() == call.ty() { named } else { call.ty().zero() }));
        }
    }
}
