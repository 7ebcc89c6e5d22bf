//! Refuses to build once `exit` has destroyed LLVM's static variables, as LLVM would crash.
//!
//! `exit` runs handlers and destructors in the reverse order of their registration. So the driver's handler runs before
//! the destructors of all LLVM variables that existed when it was registered.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::cl::*;
use crate::error::{Result, ensure};
use crate::ffi;

static IS_LLVM_GONE: AtomicBool = AtomicBool::new(false);

/// Registers the exit handler. Call it when the driver is loaded, and again after the first build, during which LLVM
/// creates more static variables.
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
