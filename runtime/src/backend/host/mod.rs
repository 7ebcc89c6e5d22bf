//! Runs kernels on this CPU: either native code, or a GPU's code that is linked with a model of its intrinsics.
//!
//! `program` has the launcher, for which `guarded` or `in_place` sets up the memory.

mod amd_images;
mod cpu;
mod ffi;
mod frame;
mod guarded;
mod in_place;
#[cfg(feature = "jit")]
mod perf_map;
mod pool;
mod program;
mod sharing;
mod threads;

use clforge_catalog::Target;

pub use amd_images::has_amd_descriptor;
pub(crate) use cpu::{can_model_a_gpu, is_native, narrower_than};
pub use ffi::use_default_floating_point;
pub(crate) use program::HostProgram;
pub use threads::{spawn_launcher, spin_until, thread_count};

use crate::backend::interface::{Backend, Executable};
use crate::error::Error;

/// The back end for this CPU.
pub(crate) struct Host {
    /// The target that the code was compiled for. A GPU's code expects images in that GPU's layout.
    pub(crate) target: &'static Target,
}

impl Backend for Host {
    fn hardware_name(&self) -> Result<String, Error> {
        match is_native(self.target) {
            true => Ok("this CPU".into()),
            false => {
                Err(Error::Unavailable(format!("this CPU is not {}", self.target.description)))
            }
        }
    }

    fn load(&self, object: &[u8]) -> Result<Box<dyn Executable>, Error> {
        Ok(Box::new(HostProgram::guarded(object, self.target)?))
    }
}
