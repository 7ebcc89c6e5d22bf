//! Refuses a build once the process's `exit` has destroyed LLVM's own variables, as LLVM would crash.
//!
//! `exit` calls its handlers and destructors in the reverse of the order in which they were registered. So one of ours
//! runs before all of LLVM's that exist when it is registered.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::cl::*;
use crate::error::{Result, ensure};
use crate::ffi;

static IS_LLVM_GONE: AtomicBool = AtomicBool::new(false);

/// Call it when the driver is loaded, and again after the first build, during which LLVM makes more variables.
pub(crate) fn watch() {
    extern "C" fn note() {
        IS_LLVM_GONE.store(true, Ordering::Relaxed);
    }
    ffi::at_exit(note);
}

pub(crate) fn ensure_compiler() -> Result {
    let cause = "the process is exiting, and has destroyed the compiler";
    ensure(!IS_LLVM_GONE.load(Ordering::Relaxed), CL_COMPILER_NOT_AVAILABLE, cause)
}
