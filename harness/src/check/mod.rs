//! Checks builtins against the oracle, and against each other across devices and widths.

mod job;
mod journal;
mod report;
mod search;
mod select;
mod subject;
mod tally;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use clforge_catalog::{Evidence, Overload, Target, Width};
use clforge_compiler::{Inlining, Summary};

pub use report::{DeviceEntry, Failure, FamilyRow, Outcome, Promise, Report, Skip, Verdict};
pub use select::Shard;
pub(crate) use subject::lanewise_kernel;

use crate::records::{Method, Records};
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
    /// Keeps one overload of each builtin and type: the first with this width. The geometric builtins
    /// are other functions at each width, and keep them all.
    pub width: Option<Width>,
    /// Each overload runs once in each of these modes.
    pub inlining: Vec<Inlining>,
    /// Fixes the inputs.
    pub seed: u64,
    /// The inputs of each math builtin beyond its special values. A conversion gets an eighth.
    pub samples: NonZeroUsize,
    /// Whether a builtin whose arguments have at most 32 bits together gets every input.
    pub exhaustive: bool,
    /// Whether a search for the worst error follows the samples.
    pub search: bool,
    /// The accuracy records that the results are held to.
    pub against: Option<Against>,
    /// Whether to take only one in sixteen of each family.
    pub quick: bool,
    /// The part of the work to do.
    pub shard: Shard,
    /// The time that each launch gets.
    pub time_limit: Duration,
}

/// Records that a check holds its results to: no larger error, and the same digest.
#[derive(Clone, Debug)]
pub struct Against {
    folder: PathBuf,
    records: Records,
    digest_only: bool,
}

impl Against {
    /// Reads the records in `folder`. With `digest_only`, the oracle is not asked at all.
    pub fn read(folder: PathBuf, digest_only: bool) -> Result<Self, Error> {
        let records = Records::read(&folder)?;
        if records.is_empty() {
            return Err(Error::Input(format!("{} has no accuracy records", folder.display())));
        }
        Ok(Self { folder, records, digest_only })
    }
}

impl Default for Check {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            targets: Vec::new(),
            library: LibraryChoice::Own,
            inlining: vec![Inlining::On, Inlining::Off],
            width: None,
            seed: 1,
            samples: NonZeroUsize::new(24_000).unwrap_or(NonZeroUsize::MIN),
            exhaustive: false,
            search: false,
            against: None,
            quick: false,
            shard: Shard::WHOLE,
            time_limit: worker::DEFAULT_TIME_LIMIT,
        }
    }
}

/// One way to run an overload.
#[derive(Clone, Copy, Debug)]
struct Setting {
    device: Device,
    inlining: Inlining,
}

impl Check {
    const MAX_SAMPLES: usize = 10_000_000_000;

    /// Runs the check on all cores. `progress` hears how much more is done, out of what total.
    /// A long check that was interrupted goes on from where it was.
    pub fn run(&self, progress: impl Fn(u64, u64) + Sync) -> Result<Report, Error> {
        if self.samples.get() > Self::MAX_SAMPLES {
            return Err(Error::Input(format!(
                "{} samples are more than the limit of 10^10",
                self.samples
            )));
        }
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

        groups.iter().try_for_each(|group| self.has_what_it_needs(group))?;

        let run = job::Run { check: self, settings: settings.collect(), own };
        let jobs = job::plan(&groups);
        let (total, resumed) = (jobs.iter().map(job::Job::size).sum(), AtomicU64::new(0));
        let journal = jobs
            .iter()
            .any(job::Job::is_a_part)
            .then(|| journal::Journal::open(self, &format!("{:?}", run.settings)));
        let journal = journal.transpose()?;
        // The jobs keep the cores busy.
        let new_worker = || Worker::new(self.time_limit).on_one_thread();
        let tallies = worker::for_each(&jobs, new_worker, |worker, job| {
            let journal = journal.as_ref().filter(|_| job.is_a_part());
            let mut tallies = run.tallies(job);
            if let Some(scores) = journal.and_then(|journal| journal.recall(job)) {
                tallies.iter_mut().zip(scores).for_each(|(tally, score)| tally.score = score);
                resumed.fetch_add(job.size(), Ordering::Relaxed);
                progress(job.size(), total);
                return Ok(tallies);
            }
            run.job(worker, job, &mut tallies, &|done| progress(done, total))?;
            let scores: Vec<_> = tallies.iter().map(|tally| &tally.score).collect();
            journal.iter().try_for_each(|journal| journal.keep(job, &scores))?;
            Ok::<_, Error>(tallies)
        })?;
        journal.iter().for_each(|journal| jobs.iter().for_each(|job| journal.forget(job)));
        let (outcomes, failures) = tally::merge(tallies.into_iter().flatten(), &run);
        let resumed = resumed.into_inner() as f64 / total as f64;
        let lacks = |name: &String| {
            self.against.as_ref().is_some_and(|against| against.records.get(name).is_none())
        };
        let unrecorded = groups.iter().map(|group| group.subject.name()).filter(lacks).collect();
        Ok(Report {
            resumed,
            unrecorded,
            ..Report::new(self, entries, outcomes, failures, skipped)
        })
    }

    fn is_digest_only(&self) -> bool {
        self.against.as_ref().is_some_and(|against| against.digest_only)
    }

    /// Without the oracle, a subject that has no digest to meet would pass unseen.
    fn has_what_it_needs(&self, group: &select::Group) -> Result<(), Error> {
        let Some(Against { folder, records, digest_only: true }) = &self.against else {
            return Ok(());
        };
        let (name, method) =
            (group.subject.name(), Method::of(self, group.subject.is_exhaustive()));
        let lack = match records.get(&name) {
            Some(record) if record.digest_for(method).is_some() => return Ok(()),
            None => "no record".into(),
            Some(record) if record.digest.is_none() => {
                "no digest, as its bits may differ by target".into()
            }
            Some(record) => match record.method {
                Method::Exhaustive => "a digest for --exhaustive, and none for these inputs".into(),
                Method::Sampled { samples, seed } => format!(
                    "a digest for --samples {samples} --seed {seed}, and none for these inputs"
                ),
            },
        };
        Err(Error::Input(format!("for {name}, {} has {lack}", folder.display())))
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
        if self.search {
            add(&["--search"]);
        }
        if let Some(against) = &self.against {
            add(&["--against", &against.folder.display().to_string()]);
        }
        if self.is_digest_only() {
            add(&["--digest-only"]);
        }
        if self.time_limit != worker::DEFAULT_TIME_LIMIT {
            add(&["--timeout", &self.time_limit.as_secs_f64().to_string()]);
        }
        words.extend(self.library.flags());
        crate::command_line(&words)
    }
}
