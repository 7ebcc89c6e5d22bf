//! Loads NVIDIA's driver, and calls its functions with the parameter types that cudarc declares.
//!
//! cudarc's own wrappers are not called, for three reasons. They return the status as a Rust enum, for which a newer
//! driver's codes are undefined behaviour. They prefer `libcuda.so`, which may be the toolkit's stub. And they panic if
//! a function is missing.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::LazyLock;

use cudarc::driver::sys::CUresult;
use libloading::Library;

const DRIVER: &str = "libcuda.so.1";

/// The type of one of cudarc's wrappers.
pub(super) trait Wrapper {
    /// The type of the driver's function: the same parameters, with the status as an integer.
    type Function: Copy;
}

macro_rules! wrappers_up_to {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Wrapper for unsafe fn($first, $($rest),*) -> CUresult {
            type Function = unsafe extern "C" fn($first, $($rest),*) -> u32;
        }
        wrappers_up_to!($($rest)*);
    };
}
wrappers_up_to!(A B C D E F G H I J K);

/// Looks up the driver's function `name`. The caller must give the function's real type as `F`.
unsafe fn symbol<F: Copy>(name: &str) -> Result<F, String> {
    // SAFETY: the library is NVIDIA's driver, and it stays loaded.
    static LIBRARY: LazyLock<Option<Library>> =
        LazyLock::new(|| unsafe { Library::new(DRIVER) }.ok());
    let library =
        LIBRARY.as_ref().ok_or_else(|| format!("NVIDIA's driver, {DRIVER}, is not installed"))?;
    // SAFETY: the caller gives the right type.
    let found = unsafe { library.get::<F>(name) };
    found.map(|function| *function).map_err(|error| format!("NVIDIA's driver is too old: {error}"))
}

/// Looks up the driver's function `name`. The caller must give cudarc's wrapper of that name.
pub(super) unsafe fn look_up<W: Wrapper>(_: W, name: &str) -> Result<W::Function, String> {
    // SAFETY: cudarc declares the function as `cuda.h` does.
    unsafe { symbol(name) }
}

/// Converts the status of a driver call to a `Result`, with the driver's message as the error.
pub(super) fn check(status: u32) -> Result<(), String> {
    if status == CUresult::CUDA_SUCCESS as u32 {
        return Ok(());
    }
    type Describe = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
    let mut text = ptr::null();
    // SAFETY: this is the function's type, and on success the driver gives a static C string.
    Err(unsafe {
        match symbol::<Describe>("cuGetErrorString")?(status, &mut text) {
            0 => CStr::from_ptr(text).to_string_lossy().into_owned(),
            _ => format!("CUDA error {status}"),
        }
    })
}

/// Calls a function of the driver, and gives its failure as text. It must stand in an `unsafe` block.
macro_rules! call {
    (@type_of $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {{
        use $crate::backend::cuda::ffi::call::{check, look_up};
        let wrapper: unsafe fn($(call!(@type_of $argument)),*) -> _ = cudarc::driver::sys::$name;
        look_up(wrapper, stringify!($name)).and_then(|function| check(function($($argument),*)))
    }};
}
pub(super) use call;
