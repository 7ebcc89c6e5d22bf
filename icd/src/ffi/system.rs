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

/// The bytes in the CPU's largest cache, or 0 if the system does not say.
pub(crate) fn cache_size() -> u64 {
    // SAFETY: the call takes any number.
    let size = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
    size(libc::_SC_LEVEL2_CACHE_SIZE).max(size(libc::_SC_LEVEL3_CACHE_SIZE))
}

/// Has the C library call it in `exit`.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the driver is never unloaded, so the function lasts.
    unsafe { libc::atexit(handler) };
}

/// Has the C library call the first before each `fork`, and the others after it.
pub(crate) fn at_fork(
    before: extern "C" fn(),
    in_parent: extern "C" fn(),
    in_child: extern "C" fn(),
) {
    // SAFETY: the driver is never unloaded, so the functions last.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Threads that `start` starts, and theirs, leave the signals that a program commonly waits for to its own threads. A
/// write of theirs to a closed pipe, or past the limit of a file's size, is then an error that does not end it.
pub(crate) fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    use libc::{
        SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ,
    };
    let (mut blocked, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigemptyset(blocked.as_mut_ptr());
        for signal in
            [SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ]
        {
            libc::sigaddset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
        let started = start();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        started
    }
}

/// Writes through C's standard output, so that the text keeps its place among the program's own.
pub(crate) fn print(text: &[u8]) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the stream is the C library's, which locks it.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}
