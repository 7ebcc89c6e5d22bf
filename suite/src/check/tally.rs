//! Keeps score for each overload in each setting, over the rounds of a check.

use std::collections::HashSet;

use clforge_catalog::Overload;
use twox_hash::XxHash3_128;

use super::job::Run;
use super::score::{Digest, Score};
use super::search::Leader;
use super::select::Group;
use super::sheet::{Expected, Sheet};
use super::subject::{ImageUnit, Judgement, Miss, Round, fixed_ulps};
use super::{Failure, Kind, Promise};
use crate::records::{Method, Worst};
use crate::values::show;
use crate::worker;

/// One round's results, and the tallies whose kernels gave them.
pub(super) struct Variant {
    pub(super) results: Vec<u64>,
    /// The hardware that some may come from.
    pub(super) unit: Option<ImageUnit>,
    pub(super) members: Vec<usize>,
}

/// Why a round is run.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// It is the round with this index among the check's inputs. Only these go into the digest.
    Inputs(u64),
    Search,
    /// It has a record's worst input.
    Record,
}

pub(super) struct Tally<'a> {
    group: &'a Group,
    pub(super) overload: &'static Overload,
    pub(super) setting: usize,
    pub(super) score: Score,
}

impl<'a> Tally<'a> {
    pub(super) fn new(group: &'a Group, overload: &'static Overload, setting: usize) -> Self {
        Self { group, overload, setting, score: Score::default() }
    }

    pub(super) fn stop(&mut self, cause: &worker::Failure, run: &Run) {
        self.score.stopped = true;
        let kind = match cause {
            worker::Failure::NeedsHardware(reason) => {
                return self.score.skipped = Some(reason.clone());
            }
            worker::Failure::Fault(_) => Kind::Crash,
            worker::Failure::TimedOut(_) => Kind::Hang,
            _ => Kind::Build,
        };
        self.score
            .fail(Failure { kind, ..self.failure(run, Promise::Specification, cause.to_string()) });
    }

    /// Which operations flush depends on the instructions that a target and a width use.
    fn is_exempt(&self, run: &Run) -> bool {
        run.check.flush_to_zero
            || self.group.subject.accuracy().is_some_and(|accuracy| !accuracy.same_bits)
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
        let [got, expected] = [got, expected].map(|bits| Some(show(round.scalar(index), bits)));
        Failure {
            input: Some(round.describe(self.overload, index)),
            got,
            expected,
            ..self.failure(run, promise, problem)
        }
    }

    fn note(
        &mut self,
        run: &Run,
        purpose: Purpose,
        round: &dyn Round,
        results: &[u64],
        judgement: &Judgement,
    ) {
        let Score { worst_ulp, worst_share, .. } = &mut self.score;
        for (worst, found) in [(worst_ulp, judgement.worst), (worst_share, judgement.worst_share)] {
            let found =
                found.filter(|(error, _)| worst.as_ref().is_none_or(|worst| *error > worst.error));
            Worst::raise(
                worst,
                found.map(|(error, at)| {
                    Worst::new(error, round.arguments(self.overload, at), &round.call(at))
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
                round,
                index,
                [results[index], expected],
            );
            // A count is comparable between runs only for the check's own inputs.
            let count = if matches!(purpose, Purpose::Inputs(_)) { count } else { 0 };
            self.score.fail(Failure { kind, error, count, ..failure });
        }
    }

    /// Its score, with all that its verdicts depend on.
    pub(super) fn into_sheet(self, run: &Run) -> Sheet {
        let (setting, subject) = (&run.settings[self.setting], &self.group.subject);
        let (name, accuracy) = (subject.name(), subject.accuracy());
        let record = run.check.against.as_ref().and_then(|against| against.records.get(&name));
        let digests = [
            record.and_then(|record| {
                record.digest_for(Method::of(run.check, subject.is_exhaustive()))
            }),
            run.replay.and_then(|replay| replay.digests.get(&name)),
        ];
        // An estimate instruction has other errors on another processor.
        let errors =
            record.filter(|_| !accuracy.is_some_and(|accuracy| accuracy.varies_by_processor));
        let expected = (record.is_some() || run.replay.is_some()).then(|| Expected {
            errors: errors.map(|record| {
                [&record.worst_ulp, &record.worst_share]
                    .map(|worst| worst.as_ref().map_or(0.0, |worst| worst.error))
            }),
            digests: digests.into_iter().flatten().cloned().collect(),
            failure: self.failure(run, Promise::Accuracy, String::new()),
        });
        Sheet {
            builtin: self.overload.to_string(),
            subject: name,
            family: self.overload.family,
            device: setting.device.name().into(),
            inlining: setting.inlining,
            evidence: setting.device.evidence,
            exhaustive: subject.is_exhaustive(),
            is_whole: self.group.is_whole(),
            is_own: run.own,
            is_exempt: self.is_exempt(run),
            has_oracle: !run.is_digest_only(),
            // Overloads that share an argument among their lanes add nothing to the picture.
            is_plotted: accuracy.is_some() && self.overload.is_uniform(),
            bound: accuracy.and_then(|accuracy| fixed_ulps(accuracy.specified)),
            expected,
            score: self.score,
        }
    }
}

/// Judges each variant, and holds the others to the most common of the best. Gives a search its leaders.
pub(super) fn record(
    run: &Run,
    purpose: Purpose,
    round: &dyn Round,
    variants: &[Variant],
    tallies: &mut [Tally],
) -> Vec<Leader> {
    let judge = |variant: &Variant| {
        if run.is_digest_only() {
            Judgement::default()
        } else if let Some(unit) = variant.unit {
            round.judge_with(unit, &variant.results)
        } else {
            round.judge(&variant.results)
        }
    };
    let judgements: Vec<_> = variants.iter().map(judge).collect();
    for (variant @ Variant { results, .. }, judgement) in variants.iter().zip(&judgements) {
        let mut gain = Score::default();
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
            if plotted.insert(run.settings[tallies[member].setting].device.name()) {
                tallies[member].score.peaks.absorb(&judgement.peaks);
            }
            let Score { results: count, searched, digest, .. } = gain;
            tallies[member].score.absorb(Score {
                results: count,
                searched,
                digest,
                stands_apart: variant.unit.is_some(),
                ..Score::default()
            });
            tallies[member].note(run, purpose, round, results, judgement);
        }
    }

    let ranked = variants.iter().zip(&judgements).rev();
    let ranked = ranked.max_by_key(|(variant, judgement)| {
        (judgement.misses.is_empty(), variant.unit.is_none(), variant.members.len())
    });
    if let Some((norm, _)) = ranked.filter(|_| run.own && !tallies[0].is_exempt(run)) {
        compare(run, round, norm, variants, tallies);
    }
    judgements.into_iter().flat_map(|judgement| judgement.leaders).collect()
}

fn compare(
    run: &Run,
    round: &dyn Round,
    norm: &Variant,
    variants: &[Variant],
    tallies: &mut [Tally],
) {
    let (model, model_setting) =
        (tallies[norm.members[0]].overload, &run.settings[tallies[norm.members[0]].setting]);
    for variant in variants {
        let differs = !std::ptr::eq(variant, norm);
        let counts = |at: usize| {
            [variant.unit, norm.unit]
                .into_iter()
                .flatten()
                .all(|unit| !round.may_come_from(unit, at))
        };
        let is_compared = variant.unit != Some(ImageUnit::Whole);
        let pairs = variant.results.iter().zip(&norm.results).enumerate();
        let difference =
            pairs.take_while(|_| differs).position(|(at, (a, b))| a != b && counts(at));
        for &member in &variant.members {
            let tally = &mut tallies[member];
            tally.score.compared |= is_compared && (variants.len() > 1 || norm.members.len() > 1);
            if let Some(at) = difference {
                let (device, inlining) =
                    (model_setting.device.name(), model_setting.inlining.name());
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
                let replay = run.command(&[
                    (tally.overload, &run.settings[tally.setting]),
                    (model, model_setting),
                ]);
                tally.score.fail(Failure { replay, ..failure });
            }
        }
    }
}
