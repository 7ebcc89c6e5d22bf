//! Keeps score for each overload in each setting, over the rounds of a check.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use clforge_catalog::{Evidence, Overload};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::job::Run;
use super::profile::Peaks;
use super::search::Leader;
use super::select::Group;
use super::subject::{ImageUnit, Judgement, Miss, Round, fixed_ulps};
use super::{Failure, Kind, Outcome, Profile, Promise, Verdict};
use crate::records::{Method, Record, Worst};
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

/// What some rounds have shown.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Score {
    results: u64,
    searched: u64,
    worst_ulp: Option<Worst>,
    worst_share: Option<Worst>,
    /// The exclusive or of the rounds' hashes, which does not depend on how jobs divide them.
    digest: u128,
    compared: bool,
    /// Whether the digest may hold the bits of a GPU's own filter, or is of a platform's own inputs.
    pub(super) stands_apart: bool,
    /// Only one of a group's tallies on a device has these.
    peaks: Peaks,
    /// For each promise and kind, the failure with the largest error, or else the first.
    failures: Vec<Failure>,
    skipped: Option<String>,
    /// Whether the kernel gave no results, and so gets no more rounds.
    pub(super) stopped: bool,
}

impl Score {
    fn fail(&mut self, failure: Failure) {
        let key = |failure: &Failure| (failure.promise, failure.kind);
        match self.failures.iter_mut().find(|earlier| key(earlier) == key(&failure)) {
            Some(earlier) if failure.error > earlier.error => *earlier = failure,
            Some(_) => {}
            None => self.failures.push(failure),
        }
    }

    fn has_failed(&self, promise: Promise) -> bool {
        self.failures.iter().any(|failure| failure.promise == promise)
    }

    fn absorb(&mut self, later: Self) {
        self.results += later.results;
        self.searched += later.searched;
        self.digest ^= later.digest;
        self.compared |= later.compared;
        self.stands_apart |= later.stands_apart;
        self.stopped |= later.stopped;
        self.peaks.absorb(&later.peaks);
        Worst::raise(&mut self.worst_ulp, later.worst_ulp);
        Worst::raise(&mut self.worst_share, later.worst_share);
        later.failures.into_iter().for_each(|failure| self.fail(failure));
    }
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

    fn is_exempt(&self) -> bool {
        self.group.subject.accuracy().is_some_and(|accuracy| !accuracy.same_bits)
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
            known: None,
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

    fn note(&mut self, run: &Run, round: &dyn Round, results: &[u64], judgement: &Judgement) {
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
        for &Miss { promise, kind, index, expected, error, ref problem } in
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
            self.score.fail(Failure { kind, error, ..failure });
        }
    }

    fn digest(&self) -> String {
        format!("{:032x}", self.score.digest)
    }

    fn hold_to(&mut self, record: &Record, run: &Run) {
        let subject = &self.group.subject;
        let errors = [
            (self.score.worst_ulp.clone(), &record.worst_ulp, "ULP"),
            (self.score.worst_share.clone(), &record.worst_share, "of the absolute bound"),
        ];
        for (found, recorded, unit) in errors {
            let recorded = recorded.as_ref().map_or(0.0, |worst| worst.error);
            // An estimate instruction has other errors on another processor.
            let counts = !subject.accuracy().is_some_and(|accuracy| accuracy.varies_by_processor);
            if let Some(Worst { error, input, .. }) =
                found.filter(|found| counts && found.error > recorded)
            {
                let problem =
                    format!("the error is {error:.6} {unit}, and the record has {recorded:.6}");
                self.score.fail(Failure {
                    input: Some(input),
                    ..self.failure(run, Promise::Accuracy, problem)
                });
            }
        }
        if let Some(digest) = record.digest_for(Method::of(run.check, subject.is_exhaustive())) {
            self.hold_to_digest(digest, run);
        }
    }

    fn hold_to_digest(&mut self, digest: &str, run: &Run) {
        self.score.compared |= !self.score.stands_apart;
        if !self.score.stands_apart && digest != self.digest() {
            let failure = self.failure(
                run,
                Promise::SameBits,
                "the digest of its results is not the recorded one".into(),
            );
            self.score.fail(Failure {
                got: Some(self.digest()),
                expected: Some(digest.into()),
                ..failure
            });
        }
    }

    fn outcome(&self, run: &Run) -> Outcome {
        let (setting, score) = (&run.settings[self.setting], &self.score);
        let verdict =
            |promise, judged: bool| match (score.has_failed(promise), judged && !score.stopped) {
                (true, _) => Verdict::Fail,
                (false, true) => Verdict::Pass,
                (false, false) => Verdict::NotJudged,
            };
        let has_oracle = !run.is_digest_only();
        let specification = verdict(Promise::Specification, has_oracle);
        Outcome {
            builtin: self.overload.to_string(),
            subject: self.group.subject.name(),
            family: self.overload.family,
            device: setting.device.name().into(),
            inlining: setting.inlining,
            evidence: if score.skipped.is_some() {
                Evidence::Skipped
            } else {
                setting.device.evidence
            },
            skipped: score.skipped.clone(),
            exhaustive: self.group.subject.is_exhaustive(),
            results: score.results,
            searched: score.searched,
            worst_ulp: score.worst_ulp.clone(),
            worst_share: score.worst_share.clone(),
            digest: self.digest(),
            specification,
            // The promised accuracy includes the specified one.
            accuracy: if run.own && specification == Verdict::Fail {
                Verdict::Fail
            } else {
                verdict(Promise::Accuracy, run.own && has_oracle)
            },
            same_bits: if self.is_exempt() {
                Verdict::Exempt
            } else {
                verdict(Promise::SameBits, score.compared)
            },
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
                gain.digest = XxHash3_128::oneshot_with_seed(index, bytemuck::cast_slice(results));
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
            tallies[member].note(run, round, results, judgement);
        }
    }

    let ranked = variants.iter().zip(&judgements).rev();
    let ranked = ranked.max_by_key(|(variant, judgement)| {
        (judgement.misses.is_empty(), variant.unit.is_none(), variant.members.len())
    });
    if let Some((norm, _)) = ranked.filter(|_| run.own && !tallies[0].is_exempt()) {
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

/// Joins the tallies that different jobs kept for one overload and setting, and holds them to their records.
pub(super) fn merge<'a>(
    tallies: impl Iterator<Item = Tally<'a>>,
    run: &Run,
) -> (Vec<Outcome>, Vec<Failure>, Vec<Profile>) {
    let (mut merged, mut places) = (Vec::<Tally>::new(), HashMap::<_, usize>::new());
    for tally in tallies {
        match places.entry((tally.overload, tally.setting)) {
            Entry::Occupied(place) => merged[*place.get()].score.absorb(tally.score),
            Entry::Vacant(place) => {
                place.insert(merged.len());
                merged.push(tally);
            }
        }
    }
    for tally in merged.iter_mut().filter(|tally| !tally.score.stopped) {
        if let Some(record) = run
            .check
            .against
            .as_ref()
            .and_then(|against| against.records.get(&tally.group.subject.name()))
        {
            tally.hold_to(record, run);
        }
        if let Some(digest) =
            run.replay.and_then(|replay| replay.digests.get(&tally.group.subject.name()))
        {
            tally.hold_to_digest(digest, run);
        }
    }
    let (outcomes, profiles) =
        (merged.iter().map(|tally| tally.outcome(run)).collect(), profiles(&merged, run));
    (outcomes, merged.into_iter().flat_map(|tally| tally.score.failures).collect(), profiles)
}

/// Overloads that share an argument among their lanes add nothing to the picture.
fn profiles(tallies: &[Tally], run: &Run) -> Vec<Profile> {
    let mut by_subject = BTreeMap::<_, (_, BTreeMap<_, Peaks>)>::new();
    for tally in tallies.iter().filter(|tally| tally.overload.is_uniform()) {
        let Some(accuracy) = tally.group.subject.accuracy() else { continue };
        let (_, by_device) =
            by_subject.entry(tally.group.subject.name()).or_insert((accuracy, BTreeMap::new()));
        by_device
            .entry(run.settings[tally.setting].device.name())
            .or_default()
            .absorb(&tally.score.peaks);
    }
    let mut all = Vec::<Profile>::new();
    for (subject, (accuracy, by_device)) in by_subject {
        let (first, bound) = (all.len(), fixed_ulps(accuracy.specified));
        for (device, points) in
            by_device.iter().map(|(&device, peaks)| (device.to_owned(), peaks.points()))
        {
            match all[first..].iter_mut().find(|profile| profile.points == points) {
                Some(profile) => profile.devices.push(device),
                None if points.is_empty() => {}
                None => all.push(Profile {
                    subject: subject.clone(),
                    devices: vec![device],
                    bound,
                    points,
                }),
            }
        }
    }
    all
}
