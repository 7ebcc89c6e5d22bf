//! Converts the raw C arguments of an OpenCL call to the types that the safe functions take.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::error::Result;
use crate::ffi::{Host, In, OnError, OnFree, OnObject, OnStatus, Out, Text};
use crate::handle::{self, Handle, Object};

pub(super) trait FromRaw<Raw>: Sized {
    /// # Safety
    /// `raw` must be valid as the OpenCL specification requires for this argument.
    unsafe fn from_raw(raw: Raw) -> Result<Self>;

    /// The context to notify of the call's errors, if the argument belongs to one.
    fn context(&self) -> Option<Arc<Context>> {
        None
    }
}

/// Implements [`FromRaw`] for conversions that cannot fail.
macro_rules! from_raw {
    ($(<$($generic:ident)?> |$raw:ident: $from:ty| -> $to:ty $body:block)*) => {$(
        impl<$($generic: 'static)?> FromRaw<$from> for $to {
            unsafe fn from_raw($raw: $from) -> Result<Self> {
                Ok($body)
            }
        }
    )*};
}

from_raw! {
    <> |raw: i32| -> i32 { raw }
    <> |raw: u32| -> u32 { raw }
    <> |raw: u64| -> u64 { raw }
    <> |raw: usize| -> usize { raw }
    <> |raw: cl_bool| -> bool { raw != CL_FALSE }
    <T> |raw: *const T| -> In<T> {
        // SAFETY: the caller guarantees that the pointer is valid as OpenCL requires.
        unsafe { In::new(raw) }
    }
    <T> |raw: *mut T| -> In<T> {
        // SAFETY: the caller guarantees that the pointer is valid as OpenCL requires.
        unsafe { In::new(raw) }
    }
    <T> |raw: *mut T| -> Out<T> {
        // SAFETY: the caller guarantees that the pointer is valid as OpenCL requires.
        unsafe { Out::new(raw) }
    }
    <> |raw: *const c_void| -> Host { Host(raw.expose_provenance()) }
    <> |raw: *mut c_void| -> Host { Host(raw.expose_provenance()) }
    <> |raw: *const c_char| -> Text {
        // SAFETY: the caller guarantees that the pointer is null or a C string.
        unsafe { In::new(raw) }.text()
    }
}

impl<T: InContext> FromRaw<*mut T::Raw> for Arc<T> {
    unsafe fn from_raw(raw: *mut T::Raw) -> Result<Self> {
        handle::find(raw.addr())
    }

    fn context(&self) -> Option<Arc<Context>> {
        InContext::context(self).cloned()
    }
}

impl<T: Object> FromRaw<*mut T::Raw> for Option<Arc<T>> {
    unsafe fn from_raw(raw: *mut T::Raw) -> Result<Self> {
        (!raw.is_null()).then(|| handle::find(raw.addr())).transpose()
    }
}

fn raw<R>(handle: &Handle) -> *mut R {
    ptr::with_exposed_provenance_mut(handle.address())
}

from_raw! {
    <R> |function: Option<unsafe extern "C" fn(*mut R, *mut c_void)>| -> Option<OnObject> {
        // SAFETY: the application supplied the callback, which gets the arguments that OpenCL specifies.
        function.map(|f| Box::new(move |handle: &_, data: Host| unsafe { f(raw(handle), data.pointer()) }) as _)
    }
    <> |function: Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>| -> Option<OnStatus> {
        // SAFETY: the application supplied the callback, which gets the arguments that OpenCL specifies.
        function.map(|f| Box::new(move |event: &_, status, data: Host| unsafe { f(raw(event), status, data.pointer()) }) as _)
    }
    <> |function: Option<unsafe extern "C" fn(cl_command_queue, u32, *mut *mut c_void, *mut c_void)>| -> Option<OnFree> {
        function.map(|f| Box::new(move |queue, pointers: &[Host], data: Host| {
            let mut pointers = Vec::from_iter(pointers.iter().map(|it| it.pointer()));
            // SAFETY: the application supplied the callback, which gets the arguments that OpenCL specifies.
            unsafe { f(queue, pointers.len() as u32, pointers.as_mut_ptr(), data.pointer()) }
        }) as _)
    }
    <> |function: Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>| -> Option<OnError> {
        function.map(|f| Box::new(move |cause: &str, data: Host| {
            let cause = CString::new(cause.replace('\0', "")).unwrap_or_default();
            // SAFETY: the application supplied the callback, which gets the arguments that OpenCL specifies.
            unsafe { f(cause.as_ptr(), ptr::null(), 0, data.pointer()) }
        }) as _)
    }
}
