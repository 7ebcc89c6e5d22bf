//! The result of a test, and the verdicts that follow from it. A result contains all that its verdicts depend on, so
//! the shards of a check can be merged on any machine.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use clforge_catalog::{Evidence, Family, Inlining};
use clforge_runtime::Device;
use serde::{Deserialize, Serialize};

use crate::profile::{Peaks, Profile};
use crate::records::Worst;
use crate::report::outcome::{Failure, Outcome};
use crate::report::partial::PartialResult;
use crate::verdict::{Kind, Promise, Verdict};

/// The errors and digests that accuracy records or a bundle require of an overload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// The largest allowed error in ULPs, and as a fraction of an absolute bound.
    pub(crate) errors: Option<[f64; 2]>,
    pub(crate) digests: Vec<String>,
    /// The failure to report if the overload misses the baseline. Only its `problem` remains to be filled in.
    pub(crate) failure: Failure,
}

/// The result of a test for one overload, on one device in one inlining mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestResult {
    pub(crate) builtin: String,
    #[serde(rename = "subject")]
    pub(crate) test: String,
    pub(crate) family: Family,
    pub(crate) device: String,
    pub(crate) inlining: Inlining,
    pub(crate) evidence: Evidence,
    pub(crate) exhaustive: bool,
    /// Whether the result covers all the test's inputs, with none in another shard.
    pub(crate) is_whole: bool,
    /// Whether the library must keep clforge's promises.
    pub(crate) is_own: bool,
    pub(crate) is_exempt: bool,
    pub(crate) has_oracle: bool,
    pub(crate) is_plotted: bool,
    pub(crate) bound: Option<f64>,
    pub(crate) expected: Option<Baseline>,
    #[serde(rename = "score")]
    pub(crate) partial: PartialResult,
}

impl TestResult {
    fn hold_to(&mut self, Baseline { errors, digests, failure }: Baseline) {
        let partial = &mut self.partial;
        let found = [
            (partial.worst_ulp.clone(), "ULP"),
            (partial.worst_share.clone(), "of the absolute bound"),
        ];
        for ((found, unit), recorded) in found.into_iter().zip(errors.into_iter().flatten()) {
            if let Some(Worst { error, input, .. }) = found.filter(|found| found.error > recorded) {
                let problem =
                    format!("the error is {error:.6} {unit}, and the record has {recorded:.6}");
                partial.fail(Failure {
                    problem,
                    input: Some(input),
                    error: Some(error),
                    ..failure.clone()
                });
            }
        }
        if partial.is_incomparable || !self.is_whole {
            return;
        }
        partial.compared |= !digests.is_empty();
        let own = String::from(partial.digest);
        if let Some(digest) = digests.into_iter().find(|digest| *digest != own) {
            partial.fail(Failure {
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
        let partial = &self.partial;
        let verdict =
            |promise, judged: bool| match (partial.has_failed(promise), judged && !partial.stopped)
            {
                (true, _) => Verdict::Fail,
                (false, true) => Verdict::Pass,
                (false, false) => Verdict::NotJudged,
            };
        let specification = verdict(Promise::Specification, self.has_oracle);
        Outcome {
            builtin: self.builtin.clone(),
            test: self.test.clone(),
            family: self.family,
            device: self.device.clone(),
            inlining: self.inlining,
            evidence: if partial.skipped.is_some() { Evidence::Skipped } else { self.evidence },
            skipped: partial.skipped.clone(),
            exhaustive: self.exhaustive && self.is_whole,
            inputs: partial.inputs,
            results: partial.results,
            searched: partial.searched,
            worst_ulp: partial.worst_ulp.clone(),
            worst_share: partial.worst_share.clone(),
            digest: partial.digest.into(),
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
                verdict(Promise::SameBits, partial.compared)
            },
        }
    }
}

/// Joins the results of different jobs for the same overload, device and inlining mode. `results` must be in the order
/// of their inputs. A joined result has the weakest evidence of its parts.
pub(crate) fn joined(results: impl IntoIterator<Item = TestResult>) -> Vec<TestResult> {
    let (mut joined, mut places) = (Vec::<TestResult>::new(), HashMap::<_, usize>::new());
    for result in results {
        match places.entry((result.builtin.clone(), result.device.clone(), result.inlining.name()))
        {
            Entry::Occupied(place) => {
                let whole = &mut joined[*place.get()];
                whole.evidence = whole.evidence.max(result.evidence);
                whole.partial.absorb(result.partial);
            }
            Entry::Vacant(place) => {
                place.insert(joined.len());
                joined.push(result);
            }
        }
    }
    joined
}

/// Compares the results with their baselines, and returns a report's outcomes, failures and profiles.
pub(crate) fn conclude(mut results: Vec<TestResult>) -> (Vec<Outcome>, Vec<Failure>, Vec<Profile>) {
    for result in results.iter_mut().filter(|result| !result.partial.stopped) {
        result.expected.take().into_iter().for_each(|expected| result.hold_to(expected));
    }
    let (outcomes, profiles) =
        (results.iter().map(TestResult::outcome).collect(), profiles(&results));
    (outcomes, results.into_iter().flat_map(|result| result.partial.failures).collect(), profiles)
}

/// The error profile of each test. Devices with equal profiles share one, but a platform with its own builtins shares
/// with no other device.
fn profiles(results: &[TestResult]) -> Vec<Profile> {
    let mut by_test = BTreeMap::<_, (_, BTreeMap<_, Peaks>)>::new();
    for result in results.iter().filter(|result| result.is_plotted) {
        let platform = Some(&result.device).filter(|name| name.starts_with(Device::PLATFORMS_OWN));
        let (_, by_device) =
            by_test.entry((&result.test, platform)).or_insert((result.bound, BTreeMap::new()));
        by_device.entry(&result.device).or_default().absorb(&result.partial.peaks);
    }
    let mut all = Vec::<Profile>::new();
    for ((test, _), (bound, by_device)) in by_test {
        let first = all.len();
        for (device, points) in
            by_device.iter().map(|(&device, peaks)| (device.clone(), peaks.points()))
        {
            match all[first..].iter_mut().find(|profile| profile.points == points) {
                Some(profile) => profile.devices.push(device),
                None if points.is_empty() => {}
                None => {
                    all.push(Profile { test: test.clone(), devices: vec![device], bound, points })
                }
            }
        }
    }
    all
}
