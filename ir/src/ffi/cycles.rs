//! LLVM's cycle analysis, which finds natural loops and also loops with several entries.

use std::ffi::c_void;
use std::{ptr, slice};

use inkwell::llvm_sys::prelude::LLVMValueRef;

use super::shim::clforge_ir_cycles;
use super::value::value;
use crate::{Function, Value, is_defined, value_of};

/// A loop in a function's control flow.
pub struct Cycle<'c> {
    /// The blocks, with those of inner cycles. The header is first.
    pub blocks: Vec<Value<'c>>,
    /// The number of cycles that enclose the header, this one included.
    pub depth: usize,
    /// Whether the header is the only entry.
    pub is_reducible: bool,
}

/// The cycles among a function's reachable blocks. Each comes before those within it.
pub fn cycles(function: Function<'_>) -> Vec<Cycle<'_>> {
    extern "C" fn report(
        found: *mut c_void,
        depth: u32,
        is_reducible: bool,
        blocks: *const LLVMValueRef,
        count: usize,
    ) {
        // SAFETY: the shim passes back the pointer that it was given, and `count` blocks.
        let (found, blocks) =
            unsafe { (&mut *found.cast::<Vec<Cycle>>(), slice::from_raw_parts(blocks, count)) };
        let blocks = blocks.iter().map(|&block| value(block)).collect();
        found.push(Cycle { blocks, depth: depth as usize, is_reducible });
    }
    let mut found = Vec::<Cycle>::new();
    if is_defined(function) {
        // SAFETY: the function has a body, and `found` outlives the call.
        unsafe { clforge_ir_cycles(value_of(function).0, ptr::from_mut(&mut found).cast(), report) }
    }
    found
}
