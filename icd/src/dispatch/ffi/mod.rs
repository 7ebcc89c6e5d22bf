//! The driver's C entry points. They are unsafe because they trust the application to pass arguments that are valid as
//! the OpenCL specification requires.
#![allow(unsafe_code)]

mod arguments;
mod entry;
mod table;

use std::ffi::{c_char, c_void};
use std::ptr;

use crate::handle;

/// The driver's only exported symbol, through which the ICD loader finds all other functions.
///
/// # Safety
/// `name` must be null or a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    handle::set_dispatch_table(table::table());
    // SAFETY: the caller guarantees that `name` is null or a C string.
    unsafe { table::extension(ptr::null_mut(), name) }
}
