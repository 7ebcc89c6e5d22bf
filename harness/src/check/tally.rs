//! Keeps score for each overload in each setting, over the rounds of a check.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use clforge_catalog::{Evidence, Overload};

use super::job::Run;
use super::subject::Round;
use super::{Failure, Outcome, Promise, Verdict};
use crate::values::show;
use crate::worker;

/// One round's results, and the tallies whose kernels gave them.
pub(super) struct Variant {
    pub(super) results: Vec<u64>,
    pub(super) members: Vec<usize>,
}

pub(super) struct Tally {
    pub(super) overload: &'static Overload,
    setting: usize,
    results: u64,
    /// The largest error in ULPs, and its input.
    worst: Option<(f64, String)>,
    /// The exclusive or of the rounds' hashes, which does not depend on how jobs divide them.
    digest: u128,
    compared: bool,
    /// The first failure of each promise.
    failures: Vec<Failure>,
    skipped: Option<String>,
    stopped: bool,
}

impl Tally {
    pub(super) fn new(overload: &'static Overload, setting: usize) -> Self {
        Self {
            overload,
            setting,
            results: 0,
            worst: None,
            digest: 0,
            compared: false,
            failures: Vec::new(),
            skipped: None,
            stopped: false,
        }
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.stopped
    }

    /// The kernel gave no results, and gets no more rounds.
    pub(super) fn stop(&mut self, cause: &worker::Failure, run: &Run) {
        self.stopped = true;
        match cause {
            worker::Failure::NeedsHardware(reason) => self.skipped = Some(reason.clone()),
            _ => self.fail(self.failure(run, Promise::Specification, cause.to_string())),
        }
    }

    fn failure(&self, run: &Run, promise: Promise, problem: String) -> Failure {
        let setting = run.settings[self.setting];
        Failure {
            builtin: self.overload.to_string(),
            device: setting.device.target.name.into(),
            inlining: setting.inlining,
            promise,
            problem,
            input: None,
            got: None,
            expected: None,
            seed: run.check.seed,
            replay: run.check.replay(&[(self.overload, setting)]),
        }
    }

    /// A failure at one of a round's results.
    fn mismatch(
        &self,
        run: &Run,
        promise: Promise,
        problem: String,
        round: &dyn Round,
        index: usize,
        [got, expected]: [u64; 2],
    ) -> Failure {
        let [got, expected] = [got, expected].map(|bits| Some(show(round.scalar(), bits)));
        Failure {
            input: Some(round.describe(self.overload, index)),
            got,
            expected,
            ..self.failure(run, promise, problem)
        }
    }

    fn fail(&mut self, failure: Failure) {
        if !self.has_failed(failure.promise) {
            self.failures.push(failure);
        }
    }

    fn has_failed(&self, promise: Promise) -> bool {
        self.failures.iter().any(|failure| failure.promise == promise)
    }

    fn note_error(&mut self, error: f64, input: impl FnOnce() -> String) {
        if self.worst.as_ref().is_none_or(|&(worst, _)| error > worst) {
            self.worst = Some((error, input()));
        }
    }

    fn absorb(&mut self, later: Self) {
        self.results += later.results;
        self.digest ^= later.digest;
        self.compared |= later.compared;
        self.stopped |= later.stopped;
        later.worst.into_iter().for_each(|(error, input)| self.note_error(error, || input));
        later.failures.into_iter().for_each(|failure| self.fail(failure));
    }

    fn outcome(&self, run: &Run) -> Outcome {
        let setting = run.settings[self.setting];
        let verdict =
            |promise, judged: bool| match (self.has_failed(promise), judged && !self.stopped) {
                (true, _) => Verdict::Fail,
                (false, true) => Verdict::Pass,
                (false, false) => Verdict::NotJudged,
            };
        let specification = verdict(Promise::Specification, true);
        Outcome {
            builtin: self.overload.to_string(),
            family: self.overload.family,
            device: setting.device.target.name.into(),
            inlining: setting.inlining,
            evidence: if self.skipped.is_some() {
                Evidence::Skipped
            } else {
                setting.device.evidence
            },
            skipped: self.skipped.clone(),
            results: self.results,
            // JSON has no infinity.
            worst_ulp: self.worst.as_ref().map(|&(error, _)| error.min(f64::MAX)),
            worst_input: self.worst.as_ref().map(|(_, input)| input.clone()),
            digest: format!("{:032x}", self.digest),
            specification,
            // The promised accuracy includes the specified one.
            accuracy: if run.own && specification == Verdict::Fail {
                Verdict::Fail
            } else {
                verdict(Promise::Accuracy, run.own)
            },
            same_bits: verdict(Promise::SameBits, self.compared),
        }
    }
}

/// Judges each variant, and holds the others to the most common of the best.
pub(super) fn record(
    run: &Run,
    index: u64,
    round: &dyn Round,
    variants: &[Variant],
    tallies: &mut [Tally],
) {
    let judgements: Vec<_> = variants.iter().map(|variant| round.judge(&variant.results)).collect();
    for (variant, judgement) in variants.iter().zip(&judgements) {
        let hash = blake3::Hasher::new()
            .update(&index.to_le_bytes())
            .update(bytemuck::cast_slice(&variant.results))
            .finalize();
        let digest = u128::from_le_bytes(std::array::from_fn(|byte| hash.as_bytes()[byte]));
        for &member in &variant.members {
            let tally = &mut tallies[member];
            tally.results += variant.results.len() as u64;
            tally.digest ^= digest;
            if let Some((error, at)) = judgement.worst {
                let overload = tally.overload;
                tally.note_error(error, || round.arguments(overload, at));
            }
            if let Some(miss) = judgement
                .miss
                .as_ref()
                .filter(|miss| run.own || miss.promise == Promise::Specification)
            {
                let bits = [variant.results[miss.index], miss.expected];
                tally.fail(tally.mismatch(
                    run,
                    miss.promise,
                    miss.problem.clone(),
                    round,
                    miss.index,
                    bits,
                ));
            }
        }
    }

    let ranked = variants
        .iter()
        .zip(&judgements)
        .rev()
        .max_by_key(|(variant, judgement)| (judgement.miss.is_none(), variant.members.len()));
    let Some((norm, _)) = ranked.filter(|_| run.own) else { return };
    let (model, model_setting) =
        (tallies[norm.members[0]].overload, run.settings[tallies[norm.members[0]].setting]);
    for variant in variants {
        let difference = variant.results.iter().zip(&norm.results).position(|(a, b)| a != b);
        for &member in &variant.members {
            let tally = &mut tallies[member];
            tally.compared |= variants.len() > 1 || norm.members.len() > 1;
            if let Some(at) = difference {
                let (device, inlining) =
                    (model_setting.device.target, model_setting.inlining.name());
                let problem = format!(
                    "its bits differ from those of {model} on {device} with inlining {inlining}"
                );
                let failure = tally.mismatch(
                    run,
                    Promise::SameBits,
                    problem,
                    round,
                    at,
                    [variant.results[at], norm.results[at]],
                );
                let replay = run.check.replay(&[
                    (tally.overload, run.settings[tally.setting]),
                    (model, model_setting),
                ]);
                tally.fail(Failure { replay, ..failure });
            }
        }
    }
}

/// Joins the tallies that different jobs kept for one overload and setting.
pub(super) fn merge(
    tallies: impl Iterator<Item = Tally>,
    run: &Run,
) -> (Vec<Outcome>, Vec<Failure>) {
    let (mut merged, mut places) = (Vec::<Tally>::new(), HashMap::<_, usize>::new());
    for tally in tallies {
        match places.entry((tally.overload, tally.setting)) {
            Entry::Occupied(place) => merged[*place.get()].absorb(tally),
            Entry::Vacant(place) => {
                place.insert(merged.len());
                merged.push(tally);
            }
        }
    }
    (
        merged.iter().map(|tally| tally.outcome(run)).collect(),
        merged.into_iter().flat_map(|tally| tally.failures).collect(),
    )
}
