//! Compares two devices' outputs, and follows those that differ back through the kernel.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use clforge_catalog::{Family, Type};
use clforge_check::values::show;
use clforge_compiler::trace;
use clforge_harness::Error;
use clforge_harness::worker::Failure;
use clforge_runtime::Argument;
use clforge_trace::{Setting, Trace, Tracer, View, Work, unmark};

use crate::diverge::Divergences;
use crate::findings::{Output, Pair, Step, Verdict};
use crate::imitate::{Imitation, MAX_RERUNS, contractions, imitate};
use crate::options::Diff;
use crate::reproducer::Reproducer;
use crate::tolerance::steps;
use crate::{pictures, shrink};

/// The intended log size of the first batch of work-items, in words. It is small, as that batch shows most bugs.
const FIRST_BATCH_WORDS: usize = 1 << 20;
/// The intended log size of each later batch, in words.
const BATCH_WORDS: usize = 1 << 22;
/// The limit on the log size of any batch, in words.
const MAX_WORDS: usize = 1 << 24;

/// A value that differs beyond the tolerance.
#[derive(Clone, Copy)]
pub(crate) struct Difference {
    view: usize,
    value: usize,
    results: [u64; 2],
}

/// Compares two devices' outputs. No cause is known yet, so a difference beyond the tolerance gives the verdict
/// `Unexplained`.
pub(crate) fn compare(
    diff: &Diff,
    work: &Work,
    devices: [String; 2],
    outputs: [&[Vec<u8>]; 2],
) -> (Pair, Vec<Difference>) {
    let (mut differing, mut differences) = (Vec::new(), Vec::new());
    for (index, view) in work
        .views
        .iter()
        .enumerate()
        .filter(|(_, view)| outputs[0][view.index] != outputs[1][view.index])
    {
        let ([a, b], scalar, before) =
            (outputs.map(|each| view.values(&each[view.index])), view.ty.scalar, differences.len());
        let apart = || {
            (0..a.len()).filter(|&value| a[value] != b[value]).map(|value| Difference {
                view: index,
                value,
                results: [a[value], b[value]],
            })
        };
        let Some(largest) = apart().min_by_key(|each| Reverse(steps(scalar, each.results))) else {
            continue;
        };
        differences.extend(apart().filter(|each| !diff.tolerance.accepts(scalar, each.results)));
        differing.push(Output {
            argument: work.labels[view.index].clone(),
            values: a.len(),
            differing: apart().count(),
            beyond_tolerance: differences.len() - before,
            at: view.place(largest.value),
            steps: steps(scalar, largest.results),
            results: largest.results.map(|bits| show(scalar, bits)),
            picture: diff.draws.then(|| pictures::difference(view, [&a, &b])).flatten(),
        });
    }
    let verdict = match (differing.is_empty(), differences.is_empty()) {
        (true, _) => Verdict::Same,
        (_, true) => Verdict::WithinTolerance,
        _ => Verdict::Unexplained,
    };
    (
        Pair {
            devices,
            verdict,
            outputs: differing,
            followed: 0,
            accounted_for: 0,
            first: None,
            steps: Vec::new(),
            suspects: Vec::new(),
        },
        differences,
    )
}

impl Difference {
    /// The index of the argument that holds the value.
    pub(crate) fn argument(self, work: &Work) -> usize {
        self.view(work).index
    }

    fn view(self, work: &Work) -> &View {
        &work.views[self.view]
    }
}

/// Some work-items, and the differences that they write.
struct Batch {
    /// One byte for each work-item, which is 1 if the work-item is in the batch. `None` selects all.
    selection: Option<Vec<u8>>,
    differences: Vec<Difference>,
}

/// Divides the differences among batches, with the largest differences in the first. A launch that cannot be divided,
/// or need not be, is one batch.
fn batches<'w>(
    tracer: &Tracer<'w>,
    full_trace: &Trace,
    differences: Vec<Difference>,
) -> Box<dyn Iterator<Item = Batch> + 'w> {
    let work = tracer.work;
    let with_writer = |each: &Difference| {
        let view = each.view(work);
        Some((tracer.writer(full_trace, view.index, view.unit(each.value))?.1, *each))
    };
    let has_atomics =
        tracer.traced.other_calls().any(|(overload, _)| overload.family == Family::Atomic);
    let is_whole = full_trace.log_words <= FIRST_BATCH_WORDS
        || work.items() > Argument::MAX_BYTES as u64
        || (full_trace.log_words <= MAX_WORDS && has_atomics);
    let written = (!is_whole).then(|| differences.iter().map(with_writer).collect()).flatten();
    let Some(mut rest): Option<Vec<_>> = written else {
        return Box::new([Batch { selection: None, differences }].into_iter());
    };
    rest.sort_by_key(|(_, each)| Reverse(steps(each.view(work).ty.scalar, each.results)));
    let items_per_word = work.items() as f64 / full_trace.log_words as f64;
    let (cooperates, mut words) = (tracer.traced.cooperates(), FIRST_BATCH_WORDS);
    Box::new(std::iter::from_fn(move || {
        let most_items =
            (std::mem::replace(&mut words, BATCH_WORDS) as f64 * items_per_word) as usize;
        let (mut selection, mut count) = (vec![0; work.items() as usize], 0);
        for &(item, _) in &rest {
            if selection[item as usize] == 0 && count <= most_items {
                let members = if cooperates { work.group_of(item).collect() } else { vec![item] };
                members.iter().for_each(|&member| selection[member as usize] = 1);
                count += members.len();
            }
        }
        let own = rest.extract_if(.., |&mut (item, _)| selection[item as usize] == 1);
        let differences: Vec<_> = own.map(|(_, each)| each).collect();
        (!differences.is_empty()).then_some(Batch { selection: Some(selection), differences })
    }))
}

/// For each difference, whether the imitation reproduces the value that the device `side` gave.
fn matches(
    work: &Work,
    imitation: &Imitation,
    differences: &[Difference],
    side: usize,
) -> Vec<bool> {
    let views: BTreeSet<_> = differences.iter().map(|each| each.view).collect();
    let values = |(index, view): (usize, &View)| {
        if views.contains(&index) {
            view.values(&imitation.trace.outputs[view.index])
        } else {
            Vec::new()
        }
    };
    let values: Vec<_> = work.views.iter().enumerate().map(values).collect();
    differences.iter().map(|each| values[each.view][each.value] == each.results[side]).collect()
}

/// Imitates a device, with the choice of contraction that best matches its outputs. A compiler may fuse in a whole
/// kernel what it does not in a lone expression, or the reverse. So if the device's choice for a lone expression does
/// not account for its outputs, the opposite choice is tried.
fn best_imitation(
    tracer: &mut Tracer,
    reproducer: &mut Reproducer,
    setting: Setting,
    differences: &[Difference],
    side: usize,
) -> Result<(Imitation, Vec<bool>), Failure> {
    let [all, fused] = contractions(tracer, reproducer);
    let mut attempt = |fused_sizes| {
        let imitation = imitate(tracer, reproducer, Setting { fused_sizes, ..setting })?;
        let matches = matches(tracer.work, &imitation, differences, side);
        Ok::<_, Failure>((imitation, matches))
    };
    let misses =
        |(_, matches): &(Imitation, Vec<bool>)| matches.iter().filter(|&&each| !each).count();
    let usual = attempt(fused)?;
    if misses(&usual) == 0 || all == 0 || !usual.0.is_settled {
        return Ok(usual);
    }
    let other = attempt(all ^ fused)?;
    Ok(if misses(&other) < misses(&usual) { other } else { usual })
}

/// Traces the differences back through the kernel, and fills in the pair's steps and verdict. `full_trace` is a trace of
/// the whole launch, with its writers. No step need account for the values of the `unsettled` arguments, but the steps
/// that lead to them are judged.
pub(crate) fn follow(
    diff: &Diff,
    (tracer, full_trace): (&mut Tracer, &Trace),
    mut reproducers: [&mut Reproducer; 2],
    differences: Vec<Difference>,
    unsettled: &HashSet<usize>,
    pair: &mut Pair,
    progress: &dyn Fn(String),
) -> Result<(), Error> {
    let all = differences.len();
    let (mut divergences, mut suspects) = (Divergences::default(), Vec::new());
    let (work, is_relaxed) = (tracer.work, reproducers[0].relaxations.is_relaxed);
    for Batch { selection, mut differences } in batches(tracer, full_trace, differences) {
        let [first, second] = &pair.devices;
        progress(format!("comparing {first} with {second}: {} of {all} values", pair.followed));
        differences.retain(|each| !unsettled.contains(&each.argument(work)));
        let mut setting = Setting { selection: selection.as_deref(), ..Setting::default() };
        let wanted =
            if selection.is_some() { tracer.run(setting)?.log_words } else { full_trace.log_words };
        // Another device's results may take a work-item down a longer path.
        setting.log_words = (wanted + wanted / 4 + (1 << 16)).min(MAX_WORDS);
        let (first, first_matches) =
            best_imitation(tracer, reproducers[0], setting, &differences, 0)?;
        let (second, second_matches) =
            best_imitation(tracer, reproducers[1], setting, &differences, 1)?;
        pair.followed += differences.len();
        pair.accounted_for +=
            first_matches.iter().zip(second_matches).filter(|(a, b)| **a && *b).count();
        for side in [&first, &second] {
            suspects.extend((!side.is_settled).then(|| format!("more than {MAX_RERUNS} steps diverge one after another, which is more than is followed")));
            suspects.extend(
                (side.trace.log_words > setting.log_words)
                    .then(|| "the work-items make more calls than are followed".into()),
            );
        }
        divergences.add(tracer, reproducers.each_mut().map(|each| &mut **each), [first, second]);
        // Only when every value has been followed may the differences be called allowed.
        let is_unexplained = pair.accounted_for < pair.followed && !is_relaxed;
        if (is_unexplained || divergences.has_a_breach()) && !diff.follows_all {
            break;
        }
    }

    pair.first = divergences.first.map(|lane| lane.describe(work));
    for summary in divergences.by_site.into_values() {
        let Some(lane) = summary.worst else { continue };
        let worst = lane.describe(work);
        let case = lane
            .culprit()
            .map(|side| shrink::case(diff, reproducers[side], &lane))
            .transpose()?
            .flatten();
        pair.steps.push(Step { calls: summary.calls, differing: summary.differing, worst, case });
    }
    pair.verdict = if pair.steps.iter().any(|step| !step.worst.allowed) {
        Verdict::NotAllowed
    } else if pair.accounted_for == pair.followed || is_relaxed {
        Verdict::Allowed
    } else {
        Verdict::Unexplained
    };
    if pair.accounted_for < pair.followed {
        suspects.extend(full_trace.division.map(|division| {
            let place = &tracer.traced.sites[unmark(division.mark).0].place;
            format!("the kernel divides an integer by zero at {place}, and each device has its own value for that")
        }));
        suspects.extend(divergences.casts_out_of_range.iter().map(|&site| {
            let place = &tracer.traced.sites[site].place;
            format!("the value of the cast at {place} is out of range, and a compiler may treat each such cast in its own way")
        }));
        suspects.extend(other_suspects(tracer, &reproducers));
        let mut seen = BTreeSet::new();
        pair.suspects =
            suspects.into_iter().filter(|suspect| seen.insert(suspect.clone())).collect();
    }
    Ok(())
}

/// The possible causes of a difference that an imitation cannot reproduce.
fn other_suspects(tracer: &Tracer, reproducers: &[&mut Reproducer; 2]) -> Vec<String> {
    let mut suspects = Vec::new();
    for Reproducer { device, claims, replay_errors, .. } in
        reproducers.iter().map(|reproducer| &**reproducer)
    {
        let name = device.name();
        suspects.extend(replay_errors.iter().map(|(&site, cause)| {
            format!(
                "{name} could not replay the step at {}: {cause}",
                tracer.traced.sites[site].place
            )
        }));
        suspects.extend(claims.flushes.iter().filter(|scalar| scalar.size() > 2).map(|scalar| {
            format!("{name} may flush subnormal {scalar}s to zero in any operation")
        }));
    }
    for (overload, place) in tracer.traced.other_calls() {
        let computes = overload.result.numeric().is_some_and(|ty| ty.scalar.is_float());
        let reason = match overload.family {
            Family::SubGroup => "each device has its own size of sub-groups",
            Family::WorkGroup if computes => "each device may combine the values in its own order",
            Family::Image if overload.parameters.len() > 1 => "it is not replayed",
            Family::LoadStore
                if overload.name.contains("half") && overload.result == Type::Void =>
            {
                "it is not replayed"
            }
            _ => continue,
        };
        suspects.push(format!("{} at {place}: {reason}", overload.name));
    }
    if tracer.traced.sites.iter().any(|site| matches!(site.step, trace::Step::Contraction(..))) {
        suspects.push(
            "a compiler may fuse only some of the a * b + c: try #pragma OPENCL FP_CONTRACT OFF"
                .into(),
        );
    }
    suspects
}
