//! Listens to LLVM's warnings, which a context otherwise drops.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::ptr;

use inkwell::context::ContextRef;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef};
use inkwell::llvm_sys::{LLVMDiagnosticHandler, LLVMDiagnosticSeverity};

/// A context's handler while [`with_warnings`] runs. Dropping it puts the earlier handler back.
struct Listener {
    context: LLVMContextRef,
    earlier: (LLVMDiagnosticHandler, *mut c_void),
    warnings: RefCell<Vec<String>>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        // SAFETY: the context outlives the listener, and had this handler and pointer before.
        unsafe { LLVMContextSetDiagnosticHandler(self.context, self.earlier.0, self.earlier.1) }
    }
}

extern "C" fn hear(diagnostic: LLVMDiagnosticInfoRef, listener: *mut c_void) {
    // SAFETY: the pointer is that of the live listener that set this handler. The diagnostic lives for the length of
    // this call, and its text is freed after the copy.
    unsafe {
        let listener = &*listener.cast::<Listener>();
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSWarning {
            let text = LLVMGetDiagInfoDescription(diagnostic);
            listener.warnings.borrow_mut().push(CStr::from_ptr(text).to_string_lossy().into());
            LLVMDisposeMessage(text);
        } else if let (Some(handler), pointer) = listener.earlier {
            handler(diagnostic, pointer);
        }
    }
}

/// Runs `work`, and also gives the warnings that LLVM raised meanwhile. Errors still go to the context's handler.
pub(crate) fn with_warnings<T>(context: ContextRef, work: impl FnOnce() -> T) -> (T, Vec<String>) {
    let context = context.raw();
    // SAFETY: the context is live.
    let earlier = unsafe {
        (LLVMContextGetDiagnosticHandler(context), LLVMContextGetDiagnosticContext(context))
    };
    let listener = Listener { context, earlier, warnings: RefCell::default() };
    let pointer = ptr::from_ref(&listener).cast_mut().cast();
    // SAFETY: the listener does not move, and takes the handler away when it is dropped.
    unsafe { LLVMContextSetDiagnosticHandler(context, Some(hear), pointer) };
    let result = work();
    (result, listener.warnings.take())
}
