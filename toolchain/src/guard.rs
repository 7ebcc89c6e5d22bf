//! Lets LLVM work on other people's programs within the process, which then outlives whatever they do to it.

use std::fs;
use std::time::Duration;

use crate::Error;
use crate::ffi::thread::{self, Ending};
use crate::tool::{MAX_BYTES, MAX_SECONDS};

/// LLVM recurses as deep as a program's expressions go.
const STACK: usize = 256 << 20;
const PERIOD: Duration = Duration::from_millis(50);

/// Runs `work` on a thread with a large stack. A crash, an abort, an overflow of that stack, a fatal error of LLVM's,
/// and too much time or memory each give [`Error::Crashed`]. The memory that `work` then holds is never freed, and a
/// lock never released. The thread starts with the caller's floating-point environment.
pub fn guarded<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    guarded_with_stack(STACK, work)
}

pub(crate) fn guarded_with_stack<T: Send>(
    stack: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let system = rustix::system::sysinfo();
    let half = system.totalram * u64::from(system.mem_unit) / 2;
    within(stack, MAX_SECONDS, MAX_BYTES.min(half), work)
}

fn within<T: Send>(
    stack: usize,
    seconds: u64,
    bytes: u64,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let mut least_resident = u64::MAX;
    let watch = |thread| {
        let usage = Usage::of(thread)?;
        least_resident = least_resident.min(usage.resident);
        if usage.user_seconds + usage.system_seconds > seconds as f64 {
            return Some(format!("it was stopped after {seconds} s of work"));
        }
        // The process may be growing on other threads. This one is only to blame if it has touched many new
        // pages or, where pages are huge, has spent most of its time in the system, which clears them.
        let has_part = usage.faulted > bytes / 2 || usage.system_seconds > usage.user_seconds + 0.1;
        (has_part && usage.resident - least_resident > bytes)
            .then(|| format!("it was stopped at {} MiB of memory", bytes >> 20))
    };
    let ending = thread::run(work, stack, PERIOD, watch).map_err(Error::NoThread)?;
    ending.map_err(|ending| {
        Error::Crashed(match ending {
            Ending::Signal(number) => format!("it crashed with signal {number}"),
            Ending::StackOverflow => {
                "it ran out of stack, as the program is nested too deeply".into()
            }
            Ending::Stopped(cause) => cause,
        })
    })
}

/// What a thread has used.
struct Usage {
    user_seconds: f64,
    system_seconds: f64,
    /// The bytes of its page faults, if each was for a small page.
    faulted: u64,
    /// The bytes that the whole process has in memory.
    resident: u64,
}

impl Usage {
    fn of(thread: i32) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/self/task/{thread}/stat")).ok()?;
        // The manual page proc_pid_stat numbers the fields. The third is the first after the thread's name.
        let fields = Vec::from_iter(text.rsplit_once(')')?.1.split_whitespace());
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let seconds = |ticks| ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        let page = rustix::param::page_size() as u64;
        Some(Self {
            user_seconds: seconds(field(14)?),
            system_seconds: seconds(field(15)?),
            faulted: field(10)? * page,
            resident: field(24)? * page,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;
    use crate::ffi::thread::planted;

    fn cause<T>(outcome: Result<T, Error>) -> String {
        let Err(Error::Crashed(cause)) = outcome else { panic!("it was not stopped") };
        cause
    }

    #[test]
    fn each_way_to_end_a_process_becomes_an_error() {
        assert_eq!(cause(guarded(planted::stray_read)), "it crashed with signal 11");
        assert_eq!(cause(guarded(std::process::abort)), "it crashed with signal 6");
        assert_eq!(cause(guarded(planted::fatal_error)), "LLVM gave up: planted");
        assert_eq!(guarded(|| guarded(|| 7).unwrap()).unwrap(), 7);
    }

    /// The allocator's frames are the deepest, so the stack ends while its lock is held.
    #[test]
    fn an_overflow_within_the_allocator_leaves_it_usable() {
        fn descend(kept: &mut Vec<Vec<u8>>) -> usize {
            let room = black_box([0_u8; 64]);
            drop(black_box(Vec::<u8>::with_capacity(2000)));
            let deeper = if black_box(kept.is_empty()) { 0 } else { descend(kept) };
            black_box(deeper + room.len())
        }
        let mut kept = Vec::with_capacity(1);
        let outcome = guarded(|| {
            kept.push(vec![1; 2000]);
            descend(&mut kept)
        });
        assert!(cause(outcome).contains("ran out of stack"));
        // This takes the lock of the arena that the thread used.
        drop(kept);
    }

    #[test]
    fn time_and_memory_have_limits() {
        let spin = || while black_box(true) {};
        assert!(cause(within(STACK, 0, u64::MAX, spin)).contains("after 0 s"));
        let grow = || {
            for _ in 0..1024 {
                black_box(vec![1_u8; 1 << 20]).leak();
                std::thread::sleep(Duration::from_millis(1));
            }
        };
        assert!(cause(within(STACK, 600, 32 << 20, grow)).contains("at 32 MiB"));
    }
}
