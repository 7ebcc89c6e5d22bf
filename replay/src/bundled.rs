//! Runs a bundle's own compiled kernels, on this CPU or its GPU.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use clforge_catalog::{Driver, Inlining, Overload, Target};
use clforge_check::Error;
use clforge_check::bundle::Bundle;
use clforge_check::{Built, DeviceEntry, Implementation, Replay, TestKernel, where_possible};
use clforge_runtime::Device;
use clforge_worker::{BuiltProgram, DEFAULT_TIME_LIMIT, Failure, Worker};

pub struct Bundled<'a> {
    folder: &'a Path,
    /// The index of the bundle's program that contains each kernel, by the kernel's key.
    numbers: HashMap<&'a str, usize>,
    devices: Vec<Device>,
    entries: Vec<DeviceEntry>,
    replay: Replay,
    is_sweep: bool,
    /// Whether the whole bundle is being run, in which case a missing kernel is an error.
    pub is_whole: bool,
}

impl<'a> Bundled<'a> {
    /// Opens the devices in `names`. If there are none, opens the bundle's targets and skips those that cannot run
    /// here.
    pub fn open(
        folder: &'a Path,
        bundle: &'a Bundle,
        names: &[String],
        replay: Replay,
    ) -> Result<Self, Error> {
        let target_of = |name: &str| name.split(':').next().unwrap_or_default().to_owned();
        if let Some(name) = names.iter().find(|name| !bundle.targets.contains(&target_of(name))) {
            return Err(Error::Input(format!(
                "the bundle is for {}, and not for `{name}`",
                bundle.targets.join(", ")
            )));
        }
        let library = bundle.check()?.library;
        let (mut devices, mut entries) = (Vec::new(), Vec::<DeviceEntry>::new());
        for name in if names.is_empty() { &bundle.targets } else { names } {
            if entries.iter().any(|entry| entry.name == *name) {
                continue;
            }
            let device = Target::named(name).map_or_else(|_| Device::named(name), Device::hardware);
            devices.extend(device.iter());
            entries.push(match device {
                Ok(device) => DeviceEntry::of(&device, &library),
                Err(error) => DeviceEntry::skipped(name, error.to_string()),
            });
        }
        let absent: Vec<_> = entries
            .iter()
            .filter_map(|entry| {
                Some(format!("{} is skipped: {}", entry.name, entry.reason.as_ref()?))
            })
            .collect();
        if devices.is_empty() || (!names.is_empty() && !absent.is_empty()) {
            return Err(Error::Input(format!("nothing ran. {}", absent.join(". "))));
        }
        let programs = bundle.programs.iter().enumerate();
        let numbers = programs
            .flat_map(|(number, keys)| keys.iter().map(move |key| (key.as_str(), number)))
            .collect();
        Ok(Self {
            folder,
            numbers,
            devices,
            entries,
            replay,
            is_sweep: bundle.exhaustive,
            is_whole: true,
        })
    }
}

impl Implementation for Bundled<'_> {
    fn devices(&self) -> Vec<DeviceEntry> {
        self.entries.clone()
    }

    fn running(&self) -> &[Device] {
        &self.devices
    }

    fn is_own(&self) -> bool {
        true
    }

    fn lacks(&self, _: &Overload) -> Option<String> {
        None
    }

    /// An exhaustive check is mostly launches, for which processes would have to share the GPU in turn, so it runs in
    /// this process. Any other check is mostly the driver's compiler, which uses one core in each process.
    fn worker(&self) -> Worker {
        let has_own_memory =
            |device: &Device| device.target.capabilities.driver != Some(Driver::Host);
        if self.is_sweep && self.devices.iter().all(has_own_memory) {
            Worker::within_this_process()
        } else {
            Worker::new(DEFAULT_TIME_LIMIT).on_one_thread()
        }
    }

    fn build(
        &self,
        _: &mut Worker,
        kernels: &[TestKernel],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built>>, Error> {
        let load = |&(device, inlining): &(Device, Inlining)| {
            let mut programs = HashMap::new();
            let program = |kernel: &TestKernel| {
                let Some(&number) = self.numbers.get(kernel.key().as_str()) else {
                    let lack = "the bundle does not have its kernel";
                    return match self.is_whole {
                        true => Err(Error::Input(format!("for {}, {lack}", kernel.overload))),
                        false => Ok(Err(Failure::Skipped(lack.into()))),
                    };
                };
                Ok(Ok(Arc::clone(match programs.entry(number) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let artifact = Bundle::read_program(
                            self.folder,
                            number,
                            device.target.name,
                            inlining,
                        )?;
                        entry.insert(Arc::new(BuiltProgram::new(device, artifact)))
                    }
                })))
            };
            where_possible(device, kernels, |had| had.iter().map(program).collect())
        };
        settings.iter().map(load).collect()
    }

    fn replay(&self) -> Option<&Replay> {
        Some(&self.replay)
    }
}
