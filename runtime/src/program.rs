//! Loads code on a device, and validates every launch before a back end sees it.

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
    /// The interfaces of the kernels, or `None` for source whose kernels only the platform knows.
    kernels: Option<Vec<Kernel>>,
    executable: Box<dyn Executable>,
}

impl Program {
    /// Loads what clforge compiled for `device`. A platform may need [an environment](crate::Platform::environment).
    pub fn load(device: &Device, artifact: &Artifact) -> Result<Self, Error> {
        let executable = device.backend().load(&artifact.code)?;
        Ok(Self { device: *device, kernels: Some(artifact.kernels.clone()), executable })
    }

    /// Loads compiled code as [`Self::load`] does, or builds source with the device's OpenCL platform.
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

    /// Loads an object for this CPU, with the further objects in `parts` whose functions it calls. Its launches map no
    /// memory and have no guard pages, and copy no argument that is [`Argument::Shared`](crate::Argument::Shared).
    pub fn load_in_place(artifact: &Artifact, parts: &[Vec<u8>]) -> Result<Self, Error> {
        let executable = Box::new(HostProgram::in_place(artifact, parts)?);
        Ok(Self { device: Device::host()?, kernels: Some(artifact.kernels.clone()), executable })
    }

    /// Has the driver do the compiling that the first run of this launch would otherwise include.
    pub fn compile_for(&self, launch: &Launch) -> Result<(), Error> {
        self.executable.compile_for(&*self.kernel_for(launch)?, launch)
    }

    /// If the driver [compiles within a launch](Device::compiles_within_a_launch), has each launch call `report` once,
    /// when that is over and the kernel starts.
    pub fn on_start(&mut self, report: impl Fn() + Send + Sync + 'static) {
        self.executable.on_start(Box::new(report));
    }

    /// Runs a kernel, on all cores if the device is this CPU.
    pub fn run(&self, launch: &Launch) -> Result<Outputs, Error> {
        self.executable.run(&*self.kernel_for(launch)?, launch)
    }

    /// Runs a kernel `repeats` times on one core or on the GPU, and returns the shortest time and the outputs.
    pub fn time(&self, launch: &Launch, repeats: usize) -> Result<(Duration, Outputs), Error> {
        self.executable.time(&*self.kernel_for(launch)?, launch, repeats)
    }

    /// Finds the kernel that a launch names, and checks the launch against that kernel and the device.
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
        if !self.executable.can_alias() && launch.has_aliases() {
            return Err(Error::Lacks(format!("on {name}, two arguments cannot share a buffer")));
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
