//! Splits a check into jobs, and runs one: many overloads in one program for each setting.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use clforge_catalog::{Family, Mangling, Overload, Type};
use clforge_compiler::{Source, SpirModule};
use clforge_runtime::Launch;

use super::select::Group;
use super::subject::Round;
use super::tally::{self, Tally};
use super::{Check, Setting};
use crate::Error;
use crate::worker::{Failure, Program, Worker};

/// Enough to spread the cost of starting clang and qemu, and few enough to spread over the cores.
const OVERLOADS_IN_A_PROGRAM: usize = 96;
/// A group with more rounds than this becomes several jobs.
const ROUNDS_IN_A_JOB: u64 = 128;

pub(super) struct Job<'a>(Vec<(&'a Group, Range<u64>)>);

impl Job<'_> {
    /// The work, in the unit of the progress reports.
    pub(super) fn size(&self) -> u64 {
        self.0
            .iter()
            .map(|(group, rounds)| group.overloads.len() as u64 * (rounds.end - rounds.start))
            .sum()
    }

    fn overloads(&self) -> usize {
        self.0.iter().map(|(group, _)| group.overloads.len()).sum()
    }
}

pub(super) fn plan(groups: &[Group]) -> Vec<Job<'_>> {
    let (mut jobs, mut open) = (Vec::new(), Job(Vec::new()));
    for group in groups {
        let rounds = group.subject.rounds();
        // A math builtin has its own program, so that it is vectorised just as in a user's kernel.
        if rounds > ROUNDS_IN_A_JOB || group.overloads[0].family == Family::Math {
            let starts = (0..rounds).step_by(ROUNDS_IN_A_JOB as usize);
            jobs.extend(
                starts.map(|start| Job(vec![(group, start..rounds.min(start + ROUNDS_IN_A_JOB))])),
            );
            continue;
        }
        open.0.push((group, 0..rounds));
        if open.overloads() >= OVERLOADS_IN_A_PROGRAM {
            jobs.push(std::mem::replace(&mut open, Job(Vec::new())));
        }
    }
    jobs.extend((!open.0.is_empty()).then_some(open));
    jobs
}

fn kernel_name(overload: &Overload) -> String {
    format!("check{}", overload.symbol(Mangling::Spir))
}

/// Each kernel calls its overload by symbol, so that no other overload can stand in for it.
fn to_spir(probes: &[(&Group, &Overload)]) -> Result<SpirModule, Error> {
    let mut text = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    for (index, (group, overload)) in probes.iter().enumerate() {
        let (builtin, symbol) = (format!("builtin{index}"), overload.symbol(Mangling::Spir));
        let parameters: Vec<_> = overload.parameters.iter().map(Type::to_string).collect();
        let _ = writeln!(
            text,
            "{} {builtin}({}) __asm__(\"{symbol}\");",
            overload.result,
            parameters.join(", ")
        );
        let _ = writeln!(
            text,
            "kernel void {}{}",
            kernel_name(overload),
            group.subject.kernel(overload, &builtin)
        );
    }
    Ok(Source::new("the check's kernels", text).to_spir(&["-cl-std=CL3.0".into()])?.module)
}

/// What all the jobs of a check share.
pub(super) struct Run<'a> {
    pub(super) check: &'a Check,
    pub(super) settings: Vec<Setting>,
    /// Whether the library is held to clforge's promises as well as to the specification.
    pub(super) own: bool,
}

type Built = Result<Rc<Program>, Failure>;

impl Run<'_> {
    pub(super) fn job(
        &self,
        worker: &mut Worker,
        job: &Job,
        progress: &dyn Fn(u64),
    ) -> Result<Vec<Tally>, Error> {
        let probes = job
            .0
            .iter()
            .flat_map(|&(group, _)| group.overloads.iter().map(move |&overload| (group, overload)));
        let probes: Vec<_> = probes.collect();
        let spir = to_spir(&probes)?;
        let by_setting =
            self.settings.iter().map(|&setting| self.build(worker, &probes, &spir, setting));
        let by_setting = by_setting.collect::<Result<Vec<_>, _>>()?;

        let (mut all, mut probe) = (Vec::new(), 0);
        for (group, rounds) in &job.0 {
            let (mut tallies, mut programs) = (Vec::new(), Vec::new());
            for &overload in &group.overloads {
                for (setting, built) in by_setting.iter().enumerate() {
                    tallies.push(Tally::new(overload, setting));
                    programs.push(&built[probe]);
                }
                probe += 1;
            }
            for index in rounds.clone() {
                self.round(worker, index, &*group.subject.round(index), &mut tallies, &programs)?;
                progress(group.overloads.len() as u64);
            }
            all.extend(tallies);
        }
        Ok(all)
    }

    /// The program of each probe. If they do not build together, each is built alone to find the culprits.
    fn build(
        &self,
        worker: &mut Worker,
        probes: &[(&Group, &Overload)],
        spir: &SpirModule,
        setting: Setting,
    ) -> Result<Vec<Built>, Error> {
        match worker.build(spir, &self.check.library, setting.device, setting.inlining) {
            Err(failure @ Failure::Setup(_)) => Err(failure.into()),
            Err(_) if probes.len() > 1 => {
                let alone = probes
                    .chunks(1)
                    .map(|probe| self.build(worker, probe, &to_spir(probe)?, setting));
                Ok(alone.collect::<Result<Vec<_>, _>>()?.concat())
            }
            built => Ok(vec![built.map(Rc::new); probes.len()]),
        }
    }

    fn round(
        &self,
        worker: &mut Worker,
        index: u64,
        round: &dyn Round,
        tallies: &mut [Tally],
        programs: &[&Built],
    ) -> Result<(), Error> {
        // Nearly always all the results are the same, and are kept and judged once.
        let mut variants = Vec::<tally::Variant>::new();
        for (member, (tally, &built)) in tallies
            .iter_mut()
            .zip(programs)
            .enumerate()
            .filter(|(_, (tally, _))| !tally.has_stopped())
        {
            let (range, arguments) = round.launch(tally.overload);
            let launch = Launch { kernel: kernel_name(tally.overload), range, arguments };
            match built.clone().and_then(|program| worker.run(&program, launch)) {
                Ok(outputs) => {
                    let results = round.results(tally.overload, &outputs);
                    match variants.iter_mut().find(|variant| variant.results == results) {
                        Some(variant) => variant.members.push(member),
                        None => variants.push(tally::Variant { results, members: vec![member] }),
                    }
                }
                Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                Err(failure) => tally.stop(&failure, self),
            }
        }
        tally::record(self, index, round, &variants, tallies);
        Ok(())
    }
}
