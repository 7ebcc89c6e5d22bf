//! The boundary with C. It is unsafe as it takes a program's word for what its pointers point to, and for how long.
#![allow(unsafe_code)]

mod arguments;
mod bytes;
mod entry;
mod system;
mod table;

use std::ffi::{c_char, c_void};
use std::ptr;

pub(crate) use arguments::{Host, In, OnError, OnObject, OnStatus, Out, Text};
pub(crate) use bytes::Bytes;
pub(crate) use system::{at_exit, at_fork, cache_size, driver_path, print, without_signals};
pub(crate) use table::table;

/// The one symbol of the driver, from which the loader gets the rest.
///
/// # Safety
/// `name` must be null or a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: by the caller's promise.
    unsafe { table::extension(ptr::null_mut(), name) }
}
