//! The back ends, one in each folder, and the choice of one for a target.
//!
//! A new back end implements the traits of `interface`, and gets a variant of [`BackendKind`].

pub(crate) mod cuda;
pub(crate) mod host;
mod interface;
pub(crate) mod opencl;
pub(crate) mod qemu;
pub(crate) mod vulkan;

use clforge_catalog::{Driver, Target};
use serde::{Deserialize, Serialize};

pub(crate) use interface::{Backend, Executable};

/// Identifies a back end, in a form that can be sent to a worker process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum BackendKind {
    Host,
    Qemu,
    Cuda,
    Vulkan,
    OpenCl,
}

impl BackendKind {
    /// The back end that drives a target's own hardware, if clforge has one.
    pub(crate) fn for_hardware_of(target: &Target) -> Option<Self> {
        Some(match target.capabilities.driver? {
            Driver::Host => Self::Host,
            Driver::Cuda => Self::Cuda,
            Driver::Vulkan => Self::Vulkan,
            Driver::OpenCl => Self::OpenCl,
        })
    }
}
