//! Memory that kernels, commands and the application share. OpenCL leaves it to the application to avoid data races.

use std::alloc::{self, Layout};
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::{ptr, slice};

use clforge_catalog::abi::MAX_ALIGNMENT;

use crate::cl::*;
use crate::error::{OrFail, Result};

struct Allocation(usize, Layout);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory was allocated with this layout, and no `Bytes` refers to it any more.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(self.0), self.1) }
    }
}

#[derive(Clone)]
pub(crate) struct Bytes {
    start: usize,
    size: usize,
    owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl Bytes {
    /// # Safety
    /// The memory must outlive this value and every `Bytes` that is derived from it.
    pub(super) unsafe fn foreign(start: usize, size: usize) -> Self {
        Self { start, size, owner: None }
    }

    /// Allocates zeroed memory that is aligned for any OpenCL C type.
    pub(crate) fn new(size: usize) -> Result<Self> {
        Self::aligned(size, MAX_ALIGNMENT)
    }

    /// Allocates zeroed memory that has at least this alignment, and that is aligned for any OpenCL C type.
    pub(crate) fn aligned(size: usize, alignment: usize) -> Result<Self> {
        let alignment = alignment.max(MAX_ALIGNMENT);
        // Align by hand: only with a small alignment does the allocator leave fresh zero pages untouched.
        let layout = Layout::array::<u8>(size.saturating_add(alignment)).ok();
        // SAFETY: the size is not 0.
        let allocate =
            |layout| (unsafe { alloc::alloc_zeroed(layout) }.expose_provenance(), layout);
        let (start, layout) = layout
            .map(allocate)
            .filter(|&(start, _)| start != 0)
            .or_fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has too little memory")?;
        let owner = Arc::new(Allocation(start, layout));
        Ok(Self { start: start.next_multiple_of(alignment), size, owner: Some(owner) })
    }

    /// Returns another view of this memory, which also keeps `object` alive.
    pub(crate) fn holding(&self, object: impl Any + Send + Sync) -> Self {
        Self { owner: Some(Arc::new((self.owner.clone(), object))), ..*self }
    }

    pub(crate) fn address(&self) -> usize {
        self.start
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    fn has(&self, offset: usize, size: usize) -> bool {
        offset.checked_add(size).is_some_and(|end| end <= self.size)
    }

    pub(crate) fn part(&self, offset: usize, size: usize) -> Result<Self> {
        let part = || Self { start: self.start + offset, size, owner: self.owner.clone() };
        self.has(offset, size).then(part).or_fail(CL_INVALID_VALUE, "the region is out of bounds")
    }

    fn pointer(&self, offset: usize, size: usize) -> *mut u8 {
        assert!(self.has(offset, size));
        ptr::with_exposed_provenance_mut(self.start + offset)
    }

    /// The memory as atomic bytes, which a kernel may write through a shared reference.
    pub(crate) fn cells(&self) -> &[AtomicU8] {
        // SAFETY: the memory outlives the borrow, and atomics may change behind a shared reference.
        unsafe { slice::from_raw_parts(self.pointer(0, self.size).cast(), self.size) }
    }

    pub(crate) fn copy(&self, to: usize, source: &Self, from: usize, size: usize) {
        // SAFETY: both ranges are in bounds, and `ptr::copy` allows them to overlap.
        unsafe { ptr::copy(source.pointer(from, size), self.pointer(to, size), size) }
    }

    pub(crate) fn write(&self, to: usize, bytes: &[u8]) {
        // SAFETY: the destination range is in bounds.
        unsafe { ptr::copy(bytes.as_ptr(), self.pointer(to, bytes.len()), bytes.len()) }
    }

    pub(crate) fn to_vec(&self) -> Vec<u8> {
        // SAFETY: the memory outlives the copy.
        unsafe { slice::from_raw_parts(self.pointer(0, self.size), self.size) }.to_vec()
    }
}
