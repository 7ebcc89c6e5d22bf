//! Runs compute shaders through the Vulkan loader.
//!
//! The driver gets the words that the compiler wrote. `float_controls` and `fences` have the only exceptions, and a
//! device's caveat says if they apply to it.

mod fences;
mod ffi;
mod float_controls;
mod inputs;
mod placement;
mod program;
mod reflect;
mod words;

use std::sync::LazyLock;

use self::program::VulkanProgram;
use crate::backend::interface::{Backend, Executable};
use crate::error::Error;

fn gpu() -> Result<&'static ffi::Gpu, Error> {
    static GPU: LazyLock<Result<ffi::Gpu, String>> = LazyLock::new(ffi::Gpu::find);
    GPU.as_ref().map_err(|cause| Error::Unavailable(cause.clone()))
}

/// The back end for the first Vulkan device that has all that a kernel may need.
pub(crate) struct Vulkan;

impl Backend for Vulkan {
    fn hardware_name(&self) -> Result<String, Error> {
        Ok(gpu()?.name.clone())
    }

    /// Names each change that a module may get before it runs on this device, and why.
    fn caveat(&self) -> Option<String> {
        let gpu = gpu().ok()?;
        let mut clauses = gpu.float_controls.caveats();
        clauses.extend(gpu.has_broken_fences.then(|| fences::CAVEAT.into()));
        (!clauses.is_empty()).then(|| format!("{} {}", gpu.name, clauses.join(". It also ")))
    }

    fn compiles_for_each_launch(&self) -> bool {
        true
    }

    fn load(&self, module: &[u8]) -> Result<Box<dyn Executable>, Error> {
        Ok(Box::new(VulkanProgram::load(module)?))
    }
}
