//! From scores to verdicts. A sheet needs nothing else for that, so the shards of a check can be merged anywhere.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use clforge_catalog::{Evidence, Family, Inlining};
use clforge_runtime::Device;
use serde::{Deserialize, Serialize};

use super::profile::Peaks;
use super::score::Score;
use super::{Failure, Kind, Outcome, Profile, Promise, Verdict};
use crate::records::Worst;

/// What records or a bundle hold an overload to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Expected {
    /// The largest in ULPs, and as a share of an absolute bound.
    pub(super) errors: Option<[f64; 2]>,
    pub(super) digests: Vec<String>,
    /// All but the problem.
    pub(super) failure: Failure,
}

/// One overload on one device in one inlining mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sheet {
    pub(super) builtin: String,
    pub(super) subject: String,
    pub(super) family: Family,
    pub(super) device: String,
    pub(super) inlining: Inlining,
    pub(super) evidence: Evidence,
    pub(super) exhaustive: bool,
    /// Whether no other shard has any of its inputs.
    pub(super) is_whole: bool,
    /// Whether it is held to clforge's promises.
    pub(super) is_own: bool,
    pub(super) is_exempt: bool,
    pub(super) has_oracle: bool,
    pub(super) is_plotted: bool,
    pub(super) bound: Option<f64>,
    pub(super) expected: Option<Expected>,
    pub(super) score: Score,
}

impl Sheet {
    fn hold_to(&mut self, Expected { errors, digests, failure }: Expected) {
        let score = &mut self.score;
        let found = [
            (score.worst_ulp.clone(), "ULP"),
            (score.worst_share.clone(), "of the absolute bound"),
        ];
        for ((found, unit), recorded) in found.into_iter().zip(errors.into_iter().flatten()) {
            if let Some(Worst { error, input, .. }) = found.filter(|found| found.error > recorded) {
                let problem =
                    format!("the error is {error:.6} {unit}, and the record has {recorded:.6}");
                score.fail(Failure {
                    problem,
                    input: Some(input),
                    error: Some(error),
                    ..failure.clone()
                });
            }
        }
        if score.stands_apart || !self.is_whole {
            return;
        }
        score.compared |= !digests.is_empty();
        let own = String::from(score.digest);
        if let Some(digest) = digests.into_iter().find(|digest| *digest != own) {
            score.fail(Failure {
                promise: Promise::SameBits,
                kind: Kind::Bits,
                problem: "the digest of its results is not the recorded one".into(),
                got: Some(own),
                expected: Some(digest),
                ..failure
            });
        }
    }

    fn outcome(&self) -> Outcome {
        let score = &self.score;
        let verdict =
            |promise, judged: bool| match (score.has_failed(promise), judged && !score.stopped) {
                (true, _) => Verdict::Fail,
                (false, true) => Verdict::Pass,
                (false, false) => Verdict::NotJudged,
            };
        let specification = verdict(Promise::Specification, self.has_oracle);
        Outcome {
            builtin: self.builtin.clone(),
            subject: self.subject.clone(),
            family: self.family,
            device: self.device.clone(),
            inlining: self.inlining,
            evidence: if score.skipped.is_some() { Evidence::Skipped } else { self.evidence },
            skipped: score.skipped.clone(),
            exhaustive: self.exhaustive && self.is_whole,
            inputs: score.inputs,
            results: score.results,
            searched: score.searched,
            worst_ulp: score.worst_ulp.clone(),
            worst_share: score.worst_share.clone(),
            digest: score.digest.into(),
            specification,
            // The promised accuracy includes the specified one.
            accuracy: if self.is_own && specification == Verdict::Fail {
                Verdict::Fail
            } else {
                verdict(Promise::Accuracy, self.is_own && self.has_oracle)
            },
            same_bits: if self.is_exempt {
                Verdict::Exempt
            } else {
                verdict(Promise::SameBits, score.compared)
            },
        }
    }
}

/// Joins the sheets that different jobs kept for one overload and setting. They come in the order of their inputs.
pub(super) fn joined(sheets: impl IntoIterator<Item = Sheet>) -> Vec<Sheet> {
    let (mut joined, mut places) = (Vec::<Sheet>::new(), HashMap::<_, usize>::new());
    for sheet in sheets {
        match places.entry((sheet.builtin.clone(), sheet.device.clone(), sheet.inlining.name())) {
            Entry::Occupied(place) => joined[*place.get()].score.absorb(sheet.score),
            Entry::Vacant(place) => {
                place.insert(joined.len());
                joined.push(sheet);
            }
        }
    }
    joined
}

/// Holds them to what is expected, and gives their part of a report.
pub(super) fn conclude(mut sheets: Vec<Sheet>) -> (Vec<Outcome>, Vec<Failure>, Vec<Profile>) {
    for sheet in sheets.iter_mut().filter(|sheet| !sheet.score.stopped) {
        sheet.expected.take().into_iter().for_each(|expected| sheet.hold_to(expected));
    }
    let (outcomes, profiles) = (sheets.iter().map(Sheet::outcome).collect(), profiles(&sheets));
    (outcomes, sheets.into_iter().flat_map(|sheet| sheet.score.failures).collect(), profiles)
}

/// A platform's own builtins share a profile with no other device.
fn profiles(sheets: &[Sheet]) -> Vec<Profile> {
    let mut by_subject = BTreeMap::<_, (_, BTreeMap<_, Peaks>)>::new();
    for sheet in sheets.iter().filter(|sheet| sheet.is_plotted) {
        let platform = Some(&sheet.device).filter(|name| name.starts_with(Device::PLATFORMS_OWN));
        let (_, by_device) =
            by_subject.entry((&sheet.subject, platform)).or_insert((sheet.bound, BTreeMap::new()));
        by_device.entry(&sheet.device).or_default().absorb(&sheet.score.peaks);
    }
    let mut all = Vec::<Profile>::new();
    for ((subject, _), (bound, by_device)) in by_subject {
        let first = all.len();
        for (device, points) in
            by_device.iter().map(|(&device, peaks)| (device.clone(), peaks.points()))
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
