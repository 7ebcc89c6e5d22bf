//! Memory on the GPU, and a pinned copy of it here.

use std::ptr::null_mut;

use super::Gpu;
use crate::Error;

pub(crate) struct Memory {
    gpu: &'static Gpu,
    pub(crate) address: u64,
    copy: *mut u8,
    pub(crate) size: usize,
}

impl Memory {
    pub(crate) fn new(gpu: &'static Gpu, size: usize) -> Result<Self, Error> {
        gpu.enter()?;
        let mut memory = Self { gpu, address: 0, copy: null_mut(), size };
        let failed = |cause| Error::Unavailable(format!("cannot allocate the buffers: {cause}"));
        // SAFETY: each call only writes the address. The copy then has `size` bytes.
        unsafe {
            call!(gpu, cuMemAlloc_v2(&mut memory.address, size)).map_err(failed)?;
            call!(gpu, cuMemAllocHost_v2(&mut memory.copy, size)).map_err(failed)?;
            memory.copy.write_bytes(0, size);
        }
        Ok(memory)
    }

    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the copy is initialised and this one's own. No transfer outlasts `around`.
        unsafe { std::slice::from_raw_parts_mut(self.copy, self.size) }
    }

    /// Sends the first `size` bytes, lets `queue` queue its work, and fetches them again.
    pub(crate) fn around<T>(
        &mut self,
        size: usize,
        queue: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (gpu, size) = (self.gpu, size.min(self.size));
        // SAFETY: both sides have `size` bytes, and every path waits for the transfers.
        unsafe {
            call!(gpu, cuMemcpyHtoDAsync_v2_ptsz(self.address, self.copy, size, null_mut()))
                .map_err(Error::Fault)?;
            let queued = queue();
            let fetched =
                call!(gpu, cuMemcpyDtoHAsync_v2_ptsz(self.copy, self.address, size, null_mut()));
            call!(gpu, cuStreamSynchronize_ptsz(null_mut())).and(fetched).map_err(Error::Fault)?;
            queued
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: both are this one's own, or null, and no launch is running.
        unsafe {
            let _ = call!(self.gpu, cuMemFree_v2(self.address));
            let _ = call!(self.gpu, cuMemFreeHost(self.copy));
        }
    }
}
