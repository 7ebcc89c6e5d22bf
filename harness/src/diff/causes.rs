//! The reasons for a difference that lie in the kernel, and in no builtin.

use std::collections::{BTreeMap, HashSet};

use clforge_catalog::Family;
use clforge_runtime::Argument;

use super::findings::{Cause, CauseKind, Verdict};
use super::races::{self, MOST_EVENTS};
use super::tracer::{Setting, Trace, Tracer};
use super::values::View;
use super::work::Work;
use super::{Tolerance, faults};
use crate::values::show;
use crate::worker::Failure;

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
    pub(super) work: &'a Work,
    tolerance: Tolerance,
    pub(super) found: Vec<Cause>,
    /// What could not be done, and what devices did with a kernel that is at fault.
    pub(super) notes: Vec<String>,
    /// The arguments whose values no step of the kernel settles.
    pub(super) unsettled: HashSet<usize>,
    /// If the kernel's behaviour is undefined, so that no device can be judged: the place that makes it so.
    pub(super) undefined_at: Option<String>,
    /// The texts of the causes that a device showed as it ran, each with the argument that it is about.
    symptoms: Vec<(String, Option<usize>)>,
    has_sought_races: bool,
}

impl<'a> Causes<'a> {
    pub(super) fn new(work: &'a Work, tolerance: Tolerance) -> Self {
        Self {
            work,
            tolerance,
            found: Vec::new(),
            notes: Vec::new(),
            unsettled: HashSet::new(),
            undefined_at: None,
            symptoms: Vec::new(),
            has_sought_races: false,
        }
    }

    /// What they come to by themselves.
    pub(super) fn verdict(&self) -> Verdict {
        let each = self
            .found
            .iter()
            .map(|cause| if cause.allowed { Verdict::Allowed } else { Verdict::NotAllowed });
        each.max().unwrap_or(Verdict::Same)
    }

    /// What they make of a difference in the unsettled arguments. A device that gave no result has no part in that.
    pub(super) fn verdict_on_values(&self) -> Verdict {
        let is_excused = |cause: &Cause| cause.allowed || cause.kind == CauseKind::Failure;
        if self.found.iter().all(is_excused) { Verdict::Allowed } else { Verdict::NotAllowed }
    }

    /// Devices that show the same thing share a cause.
    fn add(&mut self, kind: CauseKind, device: Option<&str>, text: String) -> &mut Cause {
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
                let text = format!("Two runs that are alike differ: {words}");
                self.add(CauseKind::ChangesBetweenRuns, Some(device), text.clone());
                self.symptoms.push((text, Some(view.index)));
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

    /// A device gave no result.
    pub(super) fn of_failure(&mut self, device: &str, failure: &Failure) {
        let text = format!("It gave no result: {failure}");
        self.add(CauseKind::Failure, Some(device), text.clone());
        // What a kernel does when it runs is no reason to refuse its source.
        if matches!(failure, Failure::Fault(_) | Failure::TimedOut(_)) {
            self.symptoms.push((text, None));
        }
    }

    /// The kernel's behaviour is undefined, so a crash or an unstable result is no device's fault.
    fn blame_kernel(&mut self, cause: Cause) {
        let is_symptom =
            |cause: &mut Cause| self.symptoms.iter().any(|(text, _)| *text == cause.text);
        let symptoms = self.found.extract_if(.., is_symptom);
        self.notes.extend(symptoms.map(|symptom| format!("Through the kernel's fault, {symptom}")));
        self.unsettled.extend(self.work.views.iter().map(|view| view.index));
        self.undefined_at = self.undefined_at.take().or(cause.place.clone());
        self.found.insert(0, cause);
    }

    /// Gives whether the trace did something undefined, after which nothing else has a meaning.
    fn of_faults(&mut self, tracer: &Tracer, trace: &Trace) -> bool {
        let Some(fault) = trace.fault.or(trace.unportable) else { return false };
        self.blame_kernel(faults::describe(&tracer.traced, self.work, &fault, trace.is_cut_short));
        true
    }

    /// Searches once for a race. Gives whether the kernel's behaviour is known to be undefined.
    pub(super) fn of_races(&mut self, tracer: &mut Tracer, usual: &Trace) -> Result<bool, Failure> {
        if self.undefined_at.is_none() && !std::mem::replace(&mut self.has_sought_races, true) {
            let search = races::search(tracer, usual)?;
            match search.cause {
                Some(cause) => self.blame_kernel(cause),
                None if search.is_partial => self.notes.push(format!(
                    "Only the first {MOST_EVENTS} accesses of shared memory were searched for a data race."
                )),
                None => {}
            }
        }
        Ok(self.undefined_at.is_some())
    }

    /// Finds the causes that lie in the kernel, from a trace in the usual order and from others in reverse.
    pub(super) fn of_traces(&mut self, tracer: &mut Tracer, usual: &Trace) -> Result<(), Failure> {
        if self.of_faults(tracer, usual) {
            return Ok(());
        }
        let (work, traced) = (self.work, tracer.traced.clone());
        let atomic = traced.other_calls().find(|(overload, _)| overload.family == Family::Atomic);
        // A floating-point sum that is the same in reverse may differ in a third order.
        let orders = if atomic.is_some() { &[true, false][..] } else { &[true] };
        let mut changes = BTreeMap::new();
        for &mirrors_items in orders {
            let setting = Setting { mirrors_groups: true, mirrors_items, ..Setting::default() };
            let mirrored = tracer.run(setting)?;
            if self.of_faults(tracer, &mirrored) {
                return Ok(());
            }
            for view in &work.views {
                if let Some(change) =
                    self.change(view, [&usual.outputs, &mirrored.outputs], |_| true)
                {
                    changes.entry(view.index).or_insert((view, change));
                }
            }
        }
        if changes.is_empty() && self.symptoms.iter().all(|(_, argument)| argument.is_none()) {
            return Ok(());
        }

        let is_undefined = self.of_races(tracer, usual)?;
        let reason = match (atomic, &self.undefined_at) {
            (_, Some(place)) if self.found[0].kind == CauseKind::DataRace => {
                format!("The data race at {place} allows that, and a barrier may be missing")
            }
            (_, Some(place)) => format!("The read at {place} allows that"),
            (Some((overload, place)), _) => format!(
                "The specification leaves open the order of atomic operations, such as {} at {place}",
                overload.name
            ),
            _ => {
                "With no atomic operation that is a data race, and a barrier may be missing".into()
            }
        };
        let allowed = atomic.is_some() && !is_undefined;
        for (view, (first, words)) in changes.into_values() {
            let text = format!("Running the work-items in reverse changes {words}. {reason}");
            let cause = self.add(CauseKind::ChangesWithOrder, None, text);
            cause.allowed = allowed;
            if let Some((site, item)) = tracer.writer(usual, view.index, view.unit(first)) {
                (cause.place, cause.work_item) =
                    (Some(site.place.clone()), Some(work.global_id(item)));
            }
            self.unsettled.insert(view.index);
            // On several cores, the order differs between any two runs.
            for cause in &mut self.found {
                cause.allowed |=
                    allowed && self.symptoms.contains(&(cause.text.clone(), Some(view.index)));
            }
        }
        Ok(())
    }
}
