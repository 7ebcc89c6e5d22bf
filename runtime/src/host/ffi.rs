//! LLVM's JIT linker, mapped memory, and the call into a kernel. All three are unsafe by nature: a
//! kernel is native code, and can do whatever its source says.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::LazyLock;
use std::{io, ptr, slice};

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{
    LLVMConsumeError, LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage,
};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::targets::{InitializationConfig, Target};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

use crate::memory::{Addresses, Plan};

/// `error` must be null, or an error that nothing else has consumed.
unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: taking the message consumes the error, and the message is freed after the copy.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// One object, linked into this process. The JIT generates no code, so it cannot leak this
/// processor's features into a narrower target.
pub(super) struct Jit(LLVMOrcLLJITRef);

impl Jit {
    pub(super) fn new(object: &[u8]) -> Result<Self, String> {
        static NATIVE: LazyLock<Result<(), String>> =
            LazyLock::new(|| Target::initialize_native(&InitializationConfig::default()));
        NATIVE.clone()?;
        let mut jit = ptr::null_mut();
        // SAFETY: a null builder asks for the defaults. The JIT takes over the copy of the object.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
            let jit = Self(jit);
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                object.as_ptr().cast(),
                object.len(),
                c"program".as_ptr(),
            );
            check(LLVMOrcLLJITAddObjectFile(jit.0, LLVMOrcLLJITGetMainJITDylib(jit.0), buffer))?;
            Ok(jit)
        }
    }

    /// `symbol` must name a `clforge_launch`.
    pub(super) fn entry(&self, symbol: &str) -> Result<Entry<'_>, String> {
        let symbol = CString::new(symbol).map_err(|error| error.to_string())?;
        let mut address = 0;
        // SAFETY: the JIT is live. The compiler gave the function at the address this type.
        unsafe {
            check(LLVMOrcLLJITLookup(self.0, &mut address, symbol.as_ptr()))?;
            Ok(Entry(std::mem::transmute::<usize, LaunchFunction>(address as usize), PhantomData))
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: no entry outlives the JIT.
        unsafe { LLVMConsumeError(LLVMOrcDisposeLLJIT(self.0)) }
    }
}

/// `clforge_launch`, with each pointer as an address.
type LaunchFunction = unsafe extern "C" fn(u64, u64, u64, u64, u64) -> u32;

pub(super) struct Entry<'jit>(LaunchFunction, PhantomData<&'jit ()>);

impl Entry<'_> {
    /// The addresses must lie in a live [`Span`] that was filled for this kernel. Gives the status.
    pub(super) fn call(
        &self,
        addresses: &Addresses,
        first_group: u64,
        end_group: u64,
        local_memory: u64,
    ) -> u32 {
        // SAFETY: the arguments were checked against the kernel's parameters, and no Rust reference
        // into the span exists during the launch. Beyond that, the kernel is trusted.
        unsafe {
            self.0(addresses.arguments, addresses.range, first_group, end_group, local_memory)
        }
    }
}

/// Address space in which only a plan's segments can be touched.
pub(super) struct Span {
    start: *mut c_void,
    size: usize,
    segments: Vec<Range<usize>>,
}

impl Span {
    pub(super) fn new(plan: &Plan) -> io::Result<Self> {
        // SAFETY: the mapping is new, and the segments are whole pages inside it.
        unsafe {
            let start = mm::mmap_anonymous(
                ptr::null_mut(),
                plan.size,
                ProtFlags::empty(),
                MapFlags::PRIVATE,
            )?;
            let span = Self {
                start,
                size: plan.size,
                segments: plan.segments.iter().map(|segment| segment.pages.clone()).collect(),
            };
            for pages in &span.segments {
                mm::mprotect(
                    start.add(pages.start),
                    pages.len(),
                    MprotectFlags::READ | MprotectFlags::WRITE,
                )?;
            }
            Ok(span)
        }
    }

    pub(super) fn suits(&self, plan: &Plan) -> bool {
        self.segments.iter().eq(plan.segments.iter().map(|segment| &segment.pages))
    }

    pub(super) fn base(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    pub(super) fn pages(&mut self) -> Vec<&mut [u8]> {
        // SAFETY: the segments are accessible and disjoint, and the slices borrow the span.
        let slice = |pages: &Range<usize>| unsafe {
            slice::from_raw_parts_mut(self.start.add(pages.start).cast(), pages.len())
        };
        self.segments.iter().map(slice).collect()
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        // SAFETY: the mapping is this span's own, and nothing borrows it.
        let _ = unsafe { mm::munmap(self.start, self.size) };
    }
}
