//! Bounds what a kernel with many barriers computes anew after each.
//!
//! LLVM keeps no plain arithmetic in a coroutine's frame. It computes the value again after the wait, from operands
//! that it treats the same way. A sum that runs through n barriers would take code and time in the square of n. So a
//! long expression that outlives its block goes through a call, whose result LLVM has to save.

use std::collections::HashMap;

use clforge_ir::{delete_function, name};
use inkwell::module::Module;

use crate::ffi::Opcode::*;
use crate::ffi::{Before, Value, value_of};

const PREFIX: &str = "__clforge_saved.";
/// With no more waits than this, the square is small, and the calls would only be in the optimiser's way.
const FEW_WAITS: usize = 16;
/// The most operations that are computed anew for one value.
const MAX_OPERATIONS: usize = 8;

/// Adds the calls. The waits must be suspensions, and the variables registers.
pub(crate) fn bound(module: &Module) {
    for function in Vec::from_iter(module.get_functions()) {
        let body = Value::all_in(function);
        let is_wait = |each: &&Value| each.callee().is_some_and(|it| it == "llvm.coro.suspend");
        if body.iter().filter(is_wait).count() <= FEW_WAITS {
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
            let saved = Before::new(module, next).call(&symbol, ty, &[ty.poison()]);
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
pub(crate) fn remove_calls(module: &Module) {
    for saved in Vec::from_iter(module.get_functions().filter(|&f| name(f).starts_with(PREFIX))) {
        value_of(saved).users().into_iter().for_each(|call| call.erase(Some(call.operand(0))));
        delete_function(saved);
    }
}
