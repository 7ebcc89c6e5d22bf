//! The traits that every back end implements.

use std::time::Duration;

use clforge_catalog::Kernel;

use crate::code::SourceCode;
use crate::error::Error;
use crate::launch::{Launch, Outputs};

/// One way to run kernels. A [`Device`](crate::Device) pairs a target with a back end.
pub(crate) trait Backend {
    /// The name of the hardware or the emulator that would run the code, or an error that says why none is available.
    fn hardware_name(&self) -> Result<String, Error>;

    /// A warning, if the hardware lacks a feature that clforge's guarantees depend on.
    fn caveat(&self) -> Option<String> {
        None
    }

    /// Whether the driver's code depends on the sizes of a launch, so that loading a program does not compile it.
    fn compiles_for_each_launch(&self) -> bool {
        false
    }

    /// Loads the output of clforge's compiler: an object, PTX or SPIR-V.
    fn load(&self, code: &[u8]) -> Result<Box<dyn Executable>, Error>;

    /// Builds OpenCL C with the back end's own compiler, if it has one.
    fn build(&self, _: &SourceCode) -> Result<Box<dyn Executable>, Error> {
        Err(Error::Load("only an OpenCL platform takes source".into()))
    }
}

/// Code that a back end has loaded. The caller checks each launch against its kernel before passing it here.
pub(crate) trait Executable: Send + Sync {
    /// Has the driver compile what a launch needs, if [`Backend::compiles_for_each_launch`]. It runs no work-item.
    fn compile_for(&self, _: &Kernel, _: &Launch) -> Result<(), Error> {
        Ok(())
    }

    /// Sets what to call when a launch's kernel starts, if the driver
    /// [compiles within a launch](crate::Device::compiles_within_a_launch).
    fn on_start(&mut self, _: Box<dyn Fn() + Send + Sync>) {}

    /// Runs a kernel once.
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error>;

    /// Runs a kernel `repeats` times, and returns the shortest time and the outputs.
    fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error>;

    /// Whether two arguments can point into one buffer. If not, no launch has an
    /// [`Argument::Within`](crate::Argument::Within).
    fn can_alias(&self) -> bool {
        true
    }

    /// Whether kernels can access this process's memory. If not, no launch has an
    /// [`Argument::Shared`](crate::Argument::Shared).
    fn can_share_memory(&self) -> bool {
        false
    }
}
