//! Judges the outputs of a batch, compares them across settings, and adds them to each overload's result.

use std::collections::HashSet;

use clforge_catalog::{ImageUnit, Overload};
use clforge_worker as worker;
use twox_hash::XxHash3_128;

use crate::families::fixed_ulps;
use crate::families::judgement::{Judgement, Miss};
use crate::families::test::Batch;
use crate::plan::group::Group;
use crate::records::Worst;
use crate::report::outcome::Failure;
use crate::report::partial::{Digest, PartialResult};
use crate::report::result::{Baseline, TestResult};
use crate::run::session::Run;
use crate::search::Leader;
use crate::values::show;
use crate::verdict::{Kind, Promise};

/// One distinct set of results for a batch. `members` has the indices of the running results whose kernels gave it.
pub(crate) struct Variant {
    pub(crate) results: Vec<u64>,
    /// The image hardware that may have computed some of the results.
    pub(crate) unit: Option<ImageUnit>,
    pub(crate) members: Vec<usize>,
}

/// Why a batch is run.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// The batch with this index among the check's inputs. Only these batches go into the digest.
    Inputs(u64),
    Search,
    /// The batch holds the worst input of an accuracy record.
    Record,
}

/// The result of one overload in one setting, while its batches are still running.
pub(crate) struct RunningResult<'a> {
    group: &'a Group,
    pub(crate) overload: &'static Overload,
    pub(crate) setting: usize,
    pub(crate) partial: PartialResult,
}

impl<'a> RunningResult<'a> {
    pub(crate) fn new(group: &'a Group, overload: &'static Overload, setting: usize) -> Self {
        Self { group, overload, setting, partial: PartialResult::default() }
    }

    pub(crate) fn stop(&mut self, cause: &worker::Failure, run: &Run) {
        self.partial.stopped = true;
        let kind = match cause {
            worker::Failure::Skipped(reason) => {
                return self.partial.skipped = Some(reason.clone());
            }
            worker::Failure::Fault(_) => Kind::Crash,
            worker::Failure::TimedOut(_) => Kind::Hang,
            _ => Kind::Build,
        };
        self.partial
            .fail(Failure { kind, ..self.failure(run, Promise::Specification, cause.to_string()) });
    }

    /// Whether the overload is exempt from the promise of the same bits. All are under flush-to-zero, as which
    /// operations flush depends on the instructions that a target and a width use.
    fn is_exempt(&self, run: &Run) -> bool {
        run.check.flush_to_zero
            || self.group.test.accuracy().is_some_and(|accuracy| !accuracy.same_bits)
    }

    fn failure(&self, run: &Run, promise: Promise, problem: String) -> Failure {
        let setting = &run.settings[self.setting];
        Failure {
            builtin: self.overload.to_string(),
            device: setting.device.name().into(),
            inlining: setting.inlining,
            promise,
            kind: if promise == Promise::SameBits { Kind::Bits } else { Kind::Error },
            problem,
            error: None,
            count: 0,
            known: None,
            grown: None,
            input: None,
            got: None,
            expected: None,
            seed: run.check.seed,
            replay: run.command(&[(self.overload, setting)]),
        }
    }

    /// A failure at one of a batch's results.
    fn mismatch(
        &self,
        run: &Run,
        promise: Promise,
        problem: String,
        batch: &dyn Batch,
        index: usize,
        [got, expected]: [u64; 2],
    ) -> Failure {
        let [got, expected] = [got, expected].map(|bits| Some(show(batch.scalar(index), bits)));
        Failure {
            input: Some(batch.describe(self.overload, index)),
            got,
            expected,
            ..self.failure(run, promise, problem)
        }
    }

    fn note(
        &mut self,
        run: &Run,
        purpose: Purpose,
        batch: &dyn Batch,
        results: &[u64],
        judgement: &Judgement,
    ) {
        let PartialResult { worst_ulp, worst_share, .. } = &mut self.partial;
        for (worst, found) in [(worst_ulp, judgement.worst), (worst_share, judgement.worst_share)] {
            let found =
                found.filter(|(error, _)| worst.as_ref().is_none_or(|worst| *error > worst.error));
            Worst::raise(
                worst,
                found.map(|(error, at)| {
                    Worst::new(error, batch.arguments(self.overload, at), &batch.call(at))
                }),
            );
        }
        let counts = |miss: &&Miss| run.own || miss.promise == Promise::Specification;
        for &Miss { promise, kind, index, expected, error, count, ref problem } in
            judgement.misses.iter().filter(counts)
        {
            let failure = self.mismatch(
                run,
                promise,
                problem.clone(),
                batch,
                index,
                [results[index], expected],
            );
            // A count is comparable between runs only for the check's own inputs.
            let count = if matches!(purpose, Purpose::Inputs(_)) { count } else { 0 };
            self.partial.fail(Failure { kind, error, count, ..failure });
        }
    }

    /// The finished result, with all that its verdicts depend on.
    pub(crate) fn finish(self, run: &Run) -> TestResult {
        let (setting, test) = (&run.settings[self.setting], &self.group.test);
        let (name, accuracy) = (test.name(), test.accuracy());
        let record = run.check.against.as_ref().and_then(|against| against.records.get(&name));
        let digests = [
            record.and_then(|record| record.digest_for(run.check.method(test.is_exhaustive()))),
            run.replay.and_then(|replay| replay.digests.get(&name)),
        ];
        // An estimate instruction has other errors on another CPU.
        let errors = record.filter(|_| !accuracy.is_some_and(|accuracy| accuracy.varies_by_cpu));
        let expected = (record.is_some() || run.replay.is_some()).then(|| Baseline {
            errors: errors.map(|record| {
                [&record.worst_ulp, &record.worst_share]
                    .map(|worst| worst.as_ref().map_or(0.0, |worst| worst.error))
            }),
            digests: digests.into_iter().flatten().cloned().collect(),
            failure: self.failure(run, Promise::Accuracy, String::new()),
        });
        TestResult {
            builtin: self.overload.to_string(),
            test: name,
            family: self.overload.family,
            device: setting.device.name().into(),
            inlining: setting.inlining,
            evidence: setting.device.evidence,
            exhaustive: test.is_exhaustive(),
            is_whole: self.group.is_whole(),
            is_own: run.own,
            is_exempt: self.is_exempt(run),
            has_oracle: !run.is_digest_only(),
            // Overloads that share a scalar argument among their lanes add nothing to the error plot.
            is_plotted: accuracy.is_some() && self.overload.is_uniform(),
            bound: accuracy.and_then(|accuracy| fixed_ulps(accuracy.specified)),
            expected,
            partial: self.partial,
        }
    }
}

/// Judges each variant, and compares the others' bits with a reference variant: preferably a correct one, then one from
/// no image unit, then the most common. Returns the calls with the largest errors, for a search.
pub(crate) fn record(
    run: &Run,
    purpose: Purpose,
    batch: &dyn Batch,
    variants: &[Variant],
    running: &mut [RunningResult],
) -> Vec<Leader> {
    let judge = |variant: &Variant| {
        if run.is_digest_only() {
            Judgement::default()
        } else if let Some(unit) = variant.unit {
            batch.judge_with(unit, &variant.results)
        } else {
            batch.judge(&variant.results)
        }
    };
    let judgements: Vec<_> = variants.iter().map(judge).collect();
    for (variant @ Variant { results, .. }, judgement) in variants.iter().zip(&judgements) {
        let mut gain = PartialResult::default();
        match purpose {
            Purpose::Inputs(index) => {
                gain.results = results.len() as u64;
                gain.digest =
                    Digest(XxHash3_128::oneshot_with_seed(index, bytemuck::cast_slice(results)));
            }
            Purpose::Search => gain.searched = results.len() as u64,
            Purpose::Record => {}
        }
        let mut plotted = HashSet::new();
        for &member in &variant.members {
            if plotted.insert(run.settings[running[member].setting].device.name()) {
                running[member].partial.peaks.absorb(&judgement.peaks);
            }
            let PartialResult { results: count, searched, digest, .. } = gain;
            running[member].partial.absorb(PartialResult {
                results: count,
                searched,
                digest,
                is_incomparable: variant.unit.is_some(),
                ..PartialResult::default()
            });
            running[member].note(run, purpose, batch, results, judgement);
        }
    }

    let ranked = variants.iter().zip(&judgements).rev();
    let ranked = ranked.max_by_key(|(variant, judgement)| {
        (judgement.misses.is_empty(), variant.unit.is_none(), variant.members.len())
    });
    if let Some((norm, _)) = ranked.filter(|_| run.own && !running[0].is_exempt(run)) {
        compare(run, batch, norm, variants, running);
    }
    judgements.into_iter().flat_map(|judgement| judgement.leaders).collect()
}

fn compare(
    run: &Run,
    batch: &dyn Batch,
    norm: &Variant,
    variants: &[Variant],
    running: &mut [RunningResult],
) {
    let (model, model_setting) =
        (running[norm.members[0]].overload, &run.settings[running[norm.members[0]].setting]);
    for variant in variants {
        let differs = !std::ptr::eq(variant, norm);
        let counts = |at: usize| {
            [variant.unit, norm.unit]
                .into_iter()
                .flatten()
                .all(|unit| !batch.may_come_from(unit, at))
        };
        let is_compared = variant.unit != Some(ImageUnit::Driver);
        let pairs = variant.results.iter().zip(&norm.results).enumerate();
        let difference =
            pairs.take_while(|_| differs).position(|(at, (a, b))| a != b && counts(at));
        for &member in &variant.members {
            let result = &mut running[member];
            result.partial.compared |=
                is_compared && (variants.len() > 1 || norm.members.len() > 1);
            if let Some(at) = difference {
                let (device, inlining) =
                    (model_setting.device.name(), model_setting.inlining.name());
                let problem = format!(
                    "its bits differ from those of {model} on {device} with inlining {inlining}"
                );
                let failure = result.mismatch(
                    run,
                    Promise::SameBits,
                    problem,
                    batch,
                    at,
                    [variant.results[at], norm.results[at]],
                );
                let replay = run.command(&[
                    (result.overload, &run.settings[result.setting]),
                    (model, model_setting),
                ]);
                result.partial.fail(Failure { replay, ..failure });
            }
        }
    }
}
