//! Runs the checks of `clforge-suite` with kernels that are compiled here.

mod export;

use clforge_catalog::{Evidence, Mangling, Overload, Target};
use clforge_compiler::{Inlining, Source, Sources, SpirModule, Summary};
use clforge_runtime::Launch;
pub use clforge_suite::check::*;
use clforge_suite::worker::Outputs;
use clforge_toolchain::{Clang, Key};

pub use export::export;

use crate::worker::{self, Compiler, Program, Worker};
use crate::{Device, Error};

/// Runs a check on all cores. `progress` hears how much more is done, out of what total. A long check that was
/// interrupted goes on from where it was.
pub fn run(check: &Check, progress: impl Fn(u64, u64) + Sync) -> Result<Report, Error> {
    let file = match &check.library {
        LibraryChoice::File(path) => Some(Worker::new(check.time_limit).summarize(path)?),
        _ => None,
    };
    let (devices, entries) = devices(check, file.as_ref())?;
    Ok(check.run_on(&Here { check, file, devices, entries }, progress)?)
}

fn devices(
    check: &Check,
    file: Option<&Summary>,
) -> Result<(Vec<Device>, Vec<DeviceEntry>), Error> {
    if let Some(file) = file
        && let Some(other) = check.targets.iter().find(|&&target| target != file.target)
    {
        return Err(Error::Input(format!(
            "the library is for {}, so it cannot run as {other}",
            file.target
        )));
    }
    let chosen = |target: &&Target| {
        file.map_or(check.targets.contains(target), |file| file.target == *target)
    };
    let all = file.is_none() && check.targets.is_empty();
    let (mut devices, mut entries) = (Vec::new(), Vec::new());
    for target in Target::all().iter().filter(|target| all || chosen(target)) {
        let (evidence, reason) = match Device::open(target) {
            Ok(device) => {
                devices.push(device);
                (device.evidence, None)
            }
            Err(error) if all => (Evidence::Skipped, Some(error.to_string())),
            Err(error) => return Err(error.into()),
        };
        entries.push(DeviceEntry { name: target.name.into(), evidence, reason });
    }
    Ok((devices, entries))
}

fn to_spir(probes: &[Probe]) -> Result<SpirModule, clforge_suite::Error> {
    let spir = Source::new("the check's kernels", Probe::by_symbol(probes))
        .to_spir(&["-cl-std=CL3.0".into()]);
    Ok(spir.map_err(|error| clforge_suite::Error::Input(error.to_string()))?.module)
}

struct Here<'a> {
    check: &'a Check,
    file: Option<Summary>,
    devices: Vec<Device>,
    entries: Vec<DeviceEntry>,
}

impl Stage for Here<'_> {
    type Program = Program;

    fn devices(&self) -> Vec<DeviceEntry> {
        self.entries.clone()
    }

    fn is_own(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.own)
    }

    fn lacks(&self, overload: &Overload) -> Option<String> {
        let lacks = !self.file.as_ref()?.symbols.contains(&overload.symbol(Mangling::Spir));
        lacks.then(|| "the library does not define it".into())
    }

    /// The jobs keep the cores busy.
    fn worker(&self) -> Worker {
        Worker::new(self.check.time_limit).on_one_thread()
    }

    fn build(
        &self,
        worker: &mut Worker,
        probes: &[Probe],
        settings: &[(&str, Inlining)],
    ) -> Result<Vec<Vec<Built<Program>>>, clforge_suite::Error> {
        let all = to_spir(probes)?;
        let devices = settings.iter().filter_map(|&(name, inlining)| {
            Some((*self.devices.iter().find(|device| device.target.name == name)?, inlining))
        });
        let build = |(device, inlining): (Device, _)| {
            let lacks = |probe: &Probe| device.target.lacks(probe.overload);
            let had: Vec<_> =
                probes.iter().filter(|probe| lacks(probe).is_none()).cloned().collect();
            let mut built = Vec::new();
            if !had.is_empty() {
                built = together_or_alone(&had, &mut |some| {
                    let spir = if some.len() == probes.len() { &all } else { &to_spir(some)? };
                    Ok(worker.build(spir, &self.check.library, device, inlining))
                })?;
            }
            let mut built = built.into_iter();
            let each = probes.iter().filter_map(|probe| match lacks(probe) {
                Some(reason) => Some(Err(worker::Failure::NeedsHardware(reason.into()))),
                None => built.next(),
            });
            Ok(each.collect())
        };
        devices.map(build).collect()
    }

    fn run(
        &self,
        worker: &mut Worker,
        program: &Program,
        launch: Launch,
    ) -> Result<Outputs, worker::Failure> {
        worker.run(program, launch)
    }

    /// Sources in a folder may have changed since the interruption.
    fn identity(&self) -> Result<Option<Key>, clforge_suite::Error> {
        let mut key =
            Key::default().with(&Clang::find()?.version).with(format!("{:?}", self.devices));
        if let LibraryChoice::File(path) = &self.check.library {
            key = key.with(hash_of(path)?);
        }
        Ok(matches!(Sources::chosen(), Sources::Embedded).then_some(key))
    }
}
