//! The functions that C calls. They are unsafe as they take the program's word that its arguments are what OpenCL asks
//! for.
#![allow(unsafe_code)]

mod arguments;
mod entry;
mod table;

use std::ffi::{c_char, c_void};
use std::ptr;

use crate::handle;

/// The one symbol of the driver, from which the loader gets the rest.
///
/// # Safety
/// `name` must be null or a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    handle::set_dispatch_table(table::table());
    // SAFETY: by the caller's promise.
    unsafe { table::extension(ptr::null_mut(), name) }
}
