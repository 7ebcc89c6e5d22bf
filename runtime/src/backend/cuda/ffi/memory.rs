//! Allocates device memory, with a page-locked copy of it on the host.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::call::call;
use super::gpu::{Gpu, STREAM};
use crate::error::Error;

/// Device memory and its host copy. The raw pointer confines it to the creating thread, where the context is current.
pub(crate) struct Memory {
    pub(crate) address: u64,
    copy: *mut c_void,
    pub(crate) size: usize,
}

impl Memory {
    pub(crate) fn new(gpu: &'static Gpu, size: usize) -> Result<Self, Error> {
        gpu.enter()?;
        let mut memory = Self { address: 0, copy: null_mut(), size };
        let failed = |cause| Error::Unavailable(format!("cannot allocate the buffers: {cause}"));
        // SAFETY: each allocation call only writes an address. The host copy then has `size` bytes.
        unsafe {
            call!(cuMemAlloc_v2(&mut memory.address, size)).map_err(failed)?;
            call!(cuMemAllocHost_v2(&mut memory.copy, size)).map_err(failed)?;
            memory.copy.cast::<u8>().write_bytes(0, size);
        }
        Ok(memory)
    }

    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the host copy is initialised and owned by `self`. No transfer outlasts `around`.
        unsafe { std::slice::from_raw_parts_mut(self.copy.cast(), self.size) }
    }

    /// Uploads the first `size` bytes, calls `queue` to enqueue work, downloads the same bytes, and waits for the
    /// stream.
    pub(crate) fn with_transfers<T>(
        &mut self,
        size: usize,
        queue: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let size = size.min(self.size);
        // SAFETY: both sides have `size` bytes, and every path waits for the transfers.
        unsafe {
            call!(cuMemcpyHtoDAsync_v2(self.address, self.copy, size, STREAM))
                .map_err(Error::Fault)?;
            let queued = queue();
            let fetched = call!(cuMemcpyDtoHAsync_v2(self.copy, self.address, size, STREAM));
            call!(cuStreamSynchronize(STREAM)).and(fetched).map_err(Error::Fault)?;
            queued
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: each allocation is owned by `self` or is null, and no launch is running.
        unsafe {
            let _ = call!(cuMemFree_v2(self.address));
            let _ = call!(cuMemFreeHost(self.copy));
        }
    }
}
