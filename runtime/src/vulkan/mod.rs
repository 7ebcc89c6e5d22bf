//! Runs compute shaders through the Vulkan loader.

use clforge_catalog::{Artifact, Kernel};

use crate::{Error, Launch};

/// The name of the device that would run them.
pub(crate) fn device_name() -> Result<String, Error> {
    Err(Error::Unavailable("clforge cannot run vulkan yet".into()))
}

pub(crate) struct Program;

impl Program {
    pub(crate) fn load(_: &Artifact) -> Result<Self, Error> {
        device_name().map(|_| Self)
    }

    pub(crate) fn run(&mut self, _: &Kernel, _: &Launch) -> Result<Vec<Vec<u8>>, Error> {
        device_name().map(|_| Vec::new())
    }
}
