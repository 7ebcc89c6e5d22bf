//! Detects data races between work-items, from a trace's log of memory accesses.
//!
//! Two accesses of one byte race if they are by different work-items, one changes it, they are not both atomic, and
//! nothing orders them. A barrier orders them within a group. Atomic operations order them if the first work-item, or
//! its group, makes an atomic write after its access, and the second, or its group, observes an atomic write that was
//! made after that access. The two writes need not be the same, so some races are missed, but a lock is never reported
//! as a race.

use std::collections::{HashMap, HashSet};

use clforge_catalog::abi;
use clforge_compiler::trace::control::{TRACE_FIRST_VARIABLE, trace_event};
use clforge_compiler::trace::{Step, Traced};
use clforge_harness::worker::Failure;
use clforge_runtime::Argument;
use clforge_trace::faults::{cause_at, object_name, verb, whereabouts};
use clforge_trace::{Cause, CauseKind, Setting, Trace, Tracer, Work, unmark};

/// The number of events that the first traced run logs, which most launches stay within.
const FIRST_EVENTS: u64 = 1 << 17;
/// The number of events that each later run logs. A long launch is run again for each such part of its events.
const EVENTS_PER_RUN: u64 = 1 << 22;
/// The most events that are searched.
pub(crate) const MAX_EVENTS: u64 = 64 * EVENTS_PER_RUN;
/// The number of 4-byte words in a page of access history.
const PAGE_WORDS: u64 = 64;
/// When global memory has more pages of history than this, all are discarded.
const MAX_PAGES: usize = 1 << 16;

/// The number of an event, from 1.
type Time = u32;

/// An access of some bytes of one word. The default is no access.
#[derive(Clone, Copy, Default)]
struct Access {
    mark: u64,
    time: Time,
    /// A mask of the accessed bytes of the word.
    bytes: u8,
}

/// The latest accesses of one word.
#[derive(Clone, Copy, Default)]
struct History {
    write: Access,
    atomic_write: Access,
    /// The latest reads by two different work-items, the later one first.
    reads: [Access; 2],
}

/// Pages of access history, keyed by the memory object and the index of the page.
type Pages = HashMap<(u64, u64), Box<[History; PAGE_WORDS as usize]>>;

/// What is known of the work-group that is running.
#[derive(Default)]
struct Group {
    id: u64,
    start: Time,
    last_barrier: Time,
    /// By work-item: the time of the latest atomic write that it has observed.
    observed: HashMap<u64, Time>,
    /// The time of the latest atomic write that any work-item of the group had observed at the last barrier.
    observed_by_all: Time,
    /// By work-item: when it last waited for its sub-group.
    sub_group_waits: HashMap<u64, Time>,
    /// By work-item: its last plain read, as the site, the object and the offset.
    last_reads: HashMap<u64, (usize, u64, u64)>,
}

/// The result of a search for data races.
pub(crate) struct Search {
    pub(crate) race: Option<Cause>,
    /// A read of local memory that nothing has written.
    pub(crate) unwritten_read: Option<Cause>,
    /// Whether the launch made more accesses than were searched.
    pub(crate) is_partial: bool,
}

struct Detector<'a> {
    traced: &'a Traced,
    work: &'a Work,
    now: Time,
    group: Group,
    global: Pages,
    local: Pages,
    /// By work-item: the time of its last atomic write.
    releases: HashMap<u64, Time>,
    /// By group: the last barrier that an atomic write has followed.
    group_releases: HashMap<u64, Time>,
    /// The first race between each pair of sites: the time and the event of the later access, and the mark of the
    /// earlier one.
    races: HashMap<[usize; 2], (Time, trace_event, u64)>,
    /// The sites that read a value which an atomic operation then checks, as before a loop of `atomic_cmpxchg`.
    guesses: HashSet<usize>,
    unwritten: Option<trace_event>,
}

/// Searches a launch for data races and for reads of unwritten local memory. `full_trace` is a trace of the whole launch.
pub(crate) fn search(tracer: &mut Tracer, full_trace: &Trace) -> Result<Search, Failure> {
    let (traced, mut first) = (tracer.traced.clone(), 0);
    let mut detector = Detector::new(&traced, tracer.work);
    loop {
        let count = if first == 0 { FIRST_EVENTS } else { EVENTS_PER_RUN };
        let events = Some((full_trace, &(first..first + count)));
        let trace = tracer.run(Setting { events, ..Setting::default() })?;
        trace.events().iter().for_each(|event| detector.see(event));
        first += count;
        let (race, is_partial) = (detector.race(), first < trace.event_count);
        if race.is_some() || !is_partial || first >= MAX_EVENTS {
            return Ok(Search { race, unwritten_read: detector.unwritten_read(), is_partial });
        }
    }
}

impl<'a> Detector<'a> {
    fn new(traced: &'a Traced, work: &'a Work) -> Self {
        Self {
            traced,
            work,
            now: 0,
            group: Group::default(),
            global: Pages::new(),
            local: Pages::new(),
            releases: HashMap::new(),
            group_releases: HashMap::new(),
            races: HashMap::new(),
            guesses: HashSet::new(),
            unwritten: None,
        }
    }

    fn is_local(&self, object: u64) -> bool {
        match object.checked_sub(TRACE_FIRST_VARIABLE.into()) {
            Some(index) => self.traced.variables[index as usize].is_local,
            None => matches!(self.work.arguments[object as usize], Argument::Local(_)),
        }
    }

    fn step(&self, mark: u64) -> &'a Step {
        &self.traced.sites[unmark(mark).0].step
    }

    fn see(&mut self, event: &trace_event) {
        self.now += 1;
        let (site, item) = unmark(event.mark);
        let [id, local_id] = self.work.group_and_local_id(item);
        if id != self.group.id {
            self.group = Group { id, start: self.now, ..Group::default() };
            self.local.clear();
        }
        if self.global.len() > MAX_PAGES {
            self.global.clear();
        }
        let group = &mut self.group;
        match self.traced.sites[site].step {
            Step::Barrier => {
                group.last_barrier = self.now;
                group.observed_by_all = group.observed.values().copied().max().unwrap_or(0);
                return;
            }
            Step::SubGroupWait => {
                group.sub_group_waits.insert(item, self.now);
                return;
            }
            // Every work-item calls an asynchronous copy with the same arguments, so only the first call counts.
            Step::Copy { .. } if local_id != 0 => return,
            Step::Read => _ = group.last_reads.insert(item, (site, event.object, event.offset)),
            Step::Atomic { is_observed: true, .. } => {
                let read = group.last_reads.remove(&item);
                let same =
                    read.filter(|&(_, object, at)| (object, at) == (event.object, event.offset));
                self.guesses.extend(same.map(|(site, ..)| site));
            }
            _ => {}
        }
        let end = event.offset + event.size;
        for word in event.offset / 4..end.div_ceil(4) {
            let bytes = (0..4).filter(|byte| (event.offset..end).contains(&(4 * word + byte)));
            let bytes = bytes.fold(0, |mask, byte| mask | 1 << byte);
            let mut history = *self.history(event.object, word);
            self.access(event, Access { mark: event.mark, time: self.now, bytes }, &mut history);
            *self.history(event.object, word) = history;
        }
    }

    fn history(&mut self, object: u64, word: u64) -> &mut History {
        let pages = if self.is_local(object) { &mut self.local } else { &mut self.global };
        let page = pages.entry((object, word / PAGE_WORDS));
        &mut page.or_insert_with(|| Box::new([History::default(); _]))[(word % PAGE_WORDS) as usize]
    }

    fn access(&mut self, event: &trace_event, access: Access, history: &mut History) {
        let (item, History { write, atomic_write, reads }) = (unmark(access.mark).1, *history);
        // OpenCL C 1.2 has no atomic store, so a lock that was acquired atomically is released with a plain store.
        let holds_lock = atomic_write.time > write.time
            && unmark(atomic_write.mark).1 == item
            && matches!(self.step(atomic_write.mark), Step::Atomic { is_observed: true, .. });
        let step = match self.step(access.mark) {
            Step::Write if holds_lock => {
                &Step::Atomic { is_write: true, is_observed: false, commutes_as: None }
            }
            step => step,
        };
        let needs_a_value = matches!(step, Step::Read | Step::Atomic { .. });
        if needs_a_value && write.time == 0 && atomic_write.time == 0 && self.is_local(event.object)
        {
            self.unwritten.get_or_insert(*event);
        }
        match *step {
            Step::Atomic { is_write, is_observed, .. } => {
                if is_observed {
                    let observed = self.group.observed.entry(item).or_default();
                    *observed = atomic_write.time.max(*observed);
                }
                self.compare(event, access, &[write]);
                if is_write {
                    self.compare(event, access, &reads);
                    history.atomic_write = access;
                    self.releases.insert(item, self.now);
                    self.group_releases.insert(self.group.id, self.group.last_barrier);
                }
            }
            // A write that changes nothing cannot race, but the word now counts as written.
            Step::Write if event.changes_nothing != 0 => history.write.time = write.time.max(1),
            Step::Write | Step::Copy { is_write: true } => {
                self.compare(event, access, &[write, atomic_write, reads[0], reads[1]]);
                history.write = access;
            }
            _ => {
                self.compare(event, access, &[write, atomic_write]);
                let other = reads[usize::from(unmark(reads[0].mark).1 == item)];
                history.reads = [access, other];
            }
        }
    }

    fn compare(&mut self, event: &trace_event, later: Access, earlier: &[Access]) {
        for earlier in earlier.iter().filter(|earlier| earlier.bytes & later.bytes != 0) {
            let [(first_site, first), (site, item)] = [earlier.mark, later.mark].map(unmark);
            if first != item && !self.is_ordered(first, earlier.time, item) {
                self.races.entry([first_site, site]).or_insert((self.now, *event, earlier.mark));
            }
        }
    }

    /// Whether what the work-item `first` did at `time` happens before what `item` does now.
    fn is_ordered(&self, first: u64, time: Time, item: u64) -> bool {
        let is_later =
            |times: &HashMap<u64, Time>, key| times.get(&key).is_some_and(|&at| at > time);
        let (group, is_own_group) = (&self.group, time >= self.group.start);
        if is_own_group && group.last_barrier > time {
            return true;
        }
        let [[first_group, first_id], [_, id]] =
            [first, item].map(|each| self.work.group_and_local_id(each));
        let size = u64::from(abi::SUB_GROUP_SIZE);
        if is_own_group && first_id / size == id / size && is_later(&group.sub_group_waits, item) {
            return true;
        }
        // An atomic write is its own release.
        let is_released = self.releases.get(&first).is_some_and(|&at| at >= time)
            || is_later(&self.group_releases, first_group);
        let observed = group.observed.get(&item).copied().unwrap_or(0).max(group.observed_by_all);
        is_released && observed >= time
    }

    fn race(&self) -> Option<Cause> {
        let (traced, work) = (self.traced, self.work);
        let is_checked = |[read, other]: [usize; 2]| {
            self.guesses.contains(&read) && matches!(traced.sites[other].step, Step::Atomic { .. })
        };
        let races =
            self.races.iter().filter(|&(&[a, b], _)| !is_checked([a, b]) && !is_checked([b, a]));
        let (_, &(_, event, other)) = races.min_by_key(|&(sites, &(time, ..))| (time, sites))?;
        let [group, other_group] =
            [event.mark, other].map(|mark| work.group_and_local_id(unmark(mark).1)[0]);
        let advice = match group == other_group {
            true => "with no barrier between them",
            false => "in another work-group",
        };
        let text = format!(
            "There is a data race: this work-item {} {}, which {} {}, {advice}",
            verb(self.step(event.mark)),
            self.memory(&event),
            whereabouts(traced, work, other),
            verb(self.step(other)),
        );
        Some(cause_at(traced, work, event.mark, CauseKind::DataRace, text))
    }

    fn unwritten_read(&self) -> Option<Cause> {
        let event = self.unwritten?;
        let text = format!(
            "Local memory has no value until it is written: this work-item {} {}, which nothing has written",
            verb(self.step(event.mark)),
            self.memory(&event)
        );
        Some(cause_at(self.traced, self.work, event.mark, CauseKind::ReadBeforeWritten, text))
    }

    fn memory(&self, event: &trace_event) -> String {
        let name = object_name(self.traced, self.work, event.object).unwrap_or("memory");
        match self.work.arguments.get(event.object as usize) {
            Some(Argument::Image { .. }) => format!("a pixel of {name}"),
            _ => format!("{} bytes at offset {} of {name}", event.size, event.offset),
        }
    }
}
