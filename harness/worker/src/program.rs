//! A program that has been built, and can be sent to any worker.

use std::sync::atomic::{AtomicU64, Ordering};

use clforge_catalog::{Artifact, Kernel};
use clforge_runtime::{Code, Device};

/// The code of a program, and the device that it is for. Any worker can load it and run it.
pub struct BuiltProgram {
    /// The identifier by which a worker process refers to the program once it has loaded it.
    pub(crate) id: u64,
    pub(crate) device: Device,
    pub(crate) code: Code,
}

impl BuiltProgram {
    /// Wraps an artifact, which must have been compiled for `device`.
    pub fn new(device: Device, artifact: Artifact) -> Self {
        Self::from_code(device, Code::Compiled(artifact))
    }

    /// Wraps code in any form. For source, `device` must be an OpenCL platform, which builds it when it is loaded.
    pub fn from_code(device: Device, code: Code) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), device, code }
    }

    /// The interface of the kernel with this name, if there is one and it is known.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.code.kernels()?.iter().find(|kernel| kernel.name == name)
    }
}
