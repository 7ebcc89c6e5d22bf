//! Runs a whole check: plans its jobs, spreads them over the cores, and makes the report.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use clforge_catalog::{Catalog, Overload, Scalar};
use clforge_runtime::Device;
use clforge_toolchain::Key;
use clforge_worker as worker;

use crate::claims::Claims;
use crate::error::Error;
use crate::implementation::Implementation;
use crate::kernel::TestKernel;
use crate::options::{Against, Check};
use crate::pattern::matching;
use crate::plan::group::{self, Group};
use crate::plan::job::{Job, plan};
use crate::plan::share::share;
use crate::records::Method;
use crate::report::document::Report;
use crate::report::known_failure::{Inventory, NotRun};
use crate::report::outcome::Skip;
use crate::report::result::{conclude, joined};
use crate::report::sharding::Sharding;
use crate::run::job::Programs;
use crate::run::journal::Journal;
use crate::run::session::Run;
use crate::setting::Setting;

impl Check {
    const MAX_SAMPLES: usize = 10_000_000_000;

    fn groups(
        &self,
        has: &dyn Fn(&Overload) -> bool,
        lacks: &dyn Fn(&Overload) -> Option<String>,
        claims: &Claims,
    ) -> Result<(Vec<Group>, Vec<Skip>), Error> {
        if self.samples.get() > Self::MAX_SAMPLES {
            return Err(Error::Input(format!(
                "{} samples are more than the limit of 10^10",
                self.samples
            )));
        }
        let (groups, skipped) = group::groups(self, has, lacks, claims)?;
        groups.iter().try_for_each(|group| self.require_digest(group))?;
        Ok((groups, skipped))
    }

    /// The groups that this check shard runs with clforge's library.
    fn own_groups(&self) -> Result<Vec<Group>, Error> {
        let (groups, _) =
            self.groups(&|_| true, &|_| None, &Claims { own: true, flushes: Vec::new() })?;
        Ok(share(self.shard, groups))
    }

    /// The data which shows that several shards belong to one check, or `None` if there is only one. `groups` are those
    /// of the whole check.
    fn sharding(
        &self,
        implementation: &dyn Implementation,
        groups: &[Group],
    ) -> Result<Option<Sharding>, Error> {
        if self.shard.count == 1 {
            return Ok(None);
        }
        // A shard may skip all its work and leave the verdict to the others, so the whole check must have something to
        // run.
        let all = groups.iter().flat_map(|group| &group.overloads);
        let mut lacks =
            all.flat_map(|each| implementation.running().iter().map(|device| device.lacks(each)));
        if lacks.clone().all(|lack| lack.is_some()) {
            let reason = lacks.next().flatten().unwrap_or("no device runs here".into());
            return Err(Error::Input(format!("there is nothing to check: {reason}")));
        }
        let overloads = groups.iter().flat_map(|group| &group.overloads).map(ToString::to_string);
        let expected = (
            self.against.as_ref().map(|against| &against.records),
            implementation.replay().map(|replay| &replay.digests),
        );
        let plan = Key::default()
            .with(self.shard.scheme())
            .with(format!("{:?} {expected:?}", self.inlining));
        let library = implementation.library()?.with(env!("CARGO_PKG_VERSION"));
        Ok(Some(Sharding {
            plan: plan.with_all(overloads).to_string(),
            library: library.to_string(),
            known: Vec::new(),
            undecided: Vec::new(),
            split_results: Vec::new(),
        }))
    }

    /// The test kernels of each program that the check runs with clforge's library.
    pub fn programs(&self) -> Result<Vec<Vec<TestKernel>>, Error> {
        let groups = self.own_groups()?;
        let jobs = plan(&groups);
        Ok(jobs
            .iter()
            .enumerate()
            .filter(|&(index, job)| job.build == index)
            .map(|(_, job)| job.kernels())
            .collect())
    }

    /// The digest of each test, according to the check's accuracy records.
    pub fn recorded_digests(&self) -> Result<BTreeMap<String, String>, Error> {
        let digest = |group: &Group| {
            let (name, method) = (group.test.name(), self.method(group.test.is_exhaustive()));
            let digest = self.against.as_ref()?.records.get(&name)?.digest_for(method)?.clone();
            Some((name, digest))
        };
        Ok(self.own_groups()?.iter().filter_map(digest).collect())
    }

    /// Runs the check on all cores. `progress` is called with the work just completed and the total. A long check that
    /// was interrupted resumes where it stopped.
    pub fn run_on(
        &self,
        implementation: &dyn Implementation,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Report, Error> {
        let (entries, own) = (implementation.devices(), implementation.is_own());
        let settings = implementation.running().iter().flat_map(|device| {
            self.inlining.iter().map(|&inlining| Setting { device: *device, inlining })
        });
        let mut claims = Claims { own, flushes: implementation.flushes() };
        // Neither x86's MXCSR nor AArch64's FPCR.FZ applies to halves.
        claims
            .flushes
            .extend([Scalar::Float, Scalar::Double].iter().filter(|_| self.flush_to_zero));
        let (groups, skipped) = self.groups(
            &|overload| implementation.has(overload),
            &|overload| implementation.lacks(overload),
            &claims,
        )?;
        let mut sharding = self.sharding(implementation, &groups)?;
        let by_any_shard = group::left_out(&groups, implementation);
        let groups = share(self.shard, groups);
        let not_run =
            NotRun { by_any_shard, by_this_shard: group::left_out(&groups, implementation) };

        if let Some(replay) = implementation.replay().filter(|replay| replay.digest_only)
            && let Some(name) = groups
                .iter()
                .map(|group| group.test.name())
                .find(|name| !replay.digests.contains_key(name))
        {
            return Err(Error::Input(format!(
                "the bundle has no digest for {name}, and asks for no oracle"
            )));
        }

        let run =
            Run { check: self, settings: settings.collect(), own, replay: implementation.replay() };
        let jobs = plan(&groups);
        let (total, resumed) = (jobs.iter().map(Job::size).sum::<u64>(), AtomicU64::new(0));
        let identity =
            if jobs.iter().any(Job::is_a_part) { implementation.identity()? } else { None };
        let journal = identity.map(|key| Journal::open(self, key)).transpose()?;
        let programs: Vec<_> = jobs.iter().map(|_| Programs::default()).collect();
        let running = worker::for_each(
            &jobs,
            || implementation.worker(),
            |worker, job| {
                let journal = journal.as_ref().filter(|_| job.is_a_part());
                let mut running = run.empty_results(job);
                if let Some(partials) = journal.and_then(|journal| journal.recall(job)) {
                    running
                        .iter_mut()
                        .zip(partials)
                        .for_each(|(result, partial)| result.partial = partial);
                    resumed.fetch_add(job.size(), Ordering::Relaxed);
                    progress(job.size(), total);
                    return Ok(running);
                }
                run.job(
                    implementation,
                    worker,
                    (job, &programs[job.build]),
                    &mut running,
                    &|done| progress(done, total),
                )?;
                let partials: Vec<_> = running.iter().map(|result| &result.partial).collect();
                journal.iter().for_each(|journal| journal.keep(job, &partials));
                Ok::<_, Error>(running)
            },
        )?;
        journal.iter().for_each(|journal| jobs.iter().for_each(|job| journal.forget(job)));
        let results = joined(running.into_iter().flatten().map(|result| result.finish(&run)));
        if let Some(sharding) = &mut sharding {
            sharding
                .split_results
                .extend(results.iter().filter(|result| !result.is_whole).cloned());
        }
        let (outcomes, failures, profiles) = conclude(results);
        let resumed = resumed.into_inner() as f64 / total.max(1) as f64;
        let lacks = |name: &String| {
            self.against.as_ref().is_some_and(|against| against.records.get(name).is_none())
        };
        let unrecorded = groups.iter().map(|group| group.test.name()).filter(lacks).collect();
        let mut report = Report {
            resumed,
            unrecorded,
            profiles,
            sharding,
            not_run,
            inventories: self.inventories(implementation)?,
            ..Report::new(self, entries, outcomes, failures, skipped)
        };
        report.arrange();
        Ok(report)
    }

    /// An inventory for each device, unless it runs the built-in library, which cannot lose a builtin.
    fn inventories(&self, implementation: &dyn Implementation) -> Result<Vec<Inventory>, Error> {
        if implementation.is_built_in() {
            return Ok(Vec::new());
        }
        let defined =
            Catalog::get().overloads().iter().filter(|each| implementation.lacks(each).is_none());
        let named = matching(&self.patterns)?;
        let lacking =
            named.iter().filter_map(|each| Some((each.to_string(), implementation.lacks(each)?)));
        let of_device = |device: &Device| Inventory {
            device: device.name().into(),
            defined: defined.clone().map(ToString::to_string).collect(),
            lacking: lacking.clone().collect(),
        };
        Ok(implementation.running().iter().map(of_device).collect())
    }

    /// Requires a recorded digest for the group in a digest-only check, where a test with none would pass unchecked.
    fn require_digest(&self, group: &Group) -> Result<(), Error> {
        let Some(Against { folder, records, digest_only: true }) = &self.against else {
            return Ok(());
        };
        let (name, method) = (group.test.name(), self.method(group.test.is_exhaustive()));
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
