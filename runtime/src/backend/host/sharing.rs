//! Shares the work-groups of a launch among the threads of the pool.
//!
//! Waking a thread takes longer than many launches do. So a launch uses only as many threads as the kernel's earlier
//! launches suggest that it needs, and calls in the others if it turns out to be longer.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::ffi::Loan;
use super::pool::Pool;
use super::threads::poll_for;

/// The work for which one more thread is woken.
const WORK_PER_THREAD: Duration = Duration::from_micros(12);
/// The least work in a span, if the time is known. Each span is a call of the launch function.
const WORK_PER_SPAN: Duration = Duration::from_micros(2);
/// A thread takes this fraction of what is left of a share at a time. The spans shrink, so uneven work is still balanced
/// and the threads finish together.
const SPANS_PER_SHARE: u64 = 6;
/// The number of threads that each thread calls in.
const FAN_OUT: usize = 4;
/// How long the launching thread polls for the others to finish before it sleeps.
const LAST_SPAN: Duration = Duration::from_micros(400);

/// Runs a range of work-groups. The first argument is an index below the size of the pool, which no other thread has.
pub(super) type Run<'a> = &'a (dyn Fn(usize, Range<u64>) + Sync);

/// What a kernel's launches have taken, in picoseconds for each work-item. It is 0 before the first.
#[derive(Default)]
pub(super) struct History(AtomicU64);

impl History {
    fn estimate(&self, items: u64) -> Option<Duration> {
        let picoseconds = Some(self.0.load(Relaxed)).filter(|&it| it != 0)?;
        Some(Duration::from_nanos(picoseconds.saturating_mul(items) / 1000))
    }

    /// A longer time counts at once, and a shorter one by degrees, as too few threads cost more than too many.
    fn record(&self, time: Duration, items: u64) {
        let picoseconds = (time.as_nanos() * 1000 / u128::from(items.max(1))) as u64;
        self.0.store(picoseconds.max(self.0.load(Relaxed) / 2).max(1), Relaxed);
    }
}

/// The work-groups that one thread starts with. A thread that has the same share in each launch finds its data in its
/// cache. Each share has a cache line of its own.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
}

struct Team<'a> {
    pool: &'static Pool,
    run: Run<'a>,
    shares: Vec<Share>,
    /// The fewest work-groups in a span.
    least: u64,
    /// The number of threads that have begun and not finished.
    busy: AtomicUsize,
}

impl<'a> Team<'a> {
    fn new(
        pool: &'static Pool,
        run: Run<'a>,
        groups: Range<u64>,
        threads: usize,
        least: u64,
    ) -> Self {
        let boundary = |index: usize| {
            groups.start + (groups.end - groups.start) * index as u64 / threads as u64
        };
        let share = |index| Share { next: boundary(index).into(), end: boundary(index + 1) };
        Self { pool, run, shares: (0..threads).map(share).collect(), least, busy: 0.into() }
    }

    /// Calls in some more threads, and then runs spans until none is left. Returns the number of work-groups that it ran.
    fn work(&self, thread: usize, loan: &Loan) -> u64 {
        self.busy.fetch_add(1, Relaxed);
        for helper in (FAN_OUT * thread + 1..self.shares.len()).take(FAN_OUT) {
            self.pool.offer(helper, loan);
        }
        let mut done = 0;
        for share in self.shares.iter().cycle().skip(thread).take(self.shares.len()) {
            let end = |first: u64| {
                share.end.min(first + self.least.max((share.end - first) / SPANS_PER_SHARE))
            };
            while let Ok(first) =
                share.next.fetch_update(Relaxed, Relaxed, |it| (it < share.end).then(|| end(it)))
            {
                (self.run)(thread, first..end(first));
                done += end(first) - first;
            }
        }
        self.busy.fetch_sub(1, Relaxed);
        done
    }
}

/// Runs all the work-groups of a launch, which have `items` work-items in all, and waits for them. This thread runs some.
pub(super) fn run_all(pool: &'static Pool, run: Run, groups: u64, items: u64, history: &History) {
    let most = groups.min(pool.size() as u64);
    let threads_for = |time: Duration| {
        (time.as_nanos() / WORK_PER_THREAD.as_nanos()).clamp(1, most.into()) as usize
    };
    if most == 1 {
        return run(0, 0..groups);
    }
    let (start, mut first, mut estimate) = (Instant::now(), 0, history.estimate(items));
    if estimate.is_some_and(|time| threads_for(time) == 1) {
        first = groups.div_ceil(SPANS_PER_SHARE);
        run(0, 0..first);
        estimate = Some(start.elapsed().mul_f64((groups - first) as f64 / first as f64));
    }
    let threads = estimate.map_or(most as usize, threads_for);
    if threads == 1 {
        run(0, first..groups);
        return history.record(start.elapsed(), items);
    }
    let least = estimate.map_or(0.0, |time| groups as f64 * WORK_PER_SPAN.div_duration_f64(time));
    let team = Team::new(pool, run, first..groups, threads, (least as u64).max(1));
    Loan::during(&|loan, thread| _ = team.work(thread, loan), |loan| {
        let done = first + team.work(0, loan);
        if done > 0 {
            history.record(start.elapsed().mul_f64(groups as f64 / done as f64), items);
        }
        // The end of the loan would put this thread to sleep.
        poll_for(LAST_SPAN, || (team.busy.load(Relaxed) == 0).then_some(()));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_runs_once_whatever_the_history_says() {
        let pool = Box::leak(Box::new(Pool::new(5)));
        for groups in [1, 2, 3, 7, 64, 1001] {
            for picoseconds in [0, 1, 40_000, 1 << 40] {
                let counts = Vec::from_iter((0..groups).map(|_| AtomicU64::new(0)));
                let in_use = [(); 5].map(|()| std::sync::Mutex::new(()));
                let run = |thread: usize, span: Range<u64>| {
                    let _alone = in_use[thread].try_lock().expect("two threads have one index");
                    span.for_each(|group| _ = counts[group as usize].fetch_add(1, Relaxed));
                };
                run_all(pool, &run, groups, groups, &History(picoseconds.into()));
                assert!(
                    counts.iter().all(|count| count.load(Relaxed) == 1),
                    "{groups} groups at {picoseconds} ps"
                );
            }
        }
    }

    #[test]
    fn a_launch_does_not_wait_for_helpers_that_another_launch_holds() {
        let pool = &*Box::leak(Box::new(Pool::new(3)));
        let [all_held, released] = [(); 2].map(|()| std::sync::Barrier::new(4));
        let hold = |_, _| _ = (all_held.wait(), released.wait());
        std::thread::scope(|scope| {
            scope.spawn(|| run_all(pool, &hold, 3, 3, &History::default()));
            all_held.wait();
            let ran = AtomicU64::new(0);
            let count = |_, span: Range<u64>| _ = ran.fetch_add(span.end - span.start, Relaxed);
            run_all(pool, &count, 100, 100, &History::default());
            released.wait();
            assert_eq!(ran.into_inner(), 100);
        });
    }
}
