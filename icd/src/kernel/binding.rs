//! The argument values that a kernel object stores.

use std::sync::Weak;

use clforge_runtime::Argument;

use crate::memory::Memory;

/// The value that `clSetKernelArg` has set for one argument.
#[derive(Clone)]
pub(super) enum Binding {
    /// An argument that refers to no memory object.
    Plain(Argument),
    /// A buffer or an image. The reference is weak, as a kernel must not keep a memory object alive. A command does.
    Memory(Weak<Memory>),
}

impl Binding {
    pub(super) fn local_size(&self) -> Option<usize> {
        if let Self::Plain(Argument::Local(size)) = *self { Some(size) } else { None }
    }

    /// The argument for a launch, or `None` if its memory object has been released.
    pub(super) fn argument(&self) -> Option<Argument> {
        Some(match self {
            Self::Plain(argument) => argument.clone(),
            Self::Memory(memory) => Argument::Shared(memory.upgrade()?),
        })
    }
}
