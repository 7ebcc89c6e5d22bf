//! Loads and launches compiled kernels, on this processor, under qemu, on an NVIDIA GPU, or through
//! OpenCL or Vulkan.
//!
//! Every buffer of a [`Program`] ends at an unreadable page, so that a stray access is a crash. On this
//! processor that crash takes the calling process with it: run kernels that may be wrong in a worker
//! process. [`InPlace`] runs them on the caller's own memory, with no guards and no copies.

mod amd;
mod arrays;
mod block;
mod cuda;
mod device;
mod grids;
mod host;
mod launch;
mod memory;
pub mod opencl;
mod print;
mod qemu;
mod vulkan;

use std::time::Duration;

use clforge_catalog::{Arch, Artifact, Evidence, Kernel};

pub use amd::has_amd_descriptor;
pub use arrays::has_texture;
pub use cuda::gpu_name;
pub use device::{Device, Name};
pub use host::{InPlace, Operand, spawn_launcher, thread_count, use_default_floating_point};
pub use launch::{Argument, Launch, NdRange};
pub use print::{printed_bytes, printed_text};

/// Why a program could not be loaded or launched.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error("{0}")]
    Unavailable(String),
    /// The device lacks something that the program or the launch needs.
    #[error("{0}")]
    Lacks(String),
    /// Another runtime does not take the program or the launch.
    #[error("{0}")]
    Refused(String),
    #[error("cannot load the program: {0}")]
    Load(String),
    #[error("{0}")]
    InvalidLaunch(String),
    #[error("the kernel wrote outside the buffer of argument {0}")]
    Overrun(usize),
    #[error("the work-items of a group did not all come to the same barrier")]
    Diverged,
    /// The GPU stopped it. Its process can run nothing more there.
    #[error("the kernel crashed: {0}")]
    Fault(String),
    /// The emulated process died of this signal.
    #[error("the kernel was ended by signal {0}")]
    Signal(i32),
}

/// The stack that a kernel runs on, where its private arrays live. Only the pages that it touches take memory.
const STACK_SIZE: usize = KERNEL_STACK as usize + (1 << 20);

/// The part of that which a kernel's [`StackUse`](clforge_catalog::StackUse) may take. The rest is for the runtime, the
/// loops over work-groups and the library's slow paths.
pub const KERNEL_STACK: u64 = 64 << 20;

enum Loaded {
    Host(host::Program),
    Emulated(qemu::Program),
    Cuda(cuda::Program),
    Vulkan(vulkan::Program),
    Platform(opencl::Program),
}

/// An artifact, ready to run on a device.
pub struct Program {
    kernels: Vec<Kernel>,
    loaded: Loaded,
    device: Device,
}

impl Program {
    /// Loads an object that was compiled for `device`. For a platform's own builtins, the code is a line of build
    /// options and then OpenCL C. A platform may need [an environment](opencl::Platform::environment).
    pub fn load(device: &Device, artifact: &Artifact) -> Result<Self, Error> {
        let loaded = match device.evidence {
            Evidence::Hardware if device.target.arch == Arch::SpirV => {
                let driver =
                    opencl::Driver::open(device.platform_in_loader.map_or("", Name::text))?;
                Loaded::Platform(if device.has_own_builtins() {
                    let text = String::from_utf8_lossy(&artifact.code);
                    let (options, source) = text.split_once('\n').unwrap_or_default();
                    driver.build(source, options)?
                } else {
                    driver.load(&artifact.code)?
                })
            }
            _ if device.is_under_qemu => {
                Loaded::Emulated(qemu::Program::load(device.isa, &artifact.code)?)
            }
            Evidence::Hardware if device.target.arch == Arch::Vulkan => {
                Loaded::Vulkan(vulkan::Program::load(artifact)?)
            }
            Evidence::Hardware if device.target.is_gpu() => {
                Loaded::Cuda(cuda::Program::load(&artifact.code)?)
            }
            Evidence::Hardware | Evidence::AbiOnly | Evidence::Modelled => {
                Loaded::Host(host::Program::load(&artifact.code, device.target)?)
            }
            Evidence::Emulated | Evidence::Compiled | Evidence::Skipped => {
                return Err(Error::Unavailable(format!("nothing here runs {}", device.target)));
            }
        };
        Ok(Self { kernels: artifact.kernels.clone(), loaded, device: *device })
    }

    /// Runs a kernel, on all cores if the device is this processor. Gives the final bytes of each
    /// argument that asks for them, and nothing for the others.
    pub fn run(&mut self, launch: &Launch) -> Result<Vec<Vec<u8>>, Error> {
        let kernel = launch.kernel_in(&self.kernels)?;
        let (NdRange { offset, global, .. }, end) = (launch.range, self.device.range_end());
        if (0..3).any(|d| offset[d].saturating_add(global[d]) > end) {
            return Err(Error::Lacks(format!(
                "a range on {} must end by {end}",
                self.device.name()
            )));
        }
        match &mut self.loaded {
            Loaded::Host(program) => program.run(kernel, launch),
            Loaded::Emulated(program) => program.run(kernel, launch),
            Loaded::Vulkan(program) => program.run(kernel, launch),
            Loaded::Platform(program) => program.run(Some(kernel), launch),
            Loaded::Cuda(program) => Ok(program.run(kernel, launch, None)?.1),
        }
    }

    /// The shortest of `repeats` runs on one core or on the GPU, and what [`Self::run`] would give.
    pub fn time(&self, launch: &Launch, repeats: usize) -> Result<(Duration, Vec<Vec<u8>>), Error> {
        match &self.loaded {
            Loaded::Host(program) => {
                program.time(launch.kernel_in(&self.kernels)?, launch, repeats)
            }
            Loaded::Cuda(program) => {
                program.run(launch.kernel_in(&self.kernels)?, launch, Some(repeats))
            }
            Loaded::Platform(program) => {
                launch.kernel_in(&self.kernels).and_then(|_| program.time(launch, repeats))
            }
            Loaded::Vulkan(_) => Err(Error::Unavailable("clforge cannot time a shader".into())),
            Loaded::Emulated(_) => {
                Err(Error::Unavailable("an emulated device has no meaningful speed".into()))
            }
        }
    }
}
