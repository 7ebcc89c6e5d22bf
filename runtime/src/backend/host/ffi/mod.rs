//! Loads machine code, maps memory, and calls kernels. All three are inherently unsafe: a kernel is native code, and
//! can do whatever its source says.
#![allow(unsafe_code)]

#[cfg(feature = "jit")]
mod jit;
mod loan;

use std::collections::HashMap;
use std::ffi::c_void;
use std::io::Write;
use std::marker::PhantomData;
use std::ops::Range;
use std::{io, ptr, slice};

use clforge_catalog::abi;
use libloading::Library;
use object::{Object, ObjectKind};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

pub(super) use self::loan::Loan;
use crate::launch::block::Addresses;
use crate::launch::plan::Plan;

/// Makes this thread round to nearest, keep subnormal numbers and mask exceptions, as the library assumes. A new thread
/// inherits its parent's floating-point environment, which the application may have changed.
pub fn use_default_floating_point() {
    unsafe extern "C" {
        fn fesetenv(environment: *const c_void) -> i32;
    }
    // SAFETY: the address -1 is the C library's FE_DFL_ENV, which Rust's own code assumes too.
    unsafe { fesetenv(ptr::without_provenance(usize::MAX)) };
}

/// Machine code that is linked into this process.
pub(super) struct LinkedCode {
    linker: Linker,
    /// The launch functions that were looked up in advance, by the name of the kernel.
    resolved: HashMap<String, LaunchFunction>,
}

impl LinkedCode {
    /// Loads an object or a shared object. `parts` are further objects, which define functions that an object calls.
    pub(super) fn load(bytes: &[u8], parts: &[Vec<u8>]) -> Result<Self, String> {
        let linker = Linker::load(bytes)?;
        parts.iter().try_for_each(|part| linker.add(part))?;
        #[cfg(feature = "jit")]
        if let Linker::Linked(jit) = &linker {
            let objects = [bytes].into_iter().chain(parts.iter().map(Vec::as_slice));
            super::perf_map::add(objects, |symbol| jit.address(symbol).ok());
        }
        Ok(Self { linker, resolved: HashMap::new() })
    }

    /// Looks up a kernel in advance, as a look-up takes longer than a small launch. The first look-up also links the
    /// object, and so reports undefined symbols.
    pub(super) fn resolve(&mut self, kernel: &str) -> Result<(), String> {
        self.resolved.insert(kernel.into(), self.linker.launch_function(kernel)?);
        Ok(())
    }

    /// The launch function of the kernel with this name.
    pub(super) fn entry(&self, kernel: &str) -> Result<Entry<'_>, String> {
        let resolved = self.resolved.get(kernel).copied();
        Ok(Entry(resolved.map_or_else(|| self.linker.launch_function(kernel), Ok)?, PhantomData))
    }
}

/// The linker that holds the code: LLVM's JIT, or the system's dynamic loader.
enum Linker {
    #[cfg(feature = "jit")]
    Linked(jit::Jit),
    Shared(Library),
}

impl Linker {
    /// Links a relocatable object with the JIT, or opens a shared object with the dynamic loader.
    fn load(bytes: &[u8]) -> Result<Self, String> {
        match object::File::parse(bytes).map_err(|error| error.to_string())?.kind() {
            ObjectKind::Dynamic => {
                let mut file = tempfile::NamedTempFile::new().map_err(|error| error.to_string())?;
                file.write_all(bytes).map_err(|error| error.to_string())?;
                // SAFETY: a compiled program has no initialisers. Beyond that, it is trusted.
                unsafe { Library::new(file.path()) }
                    .map(Self::Shared)
                    .map_err(|error| error.to_string())
            }
            #[cfg(feature = "jit")]
            ObjectKind::Relocatable => jit::Jit::new(bytes).map(Self::Linked),
            _ => Err("it is not a shared object".into()),
        }
    }

    /// Adds an object that defines functions which the first object calls.
    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    fn add(&self, object: &[u8]) -> Result<(), String> {
        match self {
            #[cfg(feature = "jit")]
            Self::Linked(jit) => jit.add(object),
            Self::Shared(_) => Err("nothing can be added to a shared object".into()),
        }
    }

    fn launch_function(&self, kernel: &str) -> Result<LaunchFunction, String> {
        let symbol = &*abi::launch_symbol(kernel);
        // SAFETY: the compiler gave the function this type.
        let function = unsafe {
            match self {
                #[cfg(feature = "jit")]
                Self::Linked(jit) => {
                    std::mem::transmute::<usize, LaunchFunction>(jit.address(symbol)?)
                }
                Self::Shared(library) => *library.get(symbol).map_err(|error| error.to_string())?,
            }
        };
        Ok(function)
    }
}

/// The type `clforge_launch` of `clforge.h`, with each pointer as an integer address.
type LaunchFunction = unsafe extern "C" fn(u64, u64, u64, u64, u64) -> u32;

pub(super) struct Entry<'code>(LaunchFunction, PhantomData<&'code ()>);

impl Entry<'_> {
    /// Runs the work-groups `first_group..end_group`, and returns the launch function's status. `addresses` must point
    /// into a live argument block that was built for this kernel.
    pub(super) fn call(
        &self,
        addresses: &Addresses,
        first_group: u64,
        end_group: u64,
        local_memory: u64,
    ) -> u32 {
        // SAFETY: the arguments were checked against the kernel's parameters, and no Rust reference
        // into the memory that it writes exists during the launch. Beyond that, the kernel is trusted.
        unsafe {
            self.0(addresses.arguments, addresses.range, first_group, end_group, local_memory)
        }
    }
}

/// A memory mapping in which only the segments of a `Plan` are accessible.
pub(super) struct Mapping {
    start: *mut c_void,
    size: usize,
    segments: Vec<Range<usize>>,
}

impl Mapping {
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

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the span owns the mapping, and nothing borrows it.
        let _ = unsafe { mm::munmap(self.start, self.size) };
    }
}
