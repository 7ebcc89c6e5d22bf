//! Finds the steps at which two devices give different results for the same operands, and judges those results with the
//! oracle.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use clforge_catalog::Bound;
use clforge_check::values::{literal, show};
use clforge_check::{Assessment, Claims};
use clforge_compiler::trace::{Site, Step};
use clforge_oracle::convert;
use clforge_trace::{Call, Tracer, Work};
use rayon::prelude::*;

use crate::findings::{Divergence, Side};
use crate::imitate::Imitation;
use crate::relaxations::Relaxations;
use crate::replay_kernel::{Form, ReplayKernel, split};
use crate::reproducer::Reproducer;

/// One lane of a call in which the two devices' results differ.
#[derive(Clone)]
pub(crate) struct Lane<'a> {
    pub(crate) replay: ReplayKernel<'a>,
    pub(crate) operands: Vec<Vec<u64>>,
    pub(crate) lane: usize,
    site: Site,
    item: u64,
    results: [u64; 2],
    assessments: [Assessment; 2],
    fused: [bool; 2],
}

/// The numbers of calls and of differing calls at one site, and the worst difference.
pub(crate) struct SiteSummary<'a> {
    pub(crate) calls: usize,
    pub(crate) differing: usize,
    pub(crate) worst: Option<Lane<'a>>,
}

/// All the differences that were found between two devices' steps.
#[derive(Default)]
pub(crate) struct Divergences<'a> {
    pub(crate) first: Option<Lane<'a>>,
    pub(crate) by_site: BTreeMap<usize, SiteSummary<'a>>,
    /// The sites of the casts whose operand was out of range for the result type.
    pub(crate) casts_out_of_range: BTreeSet<usize>,
}

impl<'a> Lane<'a> {
    /// The index of the device whose result violates the specification. If both do, it is the second.
    pub(crate) fn culprit(&self) -> Option<usize> {
        self.assessments
            .iter()
            .rposition(|each| each.breach.is_some())
            .filter(|_| !self.site.is_relaxed)
    }

    fn is_worse_than(&self, other: &Self) -> bool {
        let rank = |lane: &Self| {
            (
                lane.culprit().is_some(),
                lane.assessments.iter().filter_map(|each| each.ulps).fold(0.0, f64::max),
            )
        };
        rank(self) > rank(other)
    }

    fn worst(lanes: impl IntoIterator<Item = Self>) -> Option<Self> {
        lanes
            .into_iter()
            .reduce(|worst, lane| if lane.is_worse_than(&worst) { lane } else { worst })
    }

    pub(crate) fn describe(&self, work: &Work) -> Divergence {
        let (form, scalar) = (self.replay.form, self.assessments[0].scalar);
        let lanes =
            if form.writes_a_pixel() { usize::MAX } else { self.replay.results()[0].width.lanes() };
        let (lane, operands) =
            (self.lane % lanes, || form.operands().into_iter().zip(&self.operands));
        let list = |each: Vec<String>| {
            if each.len() > 1 { format!("({})", each.join(", ")) } else { each.concat() }
        };
        let mut inputs: Vec<_> = operands()
            .map(|(ty, bits)| match form.is_lanewise() {
                true => show(ty.scalar, bits[lane % bits.len()]),
                false => list(bits.iter().map(|&bits| show(ty.scalar, bits)).collect()),
            })
            .collect();
        let context = self.replay.image.map(|(layout, _)| layout.to_string()).into_iter();
        inputs.splice(
            ..0,
            context.chain(self.replay.sampler.map(|(sampler, _)| sampler.to_string())),
        );
        let vectors = operands()
            .map(|(ty, bits)| list(bits.iter().map(|&bits| literal(ty.scalar, bits)).collect()));
        let is_contraction = matches!(form, Form::Contraction(_));
        let side = |index: usize| Side {
            result: show(scalar, self.results[index]),
            ulps: self.assessments[index].ulps,
            remark: is_contraction
                .then(|| if self.fused[index] { "fused" } else { "not fused" }.into()),
            breach: self.assessments[index].breach.clone().filter(|_| !self.site.is_relaxed),
        };
        Divergence {
            place: self.site.place.clone(),
            operation: form.name(),
            builtin: if let Form::Builtin(overload) = form {
                Some(overload.name.clone())
            } else {
                None
            },
            work_item: work.global_id(self.item),
            lane,
            is_stored: self.lane >= lanes,
            inputs,
            vectors: (form.is_lanewise() && lanes > 1)
                .then(|| vectors.collect::<Vec<_>>().join(", ")),
            right: self.assessments[0].right.map(|bits| show(scalar, bits)),
            bound: match self.assessments[0].bound {
                _ if self.site.is_relaxed => {
                    "none is checked under the relaxed build options".into()
                }
                _ if is_contraction => "either, unless FP_CONTRACT is OFF".into(),
                Bound::CorrectlyRounded if !scalar.is_float() => "the exact result".into(),
                Bound::Absolute(steps) if form.writes_a_pixel() => format!("{steps} of a step"),
                Bound::Undefined => "none: the specification leaves this result open".into(),
                bound => bound.to_string(),
            },
            allowed: self.culprit().is_none(),
            sides: [0, 1].map(side),
        }
    }
}

/// One device's results for a call, and whether they come from a fused multiply-add.
fn results<'r>(site: &Site, call: &Call<'r>, side: &'r Imitation) -> Option<(&'r [u64], bool)> {
    let Some(Form::Contraction(ty)) = Form::of(&site.step) else {
        return Some((side.answers.get(&call.key)?, false));
    };
    let ((fused, unfused), fuses) =
        (call.results.split_at(ty.width.lanes()), side.fused_sizes & ty.scalar.size() != 0);
    Some((if fuses { fused } else { unfused }, fuses))
}

/// Whether the call is a cast whose result the specification leaves open.
fn is_out_of_range(site: &Site, call: &Call) -> bool {
    matches!(site.step, Step::Cast(_))
        && matches!(Form::of(&site.step), Some(Form::Cast(overload))
        if overload.conversion().is_some_and(|conversion| {
            call.operands.iter().any(|&bits| convert(conversion, bits).is_none())
        }))
}

/// The lanes of a call in which the two devices' results differ.
fn lanes<'a>(
    site: &Site,
    call: &Call,
    work: &'a Work,
    sides: &[Imitation; 2],
    claims: [&Claims; 2],
    relaxations: Relaxations,
) -> Option<Vec<Lane<'a>>> {
    let [(a, a_fuses), (b, b_fuses)] =
        [results(site, call, &sides[0])?, results(site, call, &sides[1])?];
    let replay = ReplayKernel::of(site, call.operands, work).filter(|_| a != b)?;
    let (operands, [a, b]) =
        (split(replay.form, call.operands).0, [a, b].map(|lanes| replay.canonical(lanes)));
    let judged =
        [replay.assess(&operands, &a, claims[0])?, replay.assess(&operands, &b, claims[1])?];
    let is_free = |lane: usize| {
        let is_lanewise = replay.form.is_lanewise();
        let has_free_operand =
            replay.form.operands().into_iter().zip(&operands).any(|(ty, bits)| {
                let own = if is_lanewise { &bits[lane % bits.len()..][..1] } else { bits };
                own.iter().any(|&bits| relaxations.frees(ty.scalar, bits))
            });
        let Assessment { scalar, right, .. } = judged[0][lane];
        has_free_operand || right.is_some_and(|bits| relaxations.frees(scalar, bits))
    };
    let lane = |lane: usize| Lane {
        replay: replay.clone(),
        operands: operands.clone(),
        lane,
        site: Site { is_relaxed: site.is_relaxed || is_free(lane), ..site.clone() },
        item: call.item,
        results: [a[lane], b[lane]],
        assessments: [0, 1].map(|side| judged[side][lane].clone()),
        fused: [a_fuses, b_fuses],
    };
    Some((0..a.len()).filter(|&index| a[index] != b[index]).map(lane).collect())
}

impl<'a> Divergences<'a> {
    /// Whether a device has violated the specification at some step.
    pub(crate) fn has_a_breach(&self) -> bool {
        self.by_site
            .values()
            .flat_map(|summary| &summary.worst)
            .any(|lane| lane.culprit().is_some())
    }

    /// Replays on each device the calls that only the other made, and adds the differences in all the calls.
    pub(crate) fn add(
        &mut self,
        tracer: &Tracer<'a>,
        [first, second]: [&mut Reproducer; 2],
        mut sides: [Imitation; 2],
    ) {
        let traces = sides.each_mut().map(|side| std::mem::take(&mut side.trace));
        let (mut calls, mut seen) =
            ([tracer.calls(&traces[0]), tracer.calls(&traces[1])].concat(), HashSet::new());
        calls.retain(|call| seen.insert(call.key));
        first.answer(tracer, &calls, &mut sides[0].answers);
        second.answer(tracer, &calls, &mut sides[1].answers);

        let (sites, work, claims, sides) =
            (&tracer.traced.sites, tracer.work, [&first.claims, &second.claims], &sides);
        let relaxations = first.relaxations;
        let out_of_range = calls.iter().filter(|call| is_out_of_range(&sites[call.site], call));
        self.casts_out_of_range.extend(out_of_range.map(|call| call.site));
        // Inlining and macros give one place in the source several sites, which count as the first of them.
        let mut firsts = HashMap::new();
        let first_like = Vec::from_iter(
            sites
                .iter()
                .enumerate()
                .map(|(index, site)| *firsts.entry((&site.place, &site.step)).or_insert(index)),
        );
        calls.iter().for_each(|call| {
            self.by_site
                .entry(first_like[call.site])
                .or_insert(SiteSummary { calls: 0, differing: 0, worst: None })
                .calls += 1
        });
        for batch in calls.chunks(1 << 12) {
            let differing = batch.par_iter().filter_map(|call| {
                Some((
                    first_like[call.site],
                    Lane::worst(lanes(&sites[call.site], call, work, sides, claims, relaxations)?)?,
                ))
            });
            for (site, lane) in differing.collect::<Vec<_>>() {
                self.first.get_or_insert_with(|| lane.clone());
                self.by_site.entry(site).and_modify(|summary| {
                    summary.differing += 1;
                    summary.worst = Lane::worst(summary.worst.take().into_iter().chain([lane]));
                });
            }
        }
    }
}
