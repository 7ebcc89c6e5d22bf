//! Splits a check into jobs, and runs one: many overloads in one program for each setting.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use clforge_catalog::{Family, Overload};
use clforge_runtime::Launch;

use super::probe::kernel_name;
use super::search::{self, Leader};
use super::select::Group;
use super::stage::{Built, Replay, Stage};
use super::subject::{self, Round, Subject};
use super::tally::{self, Purpose, Tally};
use super::{Check, Probe, Setting};
use crate::Error;
use crate::worker::{Failure, Worker};

/// Enough to spread the cost of starting clang and qemu, and few enough to spread over the cores.
const OVERLOADS_IN_A_PROGRAM: usize = 192;
/// A group with more rounds than these becomes several jobs. A sample costs far more to judge.
const SAMPLED_ROUNDS_IN_A_JOB: u64 = 8;
const EXHAUSTIVE_ROUNDS_IN_A_JOB: u64 = 256;

#[derive(Default)]
pub(super) struct Job<'a> {
    parts: Vec<(&'a Group, Range<u64>)>,
    /// The number of its programs. The jobs of one group share them.
    pub(super) build: usize,
}

/// Those of some jobs, by setting and then by overload.
pub(super) type Programs<P> = Mutex<Vec<Vec<Built<P>>>>;

impl<'a> Job<'a> {
    /// The work, in the unit of the progress reports.
    pub(super) fn size(&self) -> u64 {
        self.parts
            .iter()
            .map(|(group, rounds)| group.overloads.len() as u64 * (rounds.end - rounds.start))
            .sum()
    }

    /// Whether it is one of several jobs of a group.
    pub(super) fn is_a_part(&self) -> bool {
        self.parts.iter().any(|(group, rounds)| *rounds != (0..group.subject.rounds()))
    }

    /// Says what it runs.
    pub(super) fn name(&self) -> String {
        let overloads = self.probes().map(|(_, overload)| overload.to_string());
        overloads.chain(self.parts.iter().map(|(_, rounds)| format!("{rounds:?}"))).collect()
    }

    pub(super) fn kernels(&self) -> Vec<Probe> {
        self.probes().map(|(group, overload)| Probe::new(&*group.subject, overload)).collect()
    }

    fn probes(&self) -> impl Iterator<Item = (&'a Group, &'static Overload)> {
        self.parts
            .iter()
            .flat_map(|&(group, _)| group.overloads.iter().map(move |&overload| (group, overload)))
    }
}

/// The most rounds of a group that one job has.
pub(super) fn rounds_in_one(group: &Group) -> u64 {
    if group.subject.is_exhaustive() { EXHAUSTIVE_ROUNDS_IN_A_JOB } else { SAMPLED_ROUNDS_IN_A_JOB }
}

pub(super) fn plan(groups: &[Group]) -> Vec<Job<'_>> {
    let (mut jobs, mut open) = (Vec::new(), Job::default());
    for group in groups {
        let (rounds, most) = (group.rounds.clone(), rounds_in_one(group));
        // A math builtin has its own program, so that it is vectorised just as in a user's kernel.
        if group.subject.rounds() > most
            || (group.overloads[0].family == Family::Math && group.overloads[0].is_uniform())
        {
            let build = jobs.len();
            jobs.extend(rounds.clone().step_by(most as usize).map(|start| Job {
                parts: vec![(group, start..rounds.end.min(start + most))],
                build,
            }));
            continue;
        }
        open.parts.push((group, rounds));
        if open.probes().count() >= OVERLOADS_IN_A_PROGRAM {
            jobs.push(Job { build: jobs.len(), ..std::mem::take(&mut open) });
        }
    }
    jobs.extend((!open.parts.is_empty()).then_some(Job { build: jobs.len(), ..open }));
    jobs
}

/// What all the jobs of a check share.
pub(super) struct Run<'a> {
    pub(super) check: &'a Check,
    pub(super) settings: Vec<Setting>,
    /// Whether the library is held to clforge's promises as well as to the specification.
    pub(super) own: bool,
    pub(super) replay: Option<&'a Replay>,
}

impl Run<'_> {
    pub(super) fn is_digest_only(&self) -> bool {
        self.check.is_digest_only() || self.replay.is_some_and(|replay| replay.digest_only)
    }

    /// One for each of the job's overloads in each setting.
    pub(super) fn tallies<'a>(&self, job: &Job<'a>) -> Vec<Tally<'a>> {
        let settings = 0..self.settings.len();
        job.probes()
            .flat_map(|(group, overload)| {
                settings.clone().map(move |setting| Tally::new(group, overload, setting))
            })
            .collect()
    }

    pub(super) fn job<S: Stage>(
        &self,
        stage: &S,
        worker: &mut Worker,
        (job, shared): (&Job, &Programs<S::Program>),
        mut tallies: &mut [Tally],
        progress: &dyn Fn(u64),
    ) -> Result<(), Error> {
        let by_setting = self.programs(stage, worker, job, shared)?;
        let mut programs =
            (0..).flat_map(|probe| by_setting.iter().map(move |built| &built[probe]));
        for (group, rounds) in &job.parts {
            let count = group.overloads.len() * self.settings.len();
            let tallies = tallies.split_off_mut(..count).unwrap_or_default();
            let programs: Vec<_> = programs.by_ref().take(count).map(Some).collect();
            let (subject, mut leaders) = (&group.subject, Vec::new());
            for index in rounds.clone() {
                let found = self.inputs(stage, worker, (&**subject, index), tallies, &programs)?;
                search::join(&mut leaders, found);
                progress(group.overloads.len() as u64);
            }
            let mut run = |purpose, round: &dyn Round| {
                self.round(stage, worker, purpose, round, tallies, &programs)
            };
            for generation in 0..if leaders.is_empty() { 0 } else { search::GENERATIONS } {
                if let Some(round) =
                    subject.around(&leaders, rounds.start * search::GENERATIONS + generation)
                {
                    search::join(&mut leaders, run(Purpose::Search, &*round)?);
                }
            }
            let against = self.check.against.as_ref().filter(|_| rounds.start == 0);
            if let Some(record) = against.and_then(|against| against.records.get(&subject.name())) {
                let calls = [&record.worst_ulp, &record.worst_share]
                    .into_iter()
                    .flatten()
                    .filter_map(|worst| worst.call());
                for round in calls.filter_map(|call| subject.given(&[call])) {
                    run(Purpose::Record, &*round)?;
                }
            }
        }
        Ok(())
    }

    fn programs<S: Stage>(
        &self,
        stage: &S,
        worker: &mut Worker,
        job: &Job,
        shared: &Programs<S::Program>,
    ) -> Result<Vec<Vec<Built<S::Program>>>, Error> {
        let settings =
            Vec::from_iter(self.settings.iter().map(|setting| (setting.device, setting.inlining)));
        if !job.is_a_part() {
            return stage.build(worker, &job.kernels(), &settings);
        }
        let mut programs = shared.lock().unwrap_or_else(PoisonError::into_inner);
        if programs.is_empty() {
            // One at a time. A thread that waited for help could take up another check's job, and wait for its lock.
            let each = settings.chunks(1).map(|one| stage.build(worker, &job.kernels(), one));
            *programs = each.collect::<Result<Vec<_>, _>>()?.concat();
        }
        Ok(programs.clone())
    }

    /// Runs one round of the check's inputs. A device that cannot take it gets one of its own.
    fn inputs<S: Stage>(
        &self,
        stage: &S,
        worker: &mut Worker,
        (subject, index): (&dyn Subject, u64),
        tallies: &mut [Tally],
        programs: &[Option<&Built<S::Program>>],
    ) -> Result<Vec<Leader>, Error> {
        let (purpose, mut others) = (Purpose::Inputs(index), programs.to_vec());
        for device in stage.running() {
            let is_on = |tally: &Tally| self.settings[tally.setting].device == *device;
            let Some(round) = subject.round_on(device, index) else { continue };
            let mut own = Vec::new();
            for (tally, program) in tallies.iter_mut().zip(&mut others) {
                own.push(program.take_if(|_| is_on(tally)));
                tally.score.stands_apart |= is_on(tally);
            }
            self.round(stage, worker, purpose, &*round, tallies, &own)?;
        }
        if others.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        self.round(stage, worker, purpose, &*subject.round(index), tallies, &others)
    }

    /// A tally with no program takes no part.
    fn round<S: Stage>(
        &self,
        stage: &S,
        worker: &mut Worker,
        purpose: Purpose,
        round: &dyn Round,
        tallies: &mut [Tally],
        programs: &[Option<&Built<S::Program>>],
    ) -> Result<Vec<Leader>, Error> {
        // Nearly always all the results are the same, and are kept and judged once.
        let mut variants = Vec::<tally::Variant>::new();
        for (member, (tally, &built)) in tallies
            .iter_mut()
            .zip(programs)
            .enumerate()
            .filter(|(_, (tally, _))| !tally.score.stopped)
        {
            let Some(built) = built else { continue };
            let (mut range, arguments) = round.launch(tally.overload);
            let platform = self.settings[tally.setting].device.installed_platform();
            if let Some(platform) = platform {
                range = subject::with_groups_of_at_most(range, platform.description.max_group_size);
            }
            if platform.is_some_and(|platform| !platform.description.has_uneven_groups) {
                range = range.with_even_rows();
            }
            let inputs = round.inputs().map_or(range.global.iter().product(), |count| count as u64);
            let launch = Launch { kernel: kernel_name(tally.overload), range, arguments };
            match built.clone().and_then(|program| stage.run(worker, &program, launch)) {
                Ok(outputs) => {
                    tally.score.inputs += inputs;
                    let results = round.results(tally.overload, &outputs);
                    let unit =
                        self.settings[tally.setting].image_unit.filter(|&unit| round.uses(unit));
                    match variants
                        .iter_mut()
                        .find(|variant| variant.unit == unit && variant.results == results)
                    {
                        Some(variant) => variant.members.push(member),
                        None => {
                            variants.push(tally::Variant { results, unit, members: vec![member] })
                        }
                    }
                }
                Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                Err(failure) => tally.stop(&failure, self),
            }
        }
        Ok(tally::record(self, purpose, round, &variants, tallies))
    }
}
