//! Loads an OpenCL driver and enqueues a kernel. Both are unsafe because they run native code.
#![allow(unsafe_code)]

use std::ptr;

use libloading::os::unix::Library;
use nix::libc::{RTLD_DEEPBIND, RTLD_LAZY, RTLD_LOCAL};
use opencl3::command_queue::CommandQueue;
use opencl3::kernel::Kernel;

/// Loads a driver permanently, so that its symbols resolve to its own libraries first. A failure is left for the ICD
/// loader to report.
pub(super) fn load_deep_bound(library: &str) {
    // SAFETY: the ICD loader would run the same initialisers, and the library is never unloaded.
    std::mem::forget(unsafe {
        Library::open(Some(library), RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND)
    });
}

/// Enqueues one work-item of a kernel that has no parameters.
pub(super) fn enqueue_one_item(queue: &CommandQueue, kernel: &Kernel) -> opencl3::Result<()> {
    // SAFETY: the global size has the one dimension that is named, and the kernel is given no memory.
    unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &1, ptr::null(), &[]) }
        .map(drop)
}
