//! The reasons for a difference that lie in the kernel, and in no builtin.

use std::collections::HashSet;

use clforge_catalog::Family;
use clforge_compiler::trace::Step;
use clforge_runtime::Argument;

use super::Tolerance;
use super::findings::{Cause, CauseKind, Verdict};
use super::tracer::{Trace, Tracer, unmark};
use super::values::View;
use super::work::Work;
use crate::values::show;

/// What fills the outputs in a run that is to show which are written.
pub(super) const OTHER_FILLING: u8 = !Argument::UNSET;

/// What one device gave.
pub(super) struct Runs {
    /// Of launches that are just alike.
    pub(super) repeated: Vec<Vec<Vec<u8>>>,
    /// Of one with the other filling, if any output has one.
    pub(super) refilled: Option<Vec<Vec<u8>>>,
}

pub(super) struct Causes<'a> {
    work: &'a Work,
    tolerance: Tolerance,
    pub(super) found: Vec<Cause>,
    /// The arguments whose values no step of the kernel settles.
    pub(super) unsettled: HashSet<usize>,
}

impl<'a> Causes<'a> {
    pub(super) fn new(work: &'a Work, tolerance: Tolerance) -> Self {
        Self { work, tolerance, found: Vec::new(), unsettled: HashSet::new() }
    }

    /// What they come to by themselves.
    pub(super) fn verdict(&self) -> Verdict {
        let each = self
            .found
            .iter()
            .map(|cause| if cause.allowed { Verdict::Allowed } else { Verdict::NotAllowed });
        each.max().unwrap_or(Verdict::Same)
    }

    /// Devices that show the same thing share a cause.
    pub(super) fn add(
        &mut self,
        kind: CauseKind,
        device: Option<&str>,
        text: String,
    ) -> &mut Cause {
        let known = self.found.iter().position(|cause| cause.kind == kind && cause.text == text);
        let index = known.unwrap_or(self.found.len());
        self.found.extend(known.is_none().then(|| Cause {
            kind,
            allowed: false,
            devices: Vec::new(),
            place: None,
            work_item: None,
            text,
        }));
        self.found[index].devices.extend(device.map(String::from));
        &mut self.found[index]
    }

    /// The first value of an argument that differs beyond the tolerance, and words for them all.
    fn change(
        &self,
        view: &View,
        outputs: [&[Vec<u8>]; 2],
        counts: impl Fn([u64; 2]) -> bool,
    ) -> Option<(usize, String)> {
        let memories = Some(outputs.map(|each| &each[view.index])).filter(|[a, b]| a != b)?;
        let ([a, b], scalar) = (memories.map(|memory| view.values(memory)), view.ty.scalar);
        let mut changed = (0..a.len()).filter(|&at| {
            counts([a[at], b[at]]) && !self.tolerance.accepts(scalar, [a[at], b[at]])
        });
        let first = changed.next()?;
        let (label, count) = (&self.work.labels[view.index], 1 + changed.count());
        Some((
            first,
            format!(
                "{label} in {count} of its {} values, first in {}: {} or {}",
                a.len(),
                view.place(first),
                show(scalar, a[first]),
                show(scalar, b[first])
            ),
        ))
    }

    /// What the runs on one device show.
    pub(super) fn of_runs(&mut self, device: &str, Runs { repeated, refilled }: &Runs) {
        for view in &self.work.views {
            let unstable = repeated[1..]
                .iter()
                .find_map(|later| self.change(view, [&repeated[0], later], |_| true));
            if let Some((_, words)) = &unstable {
                self.add(
                    CauseKind::ChangesBetweenRuns,
                    Some(device),
                    format!("Two runs that are alike differ: {words}"),
                );
                self.unsettled.insert(view.index);
            }
            let Some(refilled) = refilled else { continue };
            let fillings = [Argument::UNSET, OTHER_FILLING]
                .map(|byte| u64::from_le_bytes([byte; 8]) & view.ty.scalar.mask());
            let is_filling = |pair| view.is_unset && pair == fillings;
            let [a, b] = [&repeated[0], refilled].map(|outputs| view.values(&outputs[view.index]));
            let mut unwritten = (0..a.len()).filter(|&at| is_filling([a[at], b[at]]));
            if let Some(first) = unwritten.next() {
                let (label, count) = (&self.work.labels[view.index], 1 + unwritten.count());
                let text = format!(
                    "The kernel never writes {count} of the {} values of {label}, first {}",
                    a.len(),
                    view.place(first)
                );
                self.add(CauseKind::NeverWritten, Some(device), text);
            }
            if let Some((_, words)) = self
                .change(view, [&repeated[0], refilled], |pair| !is_filling(pair))
                .filter(|_| unstable.is_none())
            {
                self.add(
                    CauseKind::ReadBeforeWritten,
                    Some(device),
                    format!("What an output held before the launch changes {words}"),
                );
            }
        }
    }

    /// Gives whether an access strayed, after which nothing else has a meaning.
    pub(super) fn of_accesses(&mut self, tracer: &Tracer, trace: &Trace) -> bool {
        let Some(stray) = trace.stray else { return false };
        let (work, (site, item)) = (self.work, unmark(stray.mark));
        let site = &tracer.traced.sites[site];
        let mut names = work.labels.iter().chain(&tracer.traced.variables);
        let name = names.nth(stray.object as usize).map_or("memory", String::as_str);
        let (verb, [x, y, z]) = (
            if site.step == Step::Write { "writes" } else { "reads" },
            stray.at.map(|at| at as i64),
        );
        let access = match work.arguments.get(stray.object as usize) {
            Some(Argument::Image { layout, .. }) => {
                format!("{verb} the pixel ({x}, {y}, {z}) of {name}, which is {layout}")
            }
            _ => format!(
                "{verb} {} bytes at offset {x} of {name}, which has {}",
                stray.size, stray.length
            ),
        };
        let cause = self.add(
            CauseKind::OutOfBounds,
            None,
            format!("An access is out of bounds, the first of {}: it {access}", stray.count),
        );
        (cause.place, cause.work_item) = (Some(site.place.clone()), Some(work.global_id(item)));
        self.unsettled.extend(work.views.iter().map(|view| view.index));
        true
    }

    /// From a trace in the usual order and one in reverse.
    pub(super) fn of_order(&mut self, tracer: &Tracer, usual: &Trace, mirrored: &Trace) {
        let atomic =
            tracer.traced.other_calls().find(|(overload, _)| overload.family == Family::Atomic);
        let work = self.work;
        for view in &work.views {
            let Some((first, words)) =
                self.change(view, [&usual.outputs, &mirrored.outputs], |_| true)
            else {
                continue;
            };
            let reason = match atomic {
                Some((overload, place)) => format!(
                    "The specification leaves open the order of atomic operations, such as {} at {place}",
                    overload.name
                ),
                None => {
                    "With no atomic operation that is a data race, and a barrier may be missing"
                        .into()
                }
            };
            let cause = self.add(
                CauseKind::ChangesWithOrder,
                None,
                format!("Running the work-items in reverse changes {words}. {reason}"),
            );
            if let Some((site, item)) = tracer.writer(usual, view.index, view.unit(first)) {
                (cause.place, cause.work_item) =
                    (Some(site.place.clone()), Some(work.global_id(item)));
            }
            self.unsettled.insert(view.index);
        }
        // On several cores, a race shows between any two runs.
        let is_ordered = self.found.iter().any(|cause| cause.kind == CauseKind::ChangesWithOrder);
        for cause in self.found.iter_mut().filter(|_| atomic.is_some() && is_ordered) {
            cause.allowed =
                matches!(cause.kind, CauseKind::ChangesWithOrder | CauseKind::ChangesBetweenRuns);
        }
    }
}
