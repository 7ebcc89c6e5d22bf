//! Checks builtins against the oracle, and against each other across devices and widths.

mod job;
mod journal;
mod known;
mod merge;
mod platform;
mod probe;
mod profile;
mod report;
mod score;
mod search;
mod select;
mod shard;
mod sheet;
mod stage;
mod subject;
mod tally;
mod text;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use clforge_catalog::{Catalog, Inlining, Overload, Scalar, Target, Width};
use clforge_runtime::Device;
use clforge_toolchain::Key;

pub use journal::hash_of;
pub use known::{Ceiling, Count, Inventory, KnownFailure, KnownFailures, NotRun};
pub use merge::Sharding;
pub use platform::OnPlatform;
pub use probe::Probe;
pub use profile::Profile;
pub use report::{
    DeviceEntry, Failure, FamilyRow, Kind, Missing, Outcome, Promise, Report, Skip, Verdict,
};
pub use shard::Shard;
pub use stage::{
    Built, Claims, LibraryChoice, Replay, Stage, together_or_alone, unless_refused, where_possible,
};
pub use subject::{Assessment, Call, Operation, lanewise_kernel};

use crate::records::{Method, Records};
use crate::{Error, worker};

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Check {
    /// Names, families or signatures, with `*` and `?`. None means the whole library.
    pub patterns: Vec<String>,
    /// None, with no `platforms`, means all that the library suits, and skips those that cannot run here.
    pub targets: Vec<&'static Target>,
    /// More devices, each `spirv64:TEXT` or `opencl:TEXT`.
    pub platforms: Vec<String>,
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
    /// Whether the processor flushes subnormal floats and doubles to zero, as arguments and as results.
    pub flush_to_zero: bool,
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
            platforms: Vec::new(),
            library: LibraryChoice::Own,
            inlining: vec![Inlining::On, Inlining::Off],
            width: None,
            seed: 1,
            samples: NonZeroUsize::new(24_000).unwrap_or(NonZeroUsize::MIN),
            exhaustive: false,
            search: false,
            against: None,
            quick: false,
            flush_to_zero: false,
            shard: Shard::WHOLE,
            time_limit: worker::DEFAULT_TIME_LIMIT,
        }
    }
}

/// One way to run an overload.
struct Setting {
    device: Device,
    inlining: Inlining,
    image_unit: Option<subject::ImageUnit>,
}

impl Setting {
    fn new(device: &Device, inlining: Inlining) -> Self {
        Self { device: *device, inlining, image_unit: subject::ImageUnit::of(device.target) }
    }
}

impl Check {
    const MAX_SAMPLES: usize = 10_000_000_000;

    fn groups(
        &self,
        has: &dyn Fn(&Overload) -> bool,
        lacks: &dyn Fn(&Overload) -> Option<String>,
        claims: &Claims,
    ) -> Result<(Vec<select::Group>, Vec<Skip>), Error> {
        if self.samples.get() > Self::MAX_SAMPLES {
            return Err(Error::Input(format!(
                "{} samples are more than the limit of 10^10",
                self.samples
            )));
        }
        let (groups, skipped) = select::groups(self, has, lacks, claims)?;
        groups.iter().try_for_each(|group| self.has_what_it_needs(group))?;
        Ok((groups, skipped))
    }

    /// Those of its shard, with clforge's library.
    fn own_groups(&self) -> Result<Vec<select::Group>, Error> {
        let (groups, _) =
            self.groups(&|_| true, &|_| None, &Claims { own: true, flushes: Vec::new() })?;
        Ok(self.shard.share(groups))
    }

    /// What one of several shards must have in common with the others. The `groups` are those of all.
    fn sharding(
        &self,
        stage: &impl Stage,
        groups: &[select::Group],
    ) -> Result<Option<Sharding>, Error> {
        if self.shard.count == 1 {
            return Ok(None);
        }
        // A shard may skip all its work, and leave the verdict to the others. So they must have some.
        let all = groups.iter().flat_map(|group| &group.overloads);
        let mut lacks =
            all.flat_map(|each| stage.running().iter().map(|device| device.lacks(each)));
        if lacks.clone().all(|lack| lack.is_some()) {
            let reason = lacks.next().flatten().unwrap_or("no device runs here".into());
            return Err(Error::Input(format!("there is nothing to check: {reason}")));
        }
        let overloads = groups.iter().flat_map(|group| &group.overloads).map(ToString::to_string);
        let expected = (
            self.against.as_ref().map(|against| &against.records),
            stage.replay().map(|replay| &replay.digests),
        );
        let plan = Key::default()
            .with(self.shard.scheme())
            .with(format!("{:?} {expected:?}", self.inlining));
        let library = stage.library()?.with(env!("CARGO_PKG_VERSION"));
        Ok(Some(Sharding {
            plan: plan.with_all(overloads).to_string(),
            library: library.to_string(),
            known: Vec::new(),
            undecided: Vec::new(),
            sheets: Vec::new(),
        }))
    }

    /// The kernels of each program that it runs with clforge's library.
    pub fn programs(&self) -> Result<Vec<Vec<Probe>>, Error> {
        let groups = self.own_groups()?;
        let jobs = job::plan(&groups);
        Ok(jobs
            .iter()
            .enumerate()
            .filter(|&(index, job)| job.build == index)
            .map(|(_, job)| job.kernels())
            .collect())
    }

    /// What its records say that the digest of each subject is.
    pub fn recorded_digests(&self) -> Result<BTreeMap<String, String>, Error> {
        let digest = |group: &select::Group| {
            let (name, method) =
                (group.subject.name(), Method::of(self, group.subject.is_exhaustive()));
            let digest = self.against.as_ref()?.records.get(&name)?.digest_for(method)?.clone();
            Some((name, digest))
        };
        Ok(self.own_groups()?.iter().filter_map(digest).collect())
    }

    /// Runs the check on all cores. `progress` hears how much more is done, out of what total.
    /// A long check that was interrupted goes on from where it was.
    pub fn run_on<S: Stage>(
        &self,
        stage: &S,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Report, Error> {
        let (entries, own) = (stage.devices(), stage.is_own());
        let settings = stage.running().iter().flat_map(|device| {
            self.inlining.iter().map(|&inlining| Setting::new(device, inlining))
        });
        let mut claims = Claims { own, flushes: stage.flushes() };
        // Neither x86's MXCSR nor AArch64's FPCR.FZ applies to halves.
        claims
            .flushes
            .extend([Scalar::Float, Scalar::Double].iter().filter(|_| self.flush_to_zero));
        let (groups, skipped) = self.groups(
            &|overload| stage.has(overload),
            &|overload| stage.lacks(overload),
            &claims,
        )?;
        let mut sharding = self.sharding(stage, &groups)?;
        let by_any_shard = select::left_out(&groups, stage);
        let groups = self.shard.share(groups);
        let not_run = NotRun { by_any_shard, by_this_shard: select::left_out(&groups, stage) };

        if let Some(replay) = stage.replay().filter(|replay| replay.digest_only)
            && let Some(name) = groups
                .iter()
                .map(|group| group.subject.name())
                .find(|name| !replay.digests.contains_key(name))
        {
            return Err(Error::Input(format!(
                "the bundle has no digest for {name}, and asks for no oracle"
            )));
        }

        let run =
            job::Run { check: self, settings: settings.collect(), own, replay: stage.replay() };
        let jobs = job::plan(&groups);
        let (total, resumed) = (jobs.iter().map(job::Job::size).sum::<u64>(), AtomicU64::new(0));
        let identity = if jobs.iter().any(job::Job::is_a_part) { stage.identity()? } else { None };
        let journal = identity.map(|key| journal::Journal::open(self, key)).transpose()?;
        let programs: Vec<_> = jobs.iter().map(|_| job::Programs::default()).collect();
        let tallies = worker::for_each(
            &jobs,
            || stage.worker(),
            |worker, job| {
                let journal = journal.as_ref().filter(|_| job.is_a_part());
                let mut tallies = run.tallies(job);
                if let Some(scores) = journal.and_then(|journal| journal.recall(job)) {
                    tallies.iter_mut().zip(scores).for_each(|(tally, score)| tally.score = score);
                    resumed.fetch_add(job.size(), Ordering::Relaxed);
                    progress(job.size(), total);
                    return Ok(tallies);
                }
                run.job(stage, worker, (job, &programs[job.build]), &mut tallies, &|done| {
                    progress(done, total)
                })?;
                let scores: Vec<_> = tallies.iter().map(|tally| &tally.score).collect();
                journal.iter().for_each(|journal| journal.keep(job, &scores));
                Ok::<_, Error>(tallies)
            },
        )?;
        journal.iter().for_each(|journal| jobs.iter().for_each(|job| journal.forget(job)));
        let sheets =
            sheet::joined(tallies.into_iter().flatten().map(|tally| tally.into_sheet(&run)));
        if let Some(sharding) = &mut sharding {
            sharding.sheets.extend(sheets.iter().filter(|sheet| !sheet.is_whole).cloned());
        }
        let (outcomes, failures, profiles) = sheet::conclude(sheets);
        let resumed = resumed.into_inner() as f64 / total.max(1) as f64;
        let lacks = |name: &String| {
            self.against.as_ref().is_some_and(|against| against.records.get(name).is_none())
        };
        let unrecorded = groups.iter().map(|group| group.subject.name()).filter(lacks).collect();
        let mut report = Report {
            resumed,
            unrecorded,
            profiles,
            sharding,
            not_run,
            inventories: self.inventories(stage)?,
            ..Report::new(self, entries, outcomes, failures, skipped)
        };
        report.arrange();
        Ok(report)
    }

    /// One for each device, unless it runs the built-in library, which cannot lose a builtin.
    fn inventories(&self, stage: &impl Stage) -> Result<Vec<Inventory>, Error> {
        if stage.is_built_in() {
            return Ok(Vec::new());
        }
        let defined = Catalog::get().overloads().iter().filter(|each| stage.lacks(each).is_none());
        let named = select::matching(&self.patterns)?;
        let lacking = named.iter().filter_map(|each| Some((each.to_string(), stage.lacks(each)?)));
        let of_device = |device: &Device| Inventory {
            device: device.name().into(),
            defined: defined.clone().map(ToString::to_string).collect(),
            lacking: lacking.clone().collect(),
        };
        Ok(stage.running().iter().map(of_device).collect())
    }

    /// The command-line options that give a builtin the same inputs and library again.
    fn options(&self) -> Vec<String> {
        let mut words = vec!["--seed".into(), self.seed.to_string()];
        if self.samples != Self::default().samples {
            words.extend(["--samples".into(), self.samples.to_string()]);
        }
        words.extend(self.exhaustive.then(|| "--exhaustive".into()));
        words.extend(self.search.then(|| "--search".into()));
        words.extend(self.flush_to_zero.then(|| "--flush-to-zero".into()));
        if let Some(against) = &self.against {
            words.extend(["--against".into(), against.folder.display().to_string()]);
        }
        words.extend(self.is_digest_only().then(|| "--digest-only".into()));
        if self.time_limit != worker::DEFAULT_TIME_LIMIT {
            words.extend(["--timeout".into(), self.time_limit.as_secs_f64().to_string()]);
        }
        [words, self.library.flags()].concat()
    }

    /// Whether the oracle is not asked at all.
    pub fn is_digest_only(&self) -> bool {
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
}

impl job::Run<'_> {
    /// The command that runs these overloads in these settings again, on the same inputs.
    fn command(&self, cases: &[(&Overload, &Setting)]) -> String {
        let check = self.check;
        let mut words = self
            .replay
            .map_or(vec!["clforge".to_owned(), "check".into()], |replay| replay.command.clone());
        let mut add = |new: &[&str]| {
            if !words.windows(new.len()).any(|old| old == new) {
                words.extend(new.iter().map(|&word| word.into()));
            }
        };
        cases.iter().for_each(|(overload, _)| add(&[&overload.to_string()]));
        cases.iter().for_each(|(_, setting)| add(&["--device", setting.device.name()]));
        if self.replay.is_some() {
            return crate::command_line(&words);
        }
        cases.iter().for_each(|(_, setting)| add(&["--inlining", setting.inlining.name()]));
        words.extend(check.options());
        crate::command_line(&words)
    }
}
