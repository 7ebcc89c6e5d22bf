//! Keeps LLVM from sinking a computation past a barrier.
//!
//! The coroutine would then save all the operands across the barrier, and not only the result. So the work-item
//! vectoriser passes each such result to an undefined function before the barrier. The pass `remove-keep-alive` removes
//! those calls, once the coroutines have been split.
//!
//! ```llvm
//! %sum = fadd <8 x float> %a, %b
//! call i1 @__clforge_keep_alive.v8f32(<8 x float> %sum)   ; goes
//! ```

use clforge_ir::{Builder, Value, delete_function, name, value_of};

use crate::pipeline::Pass;

const PREFIX: &str = "__clforge_keep_alive.";

pub(crate) const REMOVE: Pass = Pass::infallible("remove-keep-alive", |c| {
    for marker in Vec::from_iter(
        c.module.get_functions().filter(|&function| name(function).starts_with(PREFIX)),
    ) {
        value_of(marker).users().into_iter().for_each(|call| call.erase(None));
        delete_function(marker);
    }
});

/// Builds a use of the value that LLVM can neither remove nor move.
pub(crate) fn add<'c>(build: &Builder<'c>, value: Value<'c>) {
    build.call(&format!("{PREFIX}{}", value.ty().suffix()), build.types().integer(1), &[value]);
}
