//! Receives LLVM's diagnostics: its errors, and the sizes of stack frames.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;

use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::shim::clforge_ir_frame_size;
use super::take_message;
use super::value::value;
use crate::{Context, Error, Module, attributes, is_defined};

// A context stays on its thread, so what it reports can too.
thread_local! {
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static FRAMES: RefCell<HashMap<String, u64>> = RefCell::default();
}

extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    let mut bytes = 0;
    // SAFETY: LLVM passes a diagnostic that lives for the length of this call.
    unsafe {
        let function = clforge_ir_frame_size(diagnostic, &mut bytes);
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            let text = take_message(LLVMGetDiagInfoDescription(diagnostic));
            ERRORS.with_borrow_mut(|errors| errors.push(text));
        } else if !function.is_null() {
            FRAMES.with_borrow_mut(|frames| {
                let largest = frames.entry(value(function).name()).or_default();
                *largest = bytes.max(*largest);
            });
        }
    }
}

/// Without a handler, LLVM ends the process on an error.
pub(crate) fn record_errors(context: &Context) {
    // SAFETY: the handler is a static function that ignores its pointer.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(record), ptr::null_mut()) }
}

/// Fails if the last call did, or reported an error.
pub(crate) fn outcome(failed: bool) -> Result<(), Error> {
    let errors = ERRORS.take();
    if failed || !errors.is_empty() { Err(Error(errors.join("\n"))) } else { Ok(()) }
}

/// Runs `generate`, which generates the code of `module`. Also returns the bytes of each function's stack frame, by
/// its symbol. A function with no frame is left out.
pub fn with_frame_sizes<T>(
    module: &Module,
    generate: impl FnOnce() -> T,
) -> (T, HashMap<String, u64>) {
    // The code generator reports a frame only when it is over a limit.
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        attributes(function).set_string("warn-stack-size", "0");
    }
    FRAMES.take();
    (generate(), FRAMES.take())
}
