//! Runs a check on an OpenCL platform, from source. The builtins are the platform's own, so they are judged by the
//! specification alone.

use clforge_catalog::{Inlining, Overload, Scalar};
use clforge_runtime::{Code, Device};
use clforge_worker::{BuiltProgram, COMPILE_TIME_LIMIT, Failure, Worker};

use crate::claims::Claims;
use crate::error::Error;
use crate::implementation::{Built, Implementation, Replay, together_or_alone};
use crate::kernel::TestKernel;
use crate::library::LibraryChoice;
use crate::options::Check;
use crate::report::document::Report;
use crate::report::outcome::DeviceEntry;

/// An OpenCL platform with its own builtins.
pub struct OnPlatform {
    device: Device,
    replay: Option<Replay>,
}

impl OnPlatform {
    /// Opens the platform `name`, which is `opencl:TEXT`. If the check comes from a bundle, `command` is the command
    /// line that replays it.
    pub fn open(name: &str, command: Option<Vec<String>>) -> Result<Self, Error> {
        let replay = |command| Replay { command, digests: Default::default(), digest_only: false };
        Ok(Self {
            device: Device::named(name).map_err(Failure::from)?,
            replay: command.map(replay),
        })
    }

    /// Runs a check. The platform decides what it inlines, and no accuracy records apply to it.
    pub fn check(
        &self,
        check: &Check,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Report, Error> {
        if check.against.is_some() {
            let name = self.device.name();
            return Err(Error::Input(format!(
                "the records are of clforge's builtins, and {name} has its own"
            )));
        }
        if check.flush_to_zero {
            let name = self.device.name();
            return Err(Error::Input(format!("{name} cannot be made to flush to zero")));
        }
        Check { inlining: vec![Inlining::On], ..check.clone() }.run_on(self, progress)
    }
}

impl Implementation for OnPlatform {
    fn devices(&self) -> Vec<DeviceEntry> {
        vec![DeviceEntry::of(&self.device, &LibraryChoice::Own)]
    }

    fn running(&self) -> &[Device] {
        std::slice::from_ref(&self.device)
    }

    fn is_own(&self) -> bool {
        false
    }

    fn is_built_in(&self) -> bool {
        false
    }

    fn flushes(&self) -> Vec<Scalar> {
        Claims::of(&self.device).flushes
    }

    fn lacks(&self, overload: &Overload) -> Option<String> {
        self.device.lacks(overload)
    }

    /// Creates a worker with the time limit of a compilation, as a platform may compile a kernel only when it is
    /// launched.
    fn worker(&self) -> Worker {
        Worker::new(COMPILE_TIME_LIMIT)
    }

    fn build(
        &self,
        worker: &mut Worker,
        kernels: &[TestKernel],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built>>, Error> {
        let built = together_or_alone(kernels, &mut |some| {
            let program =
                BuiltProgram::from_code(self.device, Code::source(TestKernel::by_name(some)));
            Ok(worker.load(&program).map(|()| program))
        })?;
        Ok(vec![built; settings.len()])
    }

    fn replay(&self) -> Option<&Replay> {
        self.replay.as_ref()
    }
}
