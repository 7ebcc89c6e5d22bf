//! The types that C's arguments become. Each lasts for one call, unless OpenCL has the program keep it longer, and
//! each count is the one that OpenCL pairs with the pointer.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::{ptr, slice};

use bytemuck::Pod;

use super::bytes::Bytes;
use crate::cl::*;
use crate::error::{OrFail, Result, ensure};
use crate::handle::{self, Handle, Object};

/// A C string, or null.
pub(crate) type Text = Option<Vec<u8>>;

/// A pointer to values that the call reads. Null reads as `None`.
#[derive(Clone, Copy)]
pub(crate) struct In<T>(*const T);

impl<T> In<T> {
    /// # Safety
    /// `raw` must be null, or point to as many values as OpenCL has the call read.
    pub(crate) unsafe fn new(raw: *const T) -> Self {
        Self(raw)
    }
}

impl<T: Copy> In<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn at(self, index: usize) -> Option<T> {
        // SAFETY: the program gave that many.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    pub(crate) fn three(self) -> Option<[T; 3]> {
        Some([self.at(0)?, self.at(1)?, self.at(2)?])
    }

    /// Fails with `code` unless the pointer is null just when the count is 0.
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
    /// See [`Self::list`].
    pub(crate) fn objects<T: Object<Raw = R>>(
        self,
        count: u32,
        code: cl_int,
    ) -> Result<Vec<Arc<T>>> {
        self.list(count, code)?.into_iter().map(|raw| handle::find(raw.addr())).collect()
    }
}

impl<T: Pod> In<T> {
    /// Names and values, with the 0 that ends them.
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
        // SAFETY: it is a C string.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes().to_vec())
    }
}

impl<T: Copy> In<*const T> {
    /// One of a list of strings. A length of 0 stands for a C string's.
    pub(crate) fn string(self, index: usize, length: usize) -> Text {
        let start = self.at(index).filter(|start| !start.is_null())?;
        if length == 0 {
            return In(start.cast::<c_char>()).text();
        }
        // SAFETY: the program gave that many bytes.
        Some(unsafe { slice::from_raw_parts(start.cast(), length) }.to_vec())
    }
}

impl cl_image_desc {
    pub(crate) fn memory(&self) -> cl_mem {
        // SAFETY: both members of the union are a cl_mem.
        unsafe { self.__bindgen_anon_1.mem_object }
    }
}

/// A pointer to room for results. Null takes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `raw` must be null, or point to room for as many values as OpenCL has the call write.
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
            // SAFETY: the program gave room for that many.
            unsafe { self.0.add(index).write_unaligned(value) }
        }
    }
}

/// A `void *`: the program's memory, or its own data for a callback.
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
        // SAFETY: the program gave that many, and keeps them for as long as OpenCL uses them.
        let bytes = (!self.is_null() && fits).then(|| unsafe { Bytes::foreign(self.0, size) });
        bytes.or_fail(CL_INVALID_VALUE, "a pointer is null, or its size is impossible")
    }

    pub(crate) fn value<T: Pod>(self) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(size_of::<T>())?.to_vec()))
    }
}

/// The program's callback for an object's end, or for the end of a build.
pub(crate) type OnObject = Box<dyn Fn(&Handle, Host) + Send + Sync>;
/// The program's callback for an event's status.
pub(crate) type OnStatus = Box<dyn Fn(&Handle, cl_int, Host) + Send + Sync>;
/// The program's callback for the causes of a context's errors.
pub(crate) type OnError = Box<dyn Fn(&str, Host) + Send + Sync>;
