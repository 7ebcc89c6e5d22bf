//! Runs a check whose kernels clforge compiles, against its own library or a library file.

use clforge_catalog::{Overload, Scalar, Target};
use clforge_check::{
    Built, Check, DeviceEntry, Implementation, Report, TestKernel, hash_of, together_or_alone,
    unless_refused,
};
use clforge_compiler::{Build, Inlining, Options, Source, Sources, SpirModule, Summary};
use clforge_runtime::Device;
use clforge_toolchain::{Clang, Key};

use super::library_file;
use crate::error::Error;
use crate::worker::{self, BuiltProgram, Compiler, Worker};

/// Runs a check that names no platform with its own builtins.
pub(super) fn run(check: &Check, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Report, Error> {
    let file = match check.library.files() {
        [] => None,
        paths => Some(Worker::new(check.time_limit).summarize_all(paths)?),
    };
    let (devices, entries) = devices(check, file.as_ref())?;
    Ok(check.run_on(&Compiled { check, file, devices, entries }, progress)?)
}

fn devices(
    check: &Check,
    file: Option<&Summary>,
) -> Result<(Vec<Device>, Vec<DeviceEntry>), Error> {
    let platforms = check.platforms.iter().map(|name| Device::named(name));
    let platforms = platforms.collect::<Result<Vec<_>, _>>()?;
    let mut targets = check.targets.iter().chain(platforms.iter().map(|device| &device.target));
    if let Some(file) = file
        && let Some(other) = targets.find(|target| !file.suits(target))
    {
        return Err(Error::Input(format!(
            "the library is for {}, so it cannot run as {other}",
            file.target
        )));
    }
    let names_none = check.targets.is_empty() && platforms.is_empty();
    // A library for several CPUs runs as this machine's widest, if it can.
    let host = Device::host().ok().map(|device| device.target);
    let default = file.map(|file| host.filter(|&host| file.suits(host)).unwrap_or(file.target));
    let chosen = |target: &&Target| {
        check.targets.contains(target) || (names_none && default == Some(target))
    };
    let all = file.is_none() && names_none;
    let entry = |device: &Device| {
        let mut entry = DeviceEntry::of(device, &check.library);
        if let Some(code) = entry.code.as_mut().filter(|_| file.is_some_and(|file| !file.own)) {
            *code += ", in kernels that have clforge's work-item functions";
        }
        entry
    };
    let (mut devices, mut entries) = (Vec::new(), Vec::new());
    for target in Target::all().iter().filter(|target| all || chosen(target)) {
        match can_run(check, target).and_then(|()| Ok(Device::open(target)?)) {
            Ok(device) => {
                devices.push(device);
                entries.push(entry(&device));
            }
            Err(error) if all => entries.push(DeviceEntry::skipped(target.name, error.to_string())),
            Err(error) => return Err(error),
        }
    }
    platforms.iter().try_for_each(|device| can_run(check, device.target))?;
    entries.extend(platforms.iter().map(entry));
    Ok(([devices, platforms].concat(), entries))
}

fn can_run(check: &Check, target: &Target) -> Result<(), Error> {
    match check.flush_to_zero && !target.capabilities.can_flush_subnormals {
        true => Err(Error::Input(format!(
            "{target} has no mode that flushes to zero, as x86 and AArch64 do"
        ))),
        false => Ok(()),
    }
}

pub(super) fn to_spir(kernels: &[TestKernel]) -> Result<SpirModule, clforge_check::Error> {
    let text = TestKernel::by_symbol(kernels);
    let spir =
        Source::new("the check's kernels", &text).to_spir(&["-cl-std=CL3.0".into(), "-g0".into()]);
    Ok(spir
        .map_err(|error| clforge_check::Error::Input(error.to_string()))?
        .module
        .with_source(text, vec!["-cl-std=CL3.0".into()]))
}

struct Compiled<'a> {
    check: &'a Check,
    file: Option<Summary>,
    devices: Vec<Device>,
    entries: Vec<DeviceEntry>,
}

impl Compiled<'_> {
    fn program(
        &self,
        worker: &mut Worker,
        spir: &SpirModule,
        device: Device,
        inlining: Inlining,
    ) -> Result<BuiltProgram, worker::Failure> {
        if !self.check.flush_to_zero {
            return worker.build(spir, &self.check.library, device, inlining);
        }
        let options = Options {
            isa: device.isa,
            inlining,
            flush_subnormals: true,
            ..Options::new(device.target)
        };
        Ok(BuiltProgram::new(device, worker.compile(spir, &self.check.library, options)?))
    }

    fn files(&self) -> Result<Key, clforge_toolchain::Error> {
        self.check
            .library
            .files()
            .iter()
            .try_fold(Key::default(), |key, path| Ok(key.with(hash_of(path)?)))
    }
}

impl Implementation for Compiled<'_> {
    fn devices(&self) -> Vec<DeviceEntry> {
        self.entries.clone()
    }

    fn running(&self) -> &[Device] {
        &self.devices
    }

    fn is_own(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.own)
    }

    fn flushes(&self) -> Vec<Scalar> {
        self.file.as_ref().map(|file| file.flushes.clone()).unwrap_or_default()
    }

    fn lacks(&self, overload: &Overload) -> Option<String> {
        library_file::lacks(self.file.as_ref()?, overload)
    }

    fn has(&self, overload: &Overload) -> bool {
        self.file.as_ref().is_none_or(|file| library_file::has(file, overload))
    }

    fn is_built_in(&self) -> bool {
        self.file.is_none()
    }

    /// Each worker runs kernels on one thread, as the parallel jobs already keep all cores busy.
    fn worker(&self) -> Worker {
        Worker::new(self.check.time_limit).on_one_thread().reusing_process(self.file.is_none())
    }

    fn build(
        &self,
        worker: &mut Worker,
        kernels: &[TestKernel],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built>>, clforge_check::Error> {
        let all = to_spir(kernels)?;
        let refusal = |device: Device, inlining, kernel: &TestKernel| {
            let lack = device.lacks(kernel.overload).map(worker::Failure::Skipped);
            lack.or_else(|| library_file::refusal(self.file.as_ref()?, kernel.overload, inlining))
        };
        let build = |worker: &mut Worker, &(device, inlining): &(Device, _)| {
            unless_refused(
                kernels,
                |kernel| refusal(device, inlining, kernel),
                |had| {
                    together_or_alone(had, &mut |some| {
                        let spir = if some.len() == kernels.len() { &all } else { &to_spir(some)? };
                        Ok(self.program(worker, spir, device, inlining))
                    })
                },
            )
        };
        // Keep a platform's builds on this worker, as the platform would repeat a build in each worker that loads it.
        let stays = |(device, _): &(Device, _)| device.platform.is_some();
        worker::with_idle_cores(settings, stays, worker, || self.worker(), build)
            .into_iter()
            .collect()
    }

    fn library(&self) -> Result<Key, clforge_check::Error> {
        let own = self.devices.iter().map(|device| Build::new(device.target)?.digest());
        let own = own
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| clforge_check::Error::Input(error.to_string()))?;
        Ok(self.files()?.with_all(own))
    }

    /// Identifies the implementation so that an interrupted check can resume. There is no key if the library's sources
    /// come from a folder, as they may have changed since the interruption.
    fn identity(&self) -> Result<Option<Key>, clforge_check::Error> {
        let key = self.files()?.with(&Clang::find()?.version).with(format!("{:?}", self.devices));
        Ok(matches!(Sources::chosen(), Sources::Embedded).then_some(key))
    }
}
