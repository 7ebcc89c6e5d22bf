//! Bounds what a kernel with many barriers computes anew after each.
//!
//! LLVM keeps no plain arithmetic in a coroutine's frame. It computes the value again after the barrier, from operands
//! that it treats the same way. A sum that runs through n barriers would take code and time in the square of n. So a
//! long expression that outlives its block goes through a call, whose result LLVM has to save.
//!
//! ```llvm
//! %s9 = add i32 %s8, %x
//! %saved = call i32 @__clforge_saved.i32(i32 %s9)   ; is added, and later code uses it
//! ```

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Module, Value, delete_function, instructions, name, value_of};

use super::BarrierCallers;
use crate::pipeline::Pass;

pub(crate) const LIMIT: Pass = Pass::infallible("limit-recomputation", |c| {
    if !c.notes.get::<BarrierCallers>().is_empty() {
        add_calls(&c.module);
    }
});

pub(crate) const REMOVE_MARKERS: Pass =
    Pass::infallible("remove-saved-markers", |c| remove_calls(&c.module));

const PREFIX: &str = "__clforge_saved.";
/// The most barriers in a function that is left alone. Their square is small, and the calls would only be in the
/// optimiser's way.
const FEW_BARRIERS: usize = 16;
/// The most operations that are computed anew for one value.
const MAX_OPERATIONS: usize = 8;

/// Adds the calls. The barriers must be suspensions, and the variables registers.
fn add_calls(module: &Module) {
    for function in Vec::from_iter(module.get_functions()) {
        let body = instructions(function);
        let is_barrier = |each: &&Value| each.callee().is_some_and(|it| it == "llvm.coro.suspend");
        if body.iter().filter(is_barrier).count() <= FEW_BARRIERS {
            continue;
        }
        let mut sizes = HashMap::<_, usize>::new();
        for (&value, &next) in
            body.iter().zip(&body[1..]).filter(|(value, _)| is_arithmetic(**value))
        {
            let operands = value.operands().into_iter().filter_map(|each| sizes.get(&each));
            let size = operands.copied().fold(1, usize::saturating_add);
            let outlives_its_block = value.users().iter().any(|user| user.block() != value.block());
            if size <= MAX_OPERATIONS || !outlives_its_block {
                sizes.insert(value, size);
                continue;
            }
            let (ty, symbol) = (value.ty(), format!("{PREFIX}{}", value.ty().suffix()));
            let saved = Builder::before(next).call(&symbol, ty, &[ty.poison()]);
            value.replace(saved);
            saved.set_operand(0, value);
        }
    }
}

fn is_arithmetic(value: Value) -> bool {
    let is_other = matches!(
        value.opcode(),
        Some(LLVMCall | LLVMCallBr | LLVMLoad | LLVMPHI | LLVMAtomicRMW | LLVMFreeze)
    );
    !is_other && value.ty().bits().is_some()
}

/// Removes the calls, once the coroutines have been split.
fn remove_calls(module: &Module) {
    for saved in Vec::from_iter(module.get_functions().filter(|&f| name(f).starts_with(PREFIX))) {
        value_of(saved).users().into_iter().for_each(|call| call.erase(Some(call.operand(0))));
        delete_function(saved);
    }
}
