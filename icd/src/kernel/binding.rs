//! The argument values that a kernel object stores.

use std::sync::atomic::AtomicU8;
use std::sync::{Arc, Weak};

use clforge_catalog::image::Layout;
use clforge_runtime::{Argument, SharedMemory};

use crate::context::Context;
use crate::ffi::{Bytes, Host};
use crate::memory::Memory;

/// The value that `clSetKernelArg` has set for one argument.
#[derive(Clone)]
pub(super) enum Binding {
    /// An argument that refers to no memory object.
    Plain(Argument),
    /// A buffer or an image. The reference is weak, as a kernel must not keep a memory object alive. A command does.
    Memory(Weak<Memory>),
    /// A pointer that is not null, into any of the application's memory.
    Pointer(Host),
}

/// A pointer as the argument of a launch. The runtime needs only its address, so it spans no bytes.
struct Pointer(Bytes);

impl SharedMemory for Pointer {
    fn cells(&self) -> &[AtomicU8] {
        self.0.cells()
    }

    fn layout(&self) -> Option<&Layout> {
        None
    }
}

impl Binding {
    pub(super) fn local_size(&self) -> Option<usize> {
        if let Self::Plain(Argument::Local(size)) = *self { Some(size) } else { None }
    }

    /// The argument for a launch, or `None` if its memory object has been released.
    pub(super) fn argument(&self, context: &Context) -> Option<Argument> {
        Some(match self {
            Self::Plain(argument) => argument.clone(),
            Self::Memory(memory) => Argument::Shared(memory.upgrade()?),
            &Self::Pointer(pointer) => {
                let bytes = pointer.bytes(0).ok()?.holding(context.allocations.find(pointer));
                Argument::Shared(Arc::new(Pointer(bytes)))
            }
        })
    }
}
