//! Finds the causes of a difference that lie in the kernel itself, and not in a builtin.

use std::collections::{BTreeMap, HashSet};

use clforge_catalog::Family;
use clforge_check::values::show;
use clforge_compiler::Source;
use clforge_compiler::trace::{Site, Step, Traced};
use clforge_harness::worker::Failure;
use clforge_launches::source_line;
use clforge_runtime::Argument;
use clforge_trace::{
    Cause, CauseKind, Sanitized, Setting, Trace, Tracer, View, Work, faults, unmark,
};

use crate::findings::Verdict;
use crate::tolerance::Tolerance;

/// A second fill byte for the outputs. A run with it shows which values the kernel writes.
pub(crate) const OTHER_FILLING: u8 = !Argument::UNSET;

/// The outputs of a launch on one device.
pub(crate) struct Runs {
    /// The outputs of several identical launches.
    pub(crate) repeated: Vec<Vec<Vec<u8>>>,
    /// The outputs of a launch with [`OTHER_FILLING`], if any output has no initial contents.
    pub(crate) refilled: Option<Vec<Vec<u8>>>,
}

pub(crate) struct Causes<'a> {
    pub(crate) work: &'a Work,
    tolerance: Tolerance,
    pub(crate) found: Vec<Cause>,
    /// Remarks on what could not be checked, and on how devices behaved with a kernel that has a bug.
    pub(crate) notes: Vec<String>,
    /// The arguments whose values the kernel's steps do not determine, because they vary between runs or with the order
    /// of work-items, or the kernel has a bug.
    pub(crate) unsettled: HashSet<usize>,
    /// The source location at which the kernel's behaviour is undefined, if it is. No device can then be judged.
    pub(crate) undefined_at: Option<String>,
    /// The descriptions of the causes that a device showed as it ran, each with the argument that it concerns.
    symptoms: Vec<(String, Option<usize>)>,
    /// The arguments that are known to depend on the order of the work-items.
    ordered: HashSet<usize>,
}

/// Whether the site is an atomic write that does not commute, so that the order of such writes decides the final value.
fn is_ordered_write(site: &Site) -> bool {
    matches!(site.step, Step::Atomic { is_write: true, commutes_as: None, .. })
}

/// An atomic operation whose order may change a result. Commuting operations of one kind whose return values are
/// unused, as in a counter, cannot.
fn ordered_atomic(traced: &Traced) -> Option<&Site> {
    let mut first_operation = None;
    traced.sites.iter().find(|site| match &site.step {
        Step::Atomic { is_observed: false, commutes_as: Some(operation), .. } => {
            *first_operation.get_or_insert(operation) != operation
        }
        step => matches!(step, Step::Atomic { .. }),
    })
}

fn order_is_open(traced: &Traced, Site { place, .. }: &Site) -> String {
    let mut calls = traced.other_calls();
    let call = calls.find(|&(overload, at)| overload.family == Family::Atomic && at == place);
    let name = call.map_or("the one", |(overload, _)| &overload.name);
    format!(
        "The specification leaves open the order of atomic operations, such as {name} at {place}"
    )
}

impl<'a> Causes<'a> {
    pub(crate) fn new(work: &'a Work, tolerance: Tolerance) -> Self {
        Self {
            work,
            tolerance,
            found: Vec::new(),
            notes: Vec::new(),
            unsettled: HashSet::new(),
            undefined_at: None,
            symptoms: Vec::new(),
            ordered: HashSet::new(),
        }
    }

    /// The verdict that the causes give on their own, without comparing devices.
    pub(crate) fn verdict(&self) -> Verdict {
        let each = self
            .found
            .iter()
            .map(|cause| if cause.allowed { Verdict::Allowed } else { Verdict::NotAllowed });
        each.max().unwrap_or(Verdict::Same)
    }

    /// The verdict on a difference in the `unsettled` arguments. A device that gave no result does not affect it.
    pub(crate) fn verdict_on_values(&self) -> Verdict {
        let is_excused = |cause: &Cause| cause.allowed || cause.kind == CauseKind::Failure;
        if self.found.iter().all(is_excused) { Verdict::Allowed } else { Verdict::NotAllowed }
    }

    /// Adds a cause. Devices that show the same kind and text share one.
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

    /// The index of an argument's first value that differs beyond the tolerance, and a description of all such values.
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

    /// Adds the causes that one device's runs show: unstable values, unwritten outputs, and reads of an output's
    /// initial contents.
    pub(crate) fn of_runs(&mut self, device: &str, Runs { repeated, refilled }: &Runs) {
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
                let text = format!("What an output held before the launch changes {words}");
                self.add(CauseKind::ReadBeforeWritten, Some(device), text.clone());
                self.symptoms.push((text, None));
            }
        }
    }

    /// Records that a device gave no result.
    pub(crate) fn of_failure(&mut self, device: &str, failure: &Failure) {
        let text = format!("It gave no result: {failure}");
        self.add(CauseKind::Failure, Some(device), text.clone());
        // A kernel's bug can explain a crash or a hang, but not a failure to build.
        if matches!(failure, Failure::Fault(_) | Failure::TimedOut(_)) {
            self.symptoms.push((text, None));
        }
    }

    /// Records that the kernel's behaviour is undefined, so that no device is blamed for a crash or an unstable result.
    fn blame_kernel(&mut self, cause: Cause) {
        let is_symptom =
            |cause: &mut Cause| self.symptoms.iter().any(|(text, _)| *text == cause.text);
        let symptoms = self.found.extract_if(.., is_symptom);
        self.notes.extend(symptoms.map(|symptom| format!("Through the kernel's fault, {symptom}")));
        self.unsettled.extend(self.work.views.iter().map(|view| view.index));
        self.undefined_at = self.undefined_at.take().or(cause.place.clone());
        self.found.insert(0, cause);
    }

    /// Blames the kernel and returns true if the trace shows undefined behaviour, after which no other finding is
    /// meaningful.
    fn of_faults(&mut self, tracer: &Tracer, trace: &Trace) -> bool {
        let Some(fault) = trace.fault.or(trace.unportable) else { return false };
        self.blame_kernel(faults::describe(&tracer.traced, self.work, &fault, trace.is_cut_short));
        true
    }

    /// Blames the kernel for each error that the sanitizer has found in `source`.
    pub(crate) fn of_sanitizer(
        &mut self,
        Sanitized { findings, lack, .. }: Sanitized,
        source: &Source,
    ) {
        let errors = Vec::from_iter(
            findings.into_iter().map(|finding| finding.cause).filter(|cause| !cause.allowed),
        );
        self.undefined_at = errors.first().and_then(|first| first.place.clone());
        let line = self.undefined_at.as_ref().and_then(|place| {
            Some(format!("{place} is in the line: {}", source_line(source, place)?))
        });
        self.notes.extend(line);
        errors.into_iter().rev().for_each(|cause| self.blame_kernel(cause));
        self.notes.extend(lack.map(|lack| format!("The sanitizer left out some checks: {lack}.")));
    }

    /// Records that an argument's values depend on the order of the work-items. On several cores that order differs
    /// between any two runs, so an allowed cause also excuses the argument's unstable values.
    fn of_order(&mut self, argument: usize, cause: Cause) {
        for other in &mut self.found {
            other.allowed |=
                cause.allowed && self.symptoms.contains(&(other.text.clone(), Some(argument)));
        }
        self.unsettled.insert(argument);
        self.ordered.insert(argument);
        self.found.push(cause);
    }

    /// Explains an argument's varying values if atomic writes in an unspecified order produce them. Reversing the order
    /// may not reveal this: a floating-point sum can be the same in each order that was traced.
    pub(crate) fn of_atomic_writes(&mut self, traced: &Traced, usual: &Trace, argument: usize) {
        let ordered = usual
            .writers_of(argument)
            .find(|&mark| is_ordered_write(&traced.sites[unmark(mark).0]));
        if let Some(mark) = ordered.filter(|_| !self.ordered.contains(&argument)) {
            let reason = order_is_open(traced, &traced.sites[unmark(mark).0]);
            let text = format!("{reason}, and they write {}", self.work.labels[argument]);
            let cause =
                faults::cause_at(traced, self.work, mark, CauseKind::ChangesWithOrder, text);
            self.of_order(argument, Cause { allowed: true, ..cause });
        }
    }

    /// Finds the causes that lie in the kernel, from a trace in the usual order and from others in reverse.
    pub(crate) fn of_traces(&mut self, tracer: &mut Tracer, usual: &Trace) -> Result<(), Failure> {
        if self.of_faults(tracer, usual) {
            return Ok(());
        }
        let (work, traced) = (self.work, tracer.traced.clone());
        let atomic = ordered_atomic(&traced);
        // A value that reversal does not change, such as the middle position in a queue, may differ in a third order.
        let orders = if atomic.is_some() { &[true, false][..] } else { &[true] };
        let mut changes = BTreeMap::new();
        for &reverses_items in orders {
            let setting = Setting { reverses_groups: true, reverses_items, ..Setting::default() };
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
        let unstable = Vec::from_iter(self.symptoms.iter().filter_map(|&(_, argument)| argument));
        let reason = match atomic {
            Some(site) => order_is_open(&traced, site),
            None => "No atomic operation can do that, so it is a data race, or a variable is read before it is written".into(),
        };
        for (view, (first, words)) in changes.into_values() {
            let writer = tracer.writer(usual, view.index, view.unit(first));
            let cause = Cause {
                kind: CauseKind::ChangesWithOrder,
                allowed: atomic.is_some(),
                devices: Vec::new(),
                place: writer.map(|(site, _)| site.place.clone()),
                work_item: writer.map(|(_, item)| work.global_id(item)),
                text: format!("Running the work-items in reverse changes {words}. {reason}"),
            };
            self.of_order(view.index, cause);
        }
        unstable.into_iter().for_each(|argument| self.of_atomic_writes(&traced, usual, argument));
        Ok(())
    }
}
