//! Splits a check into jobs. A job builds many overloads into one program for each device and inlining mode.

use std::ops::Range;

use clforge_catalog::{Family, Overload};

use crate::kernel::TestKernel;
use crate::plan::group::Group;

/// The number of overloads in a program: enough to amortise starting clang and qemu, and few enough to keep all cores
/// busy.
const OVERLOADS_IN_A_PROGRAM: usize = 192;
/// A group with more batches than these limits is split into several jobs. A sampled input costs far more to judge than
/// one of an exhaustive sweep.
const SAMPLED_BATCHES_IN_A_JOB: u64 = 8;
const EXHAUSTIVE_BATCHES_IN_A_JOB: u64 = 256;

/// The work that one worker takes at a time.
#[derive(Default)]
pub(crate) struct Job<'a> {
    /// Each group, with those of its batches that the job runs.
    pub(crate) parts: Vec<(&'a Group, Range<u64>)>,
    /// The index of the job's set of programs. The jobs of one group share a set.
    pub(crate) build: usize,
}

impl<'a> Job<'a> {
    /// The amount of work, as overloads times batches, which is the unit of the progress reports.
    pub(crate) fn size(&self) -> u64 {
        self.parts
            .iter()
            .map(|(group, batches)| group.overloads.len() as u64 * (batches.end - batches.start))
            .sum()
    }

    /// Whether the job runs only some of a test's batches.
    pub(crate) fn is_a_part(&self) -> bool {
        self.parts.iter().any(|(group, batches)| *batches != (0..group.test.batches()))
    }

    /// A string that identifies the job's overloads and batches.
    pub(crate) fn name(&self) -> String {
        let overloads = self.overloads().map(|(_, overload)| overload.to_string());
        overloads.chain(self.parts.iter().map(|(_, batches)| format!("{batches:?}"))).collect()
    }

    pub(crate) fn kernels(&self) -> Vec<TestKernel> {
        self.overloads().map(|(group, overload)| TestKernel::new(&*group.test, overload)).collect()
    }

    pub(crate) fn overloads(&self) -> impl Iterator<Item = (&'a Group, &'static Overload)> {
        self.parts
            .iter()
            .flat_map(|&(group, _)| group.overloads.iter().map(move |&overload| (group, overload)))
    }
}

/// The most batches of a group that one job has.
pub(crate) fn batches_in_one(group: &Group) -> u64 {
    if group.test.is_exhaustive() { EXHAUSTIVE_BATCHES_IN_A_JOB } else { SAMPLED_BATCHES_IN_A_JOB }
}

pub(crate) fn plan(groups: &[Group]) -> Vec<Job<'_>> {
    let (mut jobs, mut open) = (Vec::new(), Job::default());
    for group in groups {
        let (batches, most) = (group.batches.clone(), batches_in_one(group));
        // A math builtin has its own program, so that it is vectorised just as in a user's kernel.
        if group.test.batches() > most
            || (matches!(group.overloads[0].family, Family::Math | Family::CrMath)
                && group.overloads[0].is_uniform())
        {
            let build = jobs.len();
            jobs.extend(batches.clone().step_by(most as usize).map(|start| Job {
                parts: vec![(group, start..batches.end.min(start + most))],
                build,
            }));
            continue;
        }
        open.parts.push((group, batches));
        if open.overloads().count() >= OVERLOADS_IN_A_PROGRAM {
            jobs.push(Job { build: jobs.len(), ..std::mem::take(&mut open) });
        }
    }
    jobs.extend((!open.parts.is_empty()).then_some(Job { build: jobs.len(), ..open }));
    jobs
}
