//! Runs a check on an OpenCL platform, from source. The builtins are the platform's own, so they are held to the
//! specification alone.

use clforge_catalog::{Inlining, Overload, Scalar};
use clforge_runtime::{Device, Launch};

use super::{
    Built, Check, Claims, DeviceEntry, LibraryChoice, Probe, Replay, Report, Stage,
    together_or_alone,
};
use crate::Error;
use crate::worker::{DEFAULT_TIME_LIMIT, Failure, Outputs, Worker};

/// An OpenCL platform with its own builtins.
pub struct OnPlatform {
    device: Device,
    replay: Option<Replay>,
}

impl OnPlatform {
    /// `name` is `opencl:TEXT`. `command` has the words that replay a bundle, if the check comes from one.
    pub fn open(name: &str, command: Option<Vec<String>>) -> Result<Self, Error> {
        let replay = |command| Replay { command, digests: Default::default(), digest_only: false };
        Ok(Self {
            device: Device::named(name).map_err(Failure::from)?,
            replay: command.map(replay),
        })
    }

    /// Runs a check. The platform decides what it inlines, and is held to no records.
    pub fn check(
        &self,
        check: &Check,
        progress: impl Fn(u64, u64) + Sync,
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
        self.run_check(check, &progress)
    }

    /// Not generic, so that it is compiled once, and here.
    fn run_check(
        &self,
        check: &Check,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Report, Error> {
        Check { inlining: vec![Inlining::On], ..check.clone() }.run_on(self, progress)
    }

    /// What its worker knows it by.
    fn name(&self) -> &str {
        self.device.installed_platform().map_or("", |platform| &platform.label_in_loader)
    }
}

impl Stage for OnPlatform {
    /// The source.
    type Program = String;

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

    fn worker(&self) -> Worker {
        self.device
            .installed_platform()
            .into_iter()
            .fold(Worker::new(DEFAULT_TIME_LIMIT), Worker::reaching)
    }

    fn build(
        &self,
        worker: &mut Worker,
        probes: &[Probe],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built<String>>>, Error> {
        let built = together_or_alone(probes, &mut |some| {
            let source = Probe::by_name(some);
            Ok(worker.on_platform(self.name(), &source, None, None).map(|_| source))
        })?;
        Ok(vec![built; settings.len()])
    }

    fn run(
        &self,
        worker: &mut Worker,
        source: &String,
        launch: Launch,
    ) -> Result<Outputs, Failure> {
        Ok(worker.on_platform(self.name(), source, Some(launch), None)?.2)
    }

    fn replay(&self) -> Option<&Replay> {
        self.replay.as_ref()
    }
}
