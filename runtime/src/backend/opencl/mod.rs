//! Runs kernels on third-party OpenCL platforms through the ICD loader: either SPIR-V with clforge's library, or source
//! with the platform's own builtins. A driver may load its own LLVM, and may crash, so use this in a worker process.

mod description;
mod driver;
mod ffi;
mod images;
mod installed;
mod language;
mod names;
mod program;

pub use description::Description;
pub use installed::{Platform, describe_if_asked};

use self::driver::Driver;
use self::program::PlatformProgram;
use crate::backend::interface::{Backend, Executable};
use crate::code::SourceCode;
use crate::error::Error;

/// The back end for the first device of one platform.
pub(crate) struct OpenCl {
    /// The label that selects the platform among those that this process sees.
    pub(crate) label_in_loader: &'static str,
}

impl OpenCl {
    fn driver(&self) -> Result<&'static Driver, Error> {
        Driver::open(self.label_in_loader)
    }

    pub(crate) fn driver_version(&self) -> Result<String, Error> {
        Ok(self.driver()?.description.version.clone())
    }
}

impl Backend for OpenCl {
    fn hardware_name(&self) -> Result<String, Error> {
        Ok(self.driver()?.description.name.clone())
    }

    fn load(&self, module: &[u8]) -> Result<Box<dyn Executable>, Error> {
        let driver = self.driver()?;
        Ok(Box::new(PlatformProgram::new(driver, driver.load(module)?)))
    }

    fn build(&self, source: &SourceCode) -> Result<Box<dyn Executable>, Error> {
        let driver = self.driver()?;
        Ok(Box::new(PlatformProgram::new(driver, driver.build(&source.text, &source.options)?)))
    }
}
