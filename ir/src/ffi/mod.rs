//! The calls of LLVM's C interface and of the C++ shim. They are unsafe because they take raw handles. Each handle
//! here comes from a live module, and the comments cover what else a call needs.
#![allow(unsafe_code)]

pub(crate) mod attributes;
pub(crate) mod builder;
pub(crate) mod cycles;
pub(crate) mod diagnostics;
pub(crate) mod evolution;
pub(crate) mod function;
pub(crate) mod global;
mod instruction;
pub(crate) mod layout;
pub(crate) mod metadata;
pub(crate) mod module;
pub(crate) mod retype;
mod shim;
pub(crate) mod types;
pub(crate) mod value;

use std::ffi::{CStr, CString, c_char};
use std::slice;

use inkwell::llvm_sys::core::LLVMDisposeMessage;

/// Defines methods whose calls of LLVM need only live handles of the right kind. A method checks the kind itself.
macro_rules! methods {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident($self:ident $(, $operand:ident: $ty:ty)*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        $vis fn $name($self $(, $operand: $ty)*) $(-> $result)? {
            // SAFETY: the handles are live, and the body checks their kinds.
            unsafe { $body }
        }
    )*};
}
use methods;

const NAMELESS: *const c_char = c"".as_ptr();

/// A name for LLVM. One that holds a zero byte becomes empty.
fn c_string(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

/// Copies text that LLVM keeps. `start` must point to `length` bytes, unless that is 0.
unsafe fn copy_text(start: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    // SAFETY: the caller vouches for the bytes.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(start.cast(), length) }).into_owned()
}

/// Takes over a message that LLVM allocated, and that nothing else frees.
unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller passes such a C string.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}
