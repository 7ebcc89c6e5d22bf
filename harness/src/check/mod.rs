//! Checks builtins against the oracle, and against each other across devices and widths.

mod job;
mod report;
mod select;
mod subject;
mod tally;

use std::num::NonZeroUsize;
use std::time::Duration;

use clforge_catalog::{Evidence, Overload, Target};
use clforge_compiler::{Inlining, Summary};

pub use report::{DeviceEntry, Failure, FamilyRow, Outcome, Promise, Report, Skip, Verdict};
pub use select::Shard;
pub(crate) use subject::lanewise_kernel;

use crate::worker::{self, LibraryChoice, Worker};
use crate::{Device, Error};

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Check {
    /// Names, families or signatures, with `*` and `?`. None means the whole library.
    pub patterns: Vec<String>,
    /// None means all that the library suits, and skips those that cannot run here.
    pub targets: Vec<&'static Target>,
    /// The library under test.
    pub library: LibraryChoice,
    /// Each overload runs once in each of these modes.
    pub inlining: Vec<Inlining>,
    /// Fixes the inputs.
    pub seed: u64,
    /// The inputs of each math builtin beyond its special values. A conversion gets an eighth.
    pub samples: NonZeroUsize,
    /// Whether a unary builtin of at most 32 bits gets every input.
    pub exhaustive: bool,
    /// Whether to take only one in sixteen of the conversions, loads and stores.
    pub quick: bool,
    /// The part of the work to do.
    pub shard: Shard,
    /// The time that each launch gets.
    pub time_limit: Duration,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            targets: Vec::new(),
            library: LibraryChoice::Own,
            inlining: vec![Inlining::On, Inlining::Off],
            seed: 1,
            samples: NonZeroUsize::new(24_000).unwrap_or(NonZeroUsize::MIN),
            exhaustive: false,
            quick: false,
            shard: Shard::WHOLE,
            time_limit: worker::DEFAULT_TIME_LIMIT,
        }
    }
}

/// One way to run an overload.
#[derive(Clone, Copy)]
struct Setting {
    device: Device,
    inlining: Inlining,
}

impl Check {
    /// Runs the check on all cores. `progress` hears how much more is done, out of what total.
    pub fn run(&self, progress: impl Fn(u64, u64) + Sync) -> Result<Report, Error> {
        let file = match &self.library {
            LibraryChoice::File(path) => Some(Worker::new(self.time_limit).summarize(path)?),
            _ => None,
        };
        let (devices, entries) = self.devices(file.as_ref())?;
        let settings = devices.iter().flat_map(|&device| {
            self.inlining.iter().map(move |&inlining| Setting { device, inlining })
        });
        let own = file.as_ref().is_none_or(|file| file.own);
        let (groups, skipped) = select::groups(self, file.as_ref(), own)?;

        let run = job::Run { check: self, settings: settings.collect(), own };
        let jobs = job::plan(&groups);
        let total = jobs.iter().map(job::Job::size).sum();
        let tallies = worker::for_each(&jobs, self.time_limit, |worker, job| {
            run.job(worker, job, &|done| progress(done, total))
        })?;
        let (outcomes, failures) = tally::merge(tallies.into_iter().flatten(), &run);
        Ok(Report::new(self, entries, outcomes, failures, skipped))
    }

    fn devices(&self, file: Option<&Summary>) -> Result<(Vec<Device>, Vec<DeviceEntry>), Error> {
        if let Some(file) = file
            && let Some(other) = self.targets.iter().find(|&&target| target != file.target)
        {
            return Err(Error::Input(format!(
                "the library is for {}, so it cannot run as {other}",
                file.target
            )));
        }
        let chosen = |target: &&Target| {
            file.map_or(self.targets.contains(target), |file| file.target == *target)
        };
        let all = file.is_none() && self.targets.is_empty();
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

    /// The command that runs these overloads in these settings again, on the same inputs.
    fn replay(&self, cases: &[(&Overload, Setting)]) -> String {
        let mut words = vec!["clforge".to_owned(), "check".into()];
        let mut add = |new: &[&str]| {
            if !words.windows(new.len()).any(|old| old == new) {
                words.extend(new.iter().map(|&word| word.into()));
            }
        };
        cases.iter().for_each(|(overload, _)| add(&[&overload.to_string()]));
        cases.iter().for_each(|(_, setting)| add(&["--device", setting.device.target.name]));
        cases.iter().for_each(|(_, setting)| add(&["--inlining", setting.inlining.name()]));
        add(&["--seed", &self.seed.to_string()]);
        if self.samples != Self::default().samples {
            add(&["--samples", &self.samples.to_string()]);
        }
        if self.exhaustive {
            add(&["--exhaustive"]);
        }
        if self.time_limit != worker::DEFAULT_TIME_LIMIT {
            add(&["--timeout", &self.time_limit.as_secs_f64().to_string()]);
        }
        words.extend(self.library.flags());
        crate::command_line(&words)
    }
}
