//! The calls of the C library that Rust's lacks.

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// The file that this code was loaded from.
pub(crate) fn driver_path() -> Option<PathBuf> {
    let mut found = MaybeUninit::uninit();
    // SAFETY: on success the call fills `found`, whose name is a C string that lasts as long as the library.
    unsafe {
        let is_found = libc::dladdr(driver_path as *const _, found.as_mut_ptr()) != 0;
        let name = is_found.then(|| CStr::from_ptr(found.assume_init().dli_fname))?;
        Some(OsStr::from_bytes(name.to_bytes()).into())
    }
}

/// The bytes in the processor's largest cache, or 0 if the system does not say.
pub(crate) fn cache_size() -> u64 {
    // SAFETY: the call takes any number.
    let size = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
    size(libc::_SC_LEVEL2_CACHE_SIZE).max(size(libc::_SC_LEVEL3_CACHE_SIZE))
}

/// Writes through C's standard output, so that the text keeps its place among the program's own.
pub(crate) fn print(text: &str) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the stream is the C library's, which locks it.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}
