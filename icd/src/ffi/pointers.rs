//! Wrappers for the pointer arguments of OpenCL calls. Each is valid for one call, unless OpenCL requires the
//! application to keep it valid longer. Each count must be the one that OpenCL pairs with the pointer.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::{ptr, slice};

use bytemuck::Pod;

use super::bytes::Bytes;
use crate::cl::*;
use crate::error::{OrFail, Result, ensure};
use crate::handle::{self, Handle, Object};

/// A copy of a C string without its NUL, or `None` for a null pointer.
pub(crate) type Text = Option<Vec<u8>>;

/// A pointer to values that the call reads. Null reads as `None`.
#[derive(Clone, Copy)]
pub(crate) struct In<T>(*const T);

impl<T> In<T> {
    /// # Safety
    /// `raw` must be null, or point to as many values as OpenCL specifies that the call reads.
    pub(crate) unsafe fn new(raw: *const T) -> Self {
        Self(raw)
    }
}

impl<T: Copy> In<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn at(self, index: usize) -> Option<T> {
        // SAFETY: the application supplied more than `index` values.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    pub(crate) fn three(self) -> Option<[T; 3]> {
        Some([self.at(0)?, self.at(1)?, self.at(2)?])
    }

    /// Reads `count` values. Fails with `code` unless the pointer is null exactly when the count is 0.
    pub(crate) fn list(self, count: u32, code: cl_int) -> Result<Vec<T>> {
        ensure(
            self.is_null() == (count == 0),
            code,
            "a list must be null just if its length is 0",
        )?;
        Ok((0..count as usize).filter_map(|index| self.at(index)).collect())
    }
}

impl<R> In<*mut R> {
    /// Reads a list of handles as [`Self::list`] does, and looks up their objects.
    pub(crate) fn objects<T: Object<Raw = R>>(
        self,
        count: u32,
        code: cl_int,
    ) -> Result<Vec<Arc<T>>> {
        self.list(count, code)?.into_iter().map(|raw| handle::find(raw.addr())).collect()
    }
}

impl<T: Pod> In<T> {
    /// Reads a property list: pairs of a name and a value, and the terminating 0.
    pub(crate) fn properties(self) -> Vec<u64> {
        let (mut list, word) = (Vec::new(), |index| self.at(index).map(bytemuck::cast));
        while let Some(name) = word(list.len()) {
            list.push(name);
            if name == 0 {
                break;
            }
            list.extend(word(list.len()));
        }
        list
    }
}

impl In<c_char> {
    pub(crate) fn text(self) -> Text {
        // SAFETY: the application supplied a C string.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes().to_vec())
    }
}

impl<T: Copy> In<*const T> {
    /// Reads the string at `index` in a list of strings. A length of 0 means that it is NUL-terminated.
    pub(crate) fn string(self, index: usize, length: usize) -> Text {
        let start = self.at(index).filter(|start| !start.is_null())?;
        if length == 0 {
            return In(start.cast::<c_char>()).text();
        }
        // SAFETY: the application supplied `length` bytes.
        Some(unsafe { slice::from_raw_parts(start.cast(), length) }.to_vec())
    }
}

impl cl_image_desc {
    pub(crate) fn memory(&self) -> cl_mem {
        // SAFETY: both members of the union are a cl_mem.
        unsafe { self.__bindgen_anon_1.mem_object }
    }
}

/// A pointer through which the call writes results. Writes through a null pointer are ignored.
#[derive(Clone, Copy)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `raw` must be null, or point to room for as many values as OpenCL specifies that the call writes.
    pub(crate) unsafe fn new(raw: *mut T) -> Self {
        Self(raw)
    }
}

impl<T: Copy> Out<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn set(self, value: T) {
        self.set_at(0, value);
    }

    pub(crate) fn set_at(self, index: usize, value: T) {
        if !self.is_null() {
            // SAFETY: the application supplied room for more than `index` values.
            unsafe { self.0.add(index).write_unaligned(value) }
        }
    }
}

/// A `void *` from the application: either host memory, or the user data of a callback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Host(pub(crate) usize);

impl Host {
    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn pointer(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }

    pub(crate) fn bytes(self, size: usize) -> Result<Bytes> {
        let fits = isize::try_from(size).is_ok() && self.0.checked_add(size).is_some();
        // SAFETY: the application supplied `size` bytes, and keeps them valid for as long as OpenCL uses them.
        let bytes = (!self.is_null() && fits).then(|| unsafe { Bytes::foreign(self.0, size) });
        bytes.or_fail(CL_INVALID_VALUE, "a pointer is null, or its size is impossible")
    }

    pub(crate) fn value<T: Pod>(self) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(size_of::<T>())?.to_vec()))
    }
}

/// The application's callback for the destruction of an object, or for the completion of a build.
pub(crate) type OnObject = Box<dyn Fn(&Handle, Host) + Send + Sync>;
/// The application's callback for a change in an event's status.
pub(crate) type OnStatus = Box<dyn Fn(&Handle, cl_int, Host) + Send + Sync>;
/// The application's callback that frees the pointers of `clEnqueueSVMFree`.
pub(crate) type OnFree = Box<dyn Fn(cl_command_queue, &[Host], Host) + Send + Sync>;
/// The application's callback for the error messages of a context.
pub(crate) type OnError = Box<dyn Fn(&str, Host) + Send + Sync>;
