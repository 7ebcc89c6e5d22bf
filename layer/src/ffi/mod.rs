//! The layer's side of the ICD loader's interface. It takes and follows the program's raw pointers, so it is unsafe.
#![allow(unsafe_code)]

/// Calls a function of the next layer or of the driver. One that is missing gives its result's `Default`, or an error.
macro_rules! next {
    ($name:ident($($argument:expr),*)) => {
        match $crate::ffi::NEXT.get().and_then(|table| table.0.$name) {
            Some(function) => function($($argument),*),
            None => $crate::ffi::Missing::missing(),
        }
    };
}

pub(crate) mod driver;
mod hooks;
mod shared;

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{mem, ptr};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::{CL_INVALID_OPERATION, CL_INVALID_VALUE, CL_SUCCESS};

struct Table(cl_icd_dispatch);

// SAFETY: the table holds only the addresses of functions, and never changes.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}

static NEXT: OnceLock<Table> = OnceLock::new();

/// The result of a function that the loader does not have.
trait Missing {
    fn missing() -> Self;
}

impl Missing for i32 {
    fn missing() -> Self {
        CL_INVALID_OPERATION
    }
}

impl Missing for *mut c_void {
    fn missing() -> Self {
        ptr::null_mut()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    query: u32,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> i32 {
    if query != CL_LAYER_API_VERSION || (!value.is_null() && room < size_of::<u32>()) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the loader gives null, or room for each answer.
    unsafe {
        value.cast::<u32>().as_mut().into_iter().for_each(|it| *it = CL_LAYER_API_VERSION_100);
        size.as_mut().into_iter().for_each(|it| *it = size_of::<u32>());
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: u32,
    next: *const cl_icd_dispatch,
    own_entries: *mut u32,
    own: *mut *const cl_icd_dispatch,
) -> i32 {
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: a table is an array of addresses, which may be null. The loader's has `entries` of them, and the other two
    // pointers are its own variables.
    unsafe {
        let mut table: cl_icd_dispatch = mem::zeroed();
        ptr::copy_nonoverlapping(next.cast::<usize>(), (&raw mut table).cast(), entries);
        // A process may have several loaders, as when a Python package brings its own. Each call of the first one's
        // table goes to its object's driver, so that table serves them all.
        NEXT.get_or_init(|| Table(table));
        hooks::install(&mut table);
        (*own_entries, *own) = (entries as u32, Box::into_raw(Box::new(table)));
    }
    CL_SUCCESS
}
