//! Runs one job: builds its programs, and launches each batch on each device in each inlining mode.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use clforge_runtime::Launch;
use clforge_worker::{Failure, Worker, fingerprint};

use crate::error::Error;
use crate::families::test::{Batch, Test};
use crate::families::with_groups_of_at_most;
use crate::implementation::{Built, Implementation};
use crate::kernel::kernel_name;
use crate::plan::job::Job;
use crate::run::running::{Purpose, RunningResult, Variant, record};
use crate::run::session::Run;
use crate::search::{self, Leader};
use crate::setting::Setting;

/// The programs that the jobs of one group share, by setting and then by overload.
pub(crate) type Programs = Mutex<Vec<Vec<Built>>>;

impl Run<'_> {
    /// An empty result for each of the job's overloads in each setting.
    pub(crate) fn empty_results<'a>(&self, job: &Job<'a>) -> Vec<RunningResult<'a>> {
        let settings = 0..self.settings.len();
        job.overloads()
            .flat_map(|(group, overload)| {
                settings.clone().map(move |setting| RunningResult::new(group, overload, setting))
            })
            .collect()
    }

    /// Runs a job's batches, its search and the worst inputs of its records, and adds what they show to `running`.
    pub(crate) fn job(
        &self,
        implementation: &dyn Implementation,
        worker: &mut Worker,
        (job, shared): (&Job, &Programs),
        mut running: &mut [RunningResult],
        progress: &dyn Fn(u64),
    ) -> Result<(), Error> {
        let by_setting = self.programs(implementation, worker, job, shared)?;
        let mut programs =
            (0..).flat_map(|index| by_setting.iter().map(move |built| &built[index]));
        for (group, batches) in &job.parts {
            let count = group.overloads.len() * self.settings.len();
            let running = running.split_off_mut(..count).unwrap_or_default();
            let programs: Vec<_> = programs.by_ref().take(count).map(Some).collect();
            let (test, mut leaders) = (&group.test, Vec::new());
            for index in batches.clone() {
                let found = self.inputs(worker, (&**test, index), running, &programs)?;
                search::join(&mut leaders, found);
                progress(group.overloads.len() as u64);
            }
            let mut run =
                |purpose, batch: &dyn Batch| self.batch(worker, purpose, batch, running, &programs);
            for generation in 0..if leaders.is_empty() { 0 } else { search::GENERATIONS } {
                if let Some(batch) =
                    test.around(&leaders, batches.start * search::GENERATIONS + generation)
                {
                    search::join(&mut leaders, run(Purpose::Search, &*batch)?);
                }
            }
            let against = self.check.against.as_ref().filter(|_| batches.start == 0);
            if let Some(record) = against.and_then(|against| against.records.get(&test.name())) {
                let calls = [&record.worst_ulp, &record.worst_share]
                    .into_iter()
                    .flatten()
                    .filter_map(|worst| worst.call());
                for batch in calls.filter_map(|call| test.given(&[call])) {
                    run(Purpose::Record, &*batch)?;
                }
            }
        }
        Ok(())
    }

    /// Builds a job's programs, unless another job of its group has left them in `shared`.
    fn programs(
        &self,
        implementation: &dyn Implementation,
        worker: &mut Worker,
        job: &Job,
        shared: &Programs,
    ) -> Result<Vec<Vec<Built>>, Error> {
        let settings =
            Vec::from_iter(self.settings.iter().map(|setting| (setting.device, setting.inlining)));
        if !job.is_a_part() {
            return implementation.build(worker, &job.kernels(), &settings);
        }
        let mut programs = shared.lock().unwrap_or_else(PoisonError::into_inner);
        if programs.is_empty() {
            // Build one setting at a time. A thread that waited for parallel builds could pick up another check's job,
            // and block on that job's lock.
            let each =
                settings.chunks(1).map(|one| implementation.build(worker, &job.kernels(), one));
            *programs = each.collect::<Result<Vec<_>, _>>()?.concat();
        }
        Ok(programs.clone())
    }

    /// Runs one batch of the check's inputs. A device that cannot run the usual batch gets an adapted one.
    fn inputs(
        &self,
        worker: &mut Worker,
        (test, index): (&dyn Test, u64),
        running: &mut [RunningResult],
        programs: &[Option<&Built>],
    ) -> Result<Vec<Leader>, Error> {
        let (purpose, mut others) = (Purpose::Inputs(index), programs.to_vec());
        for (number, setting) in self.settings.iter().enumerate() {
            // The settings that are alike share a batch, so that their bits are compared.
            let is_alike = |other: &Setting| {
                other.device == setting.device
                    && other.has_plain_grids() == setting.has_plain_grids()
            };
            let is_on = |result: &RunningResult| is_alike(&self.settings[result.setting]);
            let is_first = !self.settings[..number].iter().any(is_alike);
            let Some(batch) = is_first.then(|| test.batch_on(setting, index)).flatten() else {
                continue;
            };
            let mut own = Vec::new();
            for (result, program) in running.iter_mut().zip(&mut others) {
                own.push(program.take_if(|_| is_on(result)));
                result.partial.is_incomparable |= is_on(result);
            }
            self.batch(worker, purpose, &*batch, running, &own)?;
        }
        if others.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        self.batch(worker, purpose, &*test.batch(index), running, &others)
    }

    /// Launches a batch for each result that has a program, and judges the outputs.
    fn batch(
        &self,
        worker: &mut Worker,
        purpose: Purpose,
        batch: &dyn Batch,
        running: &mut [RunningResult],
        programs: &[Option<&Built>],
    ) -> Result<Vec<Leader>, Error> {
        let kernels = running.iter().zip(programs).enumerate();
        let kernels = Vec::from_iter(kernels.filter_map(|(member, (result, &built))| {
            Some((member, built.filter(|_| !result.partial.stopped)?))
        }));
        let (hashes, fault) =
            self.fingerprints(worker, batch, running, kernels.get(1..).unwrap_or_default());
        // Nearly always all the kernels give identical results, so each distinct set is kept and judged once.
        let (mut variants, mut seen) = (Vec::<Variant>::new(), HashMap::<u128, usize>::new());
        for &(member, built) in &kernels {
            let result = &mut running[member];
            if let Some(&index) = hashes.get(&member).and_then(|hash| seen.get(hash)) {
                result.partial.inputs += batch.inputs().unwrap_or_default() as u64;
                variants[index].members.push(member);
                continue;
            }
            let launch = self.launch(batch, result);
            let inputs =
                batch.inputs().map_or(launch.range.global.iter().product(), |count| count as u64);
            let outputs = match built.clone().and_then(|program| worker.run(&program, launch)) {
                Ok(outputs) => outputs,
                Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                Err(failure) => {
                    result.stop(&failure, self);
                    continue;
                }
            };
            result.partial.inputs += inputs;
            let results = batch.results(result.overload, &outputs);
            let target = self.settings[result.setting].device.target;
            let unit = target.capabilities.image_unit.filter(|&unit| batch.uses(unit));
            let index = variants.iter().position(|it| it.unit == unit && it.results == results);
            let index = index.unwrap_or_else(|| {
                variants.push(Variant { results, unit, members: Vec::new() });
                variants.len() - 1
            });
            variants[index].members.push(member);
            let contents = batch.contents(result.overload).filter(|_| !hashes.is_empty());
            let hash = contents.map(|contents| fingerprint(&outputs, &contents));
            if hashes.get(&member).is_some_and(|&first| hash != Some(first)) {
                let cause = "the kernel gave other results when it ran again";
                result.stop(&Failure::Fault(cause.into()), self);
            }
            seen.extend(hash.map(|hash| (hash, index)));
        }
        // A fault that no kernel repeats by itself counts against all that could have caused it.
        let is_repeated = kernels.iter().any(|&(member, _)| running[member].partial.stopped);
        if let Some(fault) = fault.filter(|_| !is_repeated) {
            kernels[1..].iter().for_each(|&(member, _)| running[member].stop(&fault, self));
        }
        Ok(record(self, purpose, batch, &variants, running))
    }

    /// The hash of the outputs of each of these kernels of a sweep, by the index of its result. If one fails, there are
    /// no hashes, and a crash is returned. Each then runs by itself, which shows whose fault that was.
    fn fingerprints(
        &self,
        worker: &mut Worker,
        batch: &dyn Batch,
        running: &[RunningResult],
        kernels: &[(usize, &Built)],
    ) -> (HashMap<usize, u128>, Option<Failure>) {
        let (members, launches): (Vec<_>, Vec<_>) = kernels
            .iter()
            .filter_map(|&(member, built)| {
                let (result, program) = (&running[member], built.as_deref().ok()?);
                let is_direct = self.settings[result.setting].device.installed_platform().is_none();
                let contents = batch.contents(result.overload).filter(|_| is_direct)?;
                Some((member, (program, self.launch(batch, result), contents)))
            })
            .unzip();
        match (!members.is_empty()).then(|| worker.fingerprints(launches)) {
            Some(Ok(hashes)) => (members.into_iter().zip(hashes).collect(), None),
            Some(Err(fault @ Failure::Fault(_))) => (HashMap::new(), Some(fault)),
            _ => (HashMap::new(), None),
        }
    }

    fn launch(&self, batch: &dyn Batch, result: &RunningResult) -> Launch {
        let (setting, (mut range, arguments)) =
            (&self.settings[result.setting], batch.launch(result.overload));
        if let Some(platform) = setting.device.installed_platform() {
            range = with_groups_of_at_most(range, platform.description.max_group_size);
        }
        if setting.has_uniform_groups() {
            range = range.with_uniform_rows();
        }
        Launch::new(kernel_name(result.overload), range, arguments)
    }
}
