//! Loaded code, and the checks that every launch gets before a back end sees it.

use std::borrow::Cow;
use std::time::Duration;

use clforge_catalog::{Artifact, Kernel};

use crate::backend::Executable;
use crate::backend::host::HostProgram;
use crate::code::Code;
use crate::device::Device;
use crate::error::Error;
use crate::launch::{Launch, NdRange, Outputs};

/// Code that is ready to run on a device. Any number of threads may launch it at once.
pub struct Program {
    device: Device,
    /// It is `None` for source whose kernels only the platform knows.
    kernels: Option<Vec<Kernel>>,
    executable: Box<dyn Executable>,
}

impl Program {
    /// Loads what clforge compiled for `device`. A platform may need [an environment](crate::Platform::environment).
    pub fn load(device: &Device, artifact: &Artifact) -> Result<Self, Error> {
        let executable = device.backend().load(&artifact.code)?;
        Ok(Self { device: *device, kernels: Some(artifact.kernels.clone()), executable })
    }

    /// Loads compiled code as [`Self::load`] does, or has the device's platform build source.
    pub fn from_code(device: &Device, code: &Code) -> Result<Self, Error> {
        match code {
            Code::Compiled(artifact) => Self::load(device, artifact),
            Code::Source(source) => Ok(Self {
                device: *device,
                kernels: source.kernels.clone(),
                executable: device.backend().build(source)?,
            }),
        }
    }

    /// Loads an object for this CPU, with the `parts` that it calls. Its launches map no memory and have no guards,
    /// so with [`Argument::Shared`](crate::Argument::Shared) they copy nothing.
    pub fn load_in_place(artifact: &Artifact, parts: &[Vec<u8>]) -> Result<Self, Error> {
        let executable = Box::new(HostProgram::in_place(artifact, parts)?);
        Ok(Self { device: Device::host()?, kernels: Some(artifact.kernels.clone()), executable })
    }

    /// Runs a kernel, on all cores if the device is this CPU.
    pub fn run(&self, launch: &Launch) -> Result<Outputs, Error> {
        self.executable.run(&*self.kernel_for(launch)?, launch)
    }

    /// The shortest of `repeats` runs on one core or on the GPU, and what [`Self::run`] would give.
    pub fn time(&self, launch: &Launch, repeats: usize) -> Result<(Duration, Outputs), Error> {
        self.executable.time(&*self.kernel_for(launch)?, launch, repeats)
    }

    /// The kernel that a launch names, if the launch suits both it and the device.
    fn kernel_for(&self, launch: &Launch) -> Result<Cow<'_, Kernel>, Error> {
        let kernel = match &self.kernels {
            Some(kernels) => Cow::Borrowed(launch.kernel_in(kernels)?),
            None => Cow::Owned(launch.implied_kernel()),
        };
        launch.check_arguments(&kernel)?;
        let (NdRange { offset, global, .. }, end) =
            (launch.range, self.device.target.capabilities.max_range_end);
        let name = self.device.name();
        if (0..3).any(|d| offset[d].saturating_add(global[d]) > end) {
            return Err(Error::Lacks(format!("a range on {name} must end by {end}")));
        }
        if !self.executable.can_share_memory() && launch.shares_memory() {
            return Err(Error::Lacks(format!("{name} cannot reach this process's memory")));
        }
        Ok(kernel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_refuses_source() {
        let loaded =
            Program::from_code(&Device::host().unwrap(), &Code::source("kernel void k() {}"));
        let message = loaded.err().unwrap().to_string();
        assert_eq!(message, "cannot load the program: only an OpenCL platform takes source");
    }
}
