//! Turns the faults of a sanitized launch into one finding for each place in the source.

use clforge_catalog::Space;
use clforge_catalog::image::Access;
use clforge_compiler::trace::control::*;
use clforge_compiler::trace::{Consumer, Step, Traced};
use clforge_runtime::Argument;
use serde::{Deserialize, Serialize};

use crate::cause::{Cause, CauseKind, work_item};
use crate::faults::{cause_at, describe, object_name, verb, whereabouts};
use crate::tracer::unmark;
use crate::work::Work;

/// The second site of a finding: the other access of a race, or where an uninitialised value was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OtherSite {
    /// The source location, as `FILE:LINE:COLUMN`.
    pub place: String,
    /// The global id of its work-item. An asynchronous copy has none.
    pub work_item: Option<Vec<u64>>,
}

/// What a kernel does wrong at one place, and the first occurrence of that. It is only a note if its cause is allowed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Finding {
    #[serde(flatten)]
    pub cause: Cause,
    pub other: Option<OtherSite>,
    /// The argument or the variable.
    pub variable: Option<String>,
    /// The offset in that, in bytes.
    pub offset: Option<i64>,
    /// How often it happened.
    pub count: u64,
}

impl Finding {
    /// Whether two findings are of one fault in the source.
    pub fn is_like(&self, other: &Self) -> bool {
        let places = |it: &Self| {
            let mut places =
                [it.cause.place.clone(), it.other.as_ref().map(|other| other.place.clone())];
            places.sort();
            places
        };
        (self.cause.kind, self.cause.allowed) == (other.cause.kind, other.cause.allowed)
            && places(self) == places(other)
    }
}

/// A launch that has run.
pub(super) struct Observed<'a> {
    pub(super) traced: &'a Traced,
    pub(super) work: &'a Work,
    pub(super) control: &'a trace_control,
    /// The flags of each site, after the launch.
    pub(super) site_flags: Vec<u64>,
    pub(super) is_cut_short: bool,
}

/// Splits off the low bits of a word.
fn split(word: u64, bits: impl Into<u64>) -> (u64, u64) {
    let bits = bits.into();
    (word >> bits, word & ((1 << bits) - 1))
}

/// The site, the object and the offset of an origin.
fn origin_of(fault: &trace_fault) -> (Option<usize>, u64, u64) {
    let (place, offset) = split(fault.details[0], TRACE_OFFSET_BITS);
    let (site, object) = split(place, TRACE_SITE_BITS);
    ((site as usize).checked_sub(1), object, offset)
}

impl Observed<'_> {
    pub(super) fn findings(&self, mut faults: Vec<trace_fault>) -> Vec<Finding> {
        // A read of local memory that is too early also finds no value. That is the race's fault.
        let is_race =
            |fault: &&trace_fault| fault.kind == u64::from(TRACE_RACE) && !self.is_guess(fault);
        let raced = faults.iter().filter(is_race).map(|fault| fault.object);
        let raced = Vec::from_iter(raced.filter(|&object| self.is_local(object)));
        faults.retain(|fault| {
            fault.kind != u64::from(TRACE_UNINITIALIZED) || !raced.contains(&origin_of(fault).1)
        });
        // Once work-items wait at two barriers, the counts at the later ones mean nothing.
        if faults.iter().any(|fault| fault.kind == u64::from(TRACE_OTHER_BARRIER)) {
            faults.retain(|fault| fault.kind != u64::from(TRACE_MISSED_BARRIER));
        }
        // Work-items that miss a barrier or a wait go on to race.
        faults.sort_by_key(|fault| matches!(fault.kind as u32, TRACE_RACE | TRACE_SAME_VALUE));

        let mut merged = Vec::<(trace_fault, Finding)>::new();
        for fault in faults {
            let finding = self.finding(&fault);
            match merged.iter_mut().find(|(_, known)| known.is_like(&finding)) {
                Some((first, _)) => first.count += fault.count,
                None => merged.push((fault, finding)),
            }
        }
        let mut findings = Vec::from_iter(merged.iter().map(|(fault, _)| self.finding(fault)));
        let errors = findings.clone();
        findings.retain(|note| {
            let as_error =
                Finding { cause: Cause { allowed: false, ..note.cause.clone() }, ..note.clone() };
            !note.cause.allowed || !errors.iter().any(|error| error.is_like(&as_error))
        });
        findings.sort_by_key(|finding| finding.cause.allowed);
        findings
    }

    fn has(&self, site: usize, flag: u32) -> bool {
        self.site_flags[site] & u64::from(flag) != 0
    }

    /// Whether a race is between an atomic write and a read that only gives a compare-exchange its first guess.
    fn is_guess(&self, race: &trace_fault) -> bool {
        let [own, other] = [unmark(race.mark).0, race.other_site as usize];
        [[own, other], [other, own]]
            .iter()
            .any(|&[a, b]| self.has(a, TRACE_GUESSES) && self.has(b, TRACE_ATOMIC))
    }

    fn is_local(&self, object: u64) -> bool {
        match object.checked_sub(TRACE_FIRST_VARIABLE.into()) {
            Some(index) => self.traced.variables[index as usize].space == Space::Local as u32,
            None => matches!(self.work.arguments[object as usize], Argument::Local(_)),
        }
    }

    fn name(&self, object: u64) -> Option<&str> {
        object_name(self.traced, self.work, object)
    }

    fn step(&self, mark: u64) -> &Step {
        &self.traced.sites[unmark(mark).0].step
    }

    fn site_of(&self, mark: u64) -> OtherSite {
        let (site, item) = unmark(mark);
        OtherSite {
            place: self.traced.sites[site].place.clone(),
            work_item: Some(self.work.global_id(item)),
        }
    }

    /// Describes a place in an object, as in "byte 4 of the variable t".
    fn memory(&self, object: u64, offset: u64) -> String {
        let name = self.name(object).unwrap_or("memory");
        match self.work.arguments.get(object as usize) {
            Some(Argument::Image { layout, .. }) => {
                let [columns, rows] = [0, 1].map(|axis| u64::from(layout.level(0).extent[axis]));
                let slice = if layout.depth * layout.layers > 1 {
                    format!(", {}", offset / columns / rows)
                } else {
                    String::new()
                };
                format!(
                    "the pixel ({}, {}{slice}) of {name}",
                    offset % columns,
                    offset / columns % rows
                )
            }
            _ => format!("byte {offset} of {name}"),
        }
    }

    fn finding(&self, fault: &trace_fault) -> Finding {
        let (kind, [first, second, ..]) = (fault.kind as u32, fault.details);
        let has_offset = matches!(
            kind,
            TRACE_OUTSIDE_OBJECT
                | TRACE_MISALIGNED
                | TRACE_FORBIDDEN_ACCESS
                | TRACE_RACE
                | TRACE_SAME_VALUE
        );
        let is_buffer =
            !matches!(self.work.arguments.get(fault.object as usize), Some(Argument::Image { .. }));
        let variable = self
            .name(fault.object)
            .filter(|_| !matches!(kind, TRACE_MISSED_BARRIER | TRACE_OTHER_BARRIER));
        let with = |cause, other| Finding {
            cause,
            other,
            variable: variable.map(String::from),
            offset: (has_offset && is_buffer && variable.is_some()).then_some(first as i64),
            count: fault.count,
        };
        let cause = |kind, text: String| cause_at(self.traced, self.work, fault.mark, kind, text);
        let copy = |text: &str| cause(CauseKind::InvalidCopy, text.into());
        match kind {
            TRACE_RACE | TRACE_SAME_VALUE => {
                let (text, allowed, other) = self.race(fault);
                with(Cause { allowed, ..cause(CauseKind::DataRace, text) }, Some(other))
            }
            TRACE_UNINITIALIZED => self.uninitialized(fault),
            TRACE_FORBIDDEN_ACCESS => {
                let is_write_only =
                    self.work.access.get(fault.object as usize) == Some(&Access::WriteOnly);
                let (verb, memory) =
                    (verb(self.step(fault.mark)), self.memory(fault.object, first));
                let text = format!(
                    "An access is forbidden: it {verb} {memory}, which is {}",
                    if is_write_only { "write-only" } else { "read-only" }
                );
                with(cause(CauseKind::ForbiddenAccess, text), None)
            }
            TRACE_DIVERGENT_COPY if first == 0 => {
                let other = whereabouts(self.traced, self.work, second);
                let text = format!(
                    "All work-items of a group must make an asynchronous copy, and wait for it, with the same arguments: this one differs from {other}"
                );
                with(copy(&text), Some(self.site_of(second)))
            }
            TRACE_DIVERGENT_COPY => with(
                copy(&format!(
                    "All work-items of a group must make an asynchronous copy, and {first} of {second} make this one"
                )),
                None,
            ),
            TRACE_OTHER_FENCES => {
                let other = whereabouts(self.traced, self.work, first);
                let text = format!(
                    "All work-items of a group must give a barrier the same flags: this one differs from {other}"
                );
                with(cause(CauseKind::DivergentBarrier, text), Some(self.site_of(first)))
            }
            TRACE_UNWAITED_COPY => with(
                copy("The kernel returns with no wait_group_events for this asynchronous copy"),
                None,
            ),
            TRACE_INVALID_EVENT => {
                with(copy("The event is not one that an asynchronous copy has returned"), None)
            }
            _ => with(
                describe(self.traced, self.work, fault, self.is_cut_short),
                (kind == TRACE_OTHER_BARRIER).then(|| self.site_of(first)),
            ),
        }
    }

    /// The description of a race, whether it is harmless, and its earlier access.
    fn race(&self, fault: &trace_fault) -> (String, bool, OtherSite) {
        let [offset, record, lacks_fence, ..] = fault.details;
        let (time, id) = split(record >> TRACE_SITE_BITS, self.control.item_bits);
        let (site, other_site) = (unmark(fault.mark).0, fault.other_site as usize);
        let other_is_copy = self.has(other_site, TRACE_COPIES);
        let item =
            self.work.item_of(time >> self.control.clock_bits, if other_is_copy { 0 } else { id });
        let other = OtherSite {
            place: self.traced.sites[other_site].place.clone(),
            work_item: (!other_is_copy).then(|| self.work.global_id(item)),
        };
        let advice = match self.work.group_of(item).any(|member| member == unmark(fault.mark).1) {
            false if self.has(site, TRACE_ATOMIC) && self.has(other_site, TRACE_ATOMIC) => {
                "in another work-group, which the scope leaves out".into()
            }
            false => "in another work-group".into(),
            true if other_is_copy => "with no wait_group_events between them".into(),
            true if lacks_fence != 0 => format!(
                "and no barrier between them has CLK_{}_MEM_FENCE",
                if self.is_local(fault.object) { "LOCAL" } else { "GLOBAL" }
            ),
            true => String::from("with no barrier between them"),
        };
        let (head, allowed) = match fault.kind as u32 {
            TRACE_SAME_VALUE => ("Several work-items write one value to one place", true),
            _ if self.is_guess(fault) => {
                ("A read that a compare-exchange then checks is not atomic", true)
            }
            _ => ("There is a data race", false),
        };
        let text = format!(
            "{head}: this {} {} {}, which {} at {} {}, {advice}",
            if self.has(site, TRACE_COPIES) { "asynchronous copy" } else { "work-item" },
            verb(self.step(fault.mark)),
            self.memory(fault.object, offset),
            other.work_item.as_deref().map_or("the asynchronous copy".into(), work_item),
            other.place,
            verb(&self.traced.sites[other_site].step),
        );
        (text, allowed, other)
    }

    fn uninitialized(&self, fault: &trace_fault) -> Finding {
        let (site, object, offset) = origin_of(fault);
        // A value that came from another work-item has no origin.
        let source = site.and_then(|site| self.traced.sites.get(site));
        let variable = source.and(self.name(object));
        let from = match source {
            Some(site) if site.step == Step::Declare => format!(
                "{} at {}, which has no value yet",
                variable.unwrap_or("a variable"),
                site.place
            ),
            Some(site) => format!(
                "a read at {} of {}, which nothing has written a value to",
                site.place,
                self.memory(object, offset)
            ),
            None => "another work-item".into(),
        };
        let reached = match self.step(fault.mark) {
            Step::Use(Consumer::Branch) => "a branch",
            Step::Use(Consumer::Address) => "an address",
            Step::Use(Consumer::Print) => "printf",
            Step::Use(Consumer::GroupFunction) => "a group function",
            _ => "an output",
        };
        let text = format!("An uninitialised value reaches {reached}: it comes from {from}");
        let cause =
            cause_at(self.traced, self.work, fault.mark, CauseKind::ReadBeforeWritten, text);
        Finding {
            other: source.map(|site| OtherSite {
                place: site.place.clone(),
                work_item: cause.work_item.clone(),
            }),
            cause,
            variable: variable.map(String::from),
            offset: variable.map(|_| offset as i64),
            count: fault.count,
        }
    }
}
