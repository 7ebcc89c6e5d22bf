//! Safe wrappers for the C library functions that Rust's standard library lacks.

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// The path of the shared library that contains the driver.
pub(crate) fn driver_path() -> Option<PathBuf> {
    let mut found = MaybeUninit::uninit();
    // SAFETY: on success the call fills `found`, whose name is a C string that lasts as long as the library.
    unsafe {
        let is_found = libc::dladdr(driver_path as *const _, found.as_mut_ptr()) != 0;
        let name = is_found.then(|| CStr::from_ptr(found.assume_init().dli_fname))?;
        Some(OsStr::from_bytes(name.to_bytes()).into())
    }
}

/// The size in bytes of the CPU's largest cache, or 0 if the system does not report it.
pub(crate) fn cache_size() -> u64 {
    // SAFETY: the call takes any number.
    let size = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
    size(libc::_SC_LEVEL2_CACHE_SIZE).max(size(libc::_SC_LEVEL3_CACHE_SIZE))
}

/// Registers a handler that runs during `exit`.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the driver is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(handler) };
}

/// Registers handlers that run before each `fork`, and after it in the parent and in the child.
pub(crate) fn at_fork(
    before: extern "C" fn(),
    in_parent: extern "C" fn(),
    in_child: extern "C" fn(),
) {
    // SAFETY: the driver is never unloaded, so the handlers stay valid.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Blocks the signals that applications commonly handle while `start` runs. Threads that it spawns inherit the mask, so
/// those signals go to the application's own threads. In the new threads, a write to a closed pipe or past the file
/// size limit is then an error, and does not end the process.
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

/// Writes through C's `stdout`, so that the text stays in order with the application's own output.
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
