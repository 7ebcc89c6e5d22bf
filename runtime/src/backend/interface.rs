//! What every back end implements.

use std::time::Duration;

use clforge_catalog::Kernel;

use crate::code::SourceCode;
use crate::error::Error;
use crate::launch::{Launch, Outputs};

/// One way to run kernels. A [`Device`](crate::Device) is a target with one of these behind it.
pub(crate) trait Backend {
    /// What would run the code, or why nothing here can.
    fn hardware_name(&self) -> Result<String, Error>;

    /// A sentence on what the hardware lacks that clforge's promises rest on, if it lacks any.
    fn caveat(&self) -> Option<String> {
        None
    }

    /// Loads what clforge's compiler made: an object, PTX or SPIR-V.
    fn load(&self, code: &[u8]) -> Result<Box<dyn Executable>, Error>;

    /// Builds OpenCL C with a compiler of the back end's own.
    fn build(&self, _: &SourceCode) -> Result<Box<dyn Executable>, Error> {
        Err(Error::Load("only an OpenCL platform takes source".into()))
    }
}

/// Code that a back end has loaded. Each launch that it gets has been checked against its kernel.
pub(crate) trait Executable: Send + Sync {
    /// Runs a kernel once.
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error>;

    /// The shortest of `repeats` runs, and their outputs.
    fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error>;

    /// Whether kernels can reach this process's memory. If not, no launch has an
    /// [`Argument::Shared`](crate::Argument::Shared).
    fn can_share_memory(&self) -> bool {
        false
    }
}
