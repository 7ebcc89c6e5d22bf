//! A thread that can end in the middle of its work, and leave the rest of the process running.
//!
//! It ends with the system call for one thread, so nothing unwinds and what it has allocated is lost. It should hold
//! no lock then, and the lock that it often holds is the allocator's. So where there is a choice, a timer interrupts
//! it until it is found outside the C library and the allocator.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicUsize};
use std::time::{Duration, SystemTime};
use std::{io, mem, ptr, slice, thread};

use super::signals::{Borrowed, CRASHES};

/// The pages under the stack that cannot be touched. After an overflow, half of them are opened to the thread.
const RESERVE: usize = 64 << 20;
const SIGNAL_STACK: usize = 256 << 10;
const INTERRUPT_NANOSECONDS: libc::c_long = 100_000;
/// A thread that stays in the C library for so many interrupts is in a long copy, and is ended there.
const MOST_INTERRUPTS: u32 = 1000;

/// The values of [`Shared::cause`] that are no signal.
const RUNNING: c_int = 0;
const OVERFLOW: c_int = -1;
const STOPPED: c_int = -2;
const NO_TIMER: c_int = -1;

/// Why a thread did not finish its work.
pub(crate) enum Ending {
    Signal(c_int),
    StackOverflow,
    /// LLVM's fatal error or the watcher has stopped it, with this message.
    Stopped(String),
}

/// What the thread, its signal handler and the thread that waits for it share.
struct Shared {
    id: AtomicI32,
    stack_top: AtomicUsize,
    stack_size: usize,
    cause: AtomicI32,
    message: OnceLock<String>,
    timer: AtomicI32,
    interrupts: AtomicU32,
}

struct Process {
    /// The key to a guarded thread's [`Shared`]. A signal handler cannot use `thread_local!`, which may allocate.
    key: libc::pthread_key_t,
    /// The code of the C library, of the allocator and of the dynamic linker.
    code_with_locks: Vec<Range<usize>>,
}

static PROCESS: OnceLock<Process> = OnceLock::new();

unsafe extern "C" {
    fn LLVMInstallFatalErrorHandler(handler: unsafe extern "C" fn(*const c_char));
}

impl Process {
    fn new() -> Self {
        unsafe extern "C" fn add(
            info: *mut libc::dl_phdr_info,
            _: usize,
            to: *mut c_void,
        ) -> c_int {
            // SAFETY: the C library describes a loaded object, and `to` is the vector below.
            let (info, segments) = unsafe { (&*info, &mut *to.cast::<Vec<Range<usize>>>()) };
            // SAFETY: the object has that many headers.
            let headers = unsafe { slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
            for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD) {
                let start = (info.dlpi_addr + header.p_vaddr) as usize;
                segments.push(start..start + header.p_memsz as usize);
            }
            0
        }
        let (mut key, mut segments) = (0, Vec::<Range<usize>>::new());
        // SAFETY: each callback has the type that its caller expects, and lasts as long as the process.
        let functions = unsafe {
            assert_eq!(libc::pthread_key_create(&mut key, None), 0);
            libc::dl_iterate_phdr(Some(add), (&raw mut segments).cast());
            LLVMInstallFatalErrorHandler(on_fatal_error);
            [c"malloc", c"gnu_get_libc_version", c"__tls_get_addr"]
                .map(|name| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).addr())
        };
        segments.retain(|segment| functions.iter().any(|address| segment.contains(address)));
        Self { key, code_with_locks: segments }
    }
}

/// The state of the calling thread, if it is a guarded one. That state outlives the thread.
fn own() -> Option<(&'static Process, &'static Shared)> {
    let process = PROCESS.get()?;
    // SAFETY: the key's value is null, or what `start` made it.
    Some((process, unsafe { libc::pthread_getspecific(process.key).cast::<Shared>().as_ref() }?))
}

impl Shared {
    /// Notes why the thread is to end, unless it has a cause already.
    fn blame(&self, cause: c_int) -> bool {
        self.cause.compare_exchange(RUNNING, cause, SeqCst, SeqCst).is_ok()
    }

    fn exit(&self, cause: c_int) -> ! {
        self.blame(cause);
        loop {
            // SAFETY: the thread never runs again, and its waiter knows from the cause to take no result.
            unsafe { libc::syscall(libc::SYS_exit, 0) };
        }
    }

    /// Starts the interrupts that end the thread. A signal handler may call this.
    fn interrupt(&self) {
        let period = libc::timespec { tv_sec: 0, tv_nsec: INTERRUPT_NANOSECONDS };
        let times = libc::itimerspec { it_interval: period, it_value: period };
        let mut timer: c_int = NO_TIMER;
        // SAFETY: zeros are a valid event, and each pointer is to what its call takes.
        unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGBUS);
            event.sigev_notify_thread_id = self.id.load(SeqCst);
            if libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &event, &mut timer) == 0
            {
                self.timer.store(timer, SeqCst);
                libc::syscall(libc::SYS_timer_settime, timer, 0, &times, 0_usize);
            }
        }
    }
}

/// Ends a guarded thread with LLVM's fatal error. On any other thread it prints what LLVM would have, and LLVM goes on
/// to end the process.
unsafe extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    let Some((_, shared)) = own() else { return eprintln!("LLVM ERROR: {reason}") };
    shared.message.get_or_init(|| format!("LLVM gave up: {reason}"));
    shared.exit(STOPPED)
}

fn program_counter(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.pc as usize;
    #[cfg(target_arch = "riscv64")]
    return context.uc_mcontext.__gregs[0] as usize;
}

/// Handles a signal of a guarded thread, which mostly does not return. False on any other thread.
pub(super) fn on_signal(signal: c_int, info: &libc::siginfo_t, context: &libc::ucontext_t) -> bool {
    let Some((process, shared)) = own() else { return false };
    let at = program_counter(context);
    let may_hold_lock = process.code_with_locks.iter().any(|code| code.contains(&at));
    if info.si_code == libc::SI_TIMER {
        if may_hold_lock && shared.interrupts.fetch_add(1, SeqCst) < MOST_INTERRUPTS {
            return true;
        }
        shared.exit(STOPPED);
    }
    // The C library keeps its own data at the top of the stack, so this is a little under the true bottom.
    let top = shared.stack_top.load(SeqCst);
    let bottom = top - shared.stack_size;
    // SAFETY: this signal comes with an address.
    let address = (signal == libc::SIGSEGV).then(|| unsafe { info.si_addr() }.addr());
    let Some(address) = address.filter(|at| (bottom - RESERVE..top).contains(at)) else {
        shared.exit(signal)
    };
    let (page, is_first) = (rustix::param::page_size(), shared.blame(OVERFLOW));
    let (start, end) = ((bottom - RESERVE / 2) & !(page - 1), top & !(page - 1));
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the pages are this thread's stack, and the upper half of the reserve.
    let open = || unsafe { libc::mprotect(start as *mut c_void, end - start, access) } == 0;
    if !(may_hold_lock && address >= start && open()) {
        shared.exit(OVERFLOW);
    }
    if is_first {
        shared.interrupt();
    }
    true
}

struct Start<'a> {
    shared: &'a Shared,
    key: libc::pthread_key_t,
    signal_stack: libc::stack_t,
    work: &'a mut (dyn FnMut() + Send),
}

extern "C" fn start(argument: *mut c_void) -> *mut c_void {
    // SAFETY: `run` passes a `Start`, and keeps it and the signal stack until this thread has ended.
    let Start { shared, key, signal_stack, work } = unsafe { &mut *argument.cast::<Start>() };
    shared.stack_top.store((&raw const argument).addr(), SeqCst);
    // SAFETY: each call changes only this thread.
    unsafe {
        libc::pthread_setspecific(*key, ptr::from_ref(*shared).cast());
        libc::sigaltstack(signal_stack, ptr::null_mut());
        // The program's other signals are for its own threads.
        let mut blocked = mem::zeroed();
        libc::sigfillset(&mut blocked);
        CRASHES.into_iter().for_each(|signal| _ = libc::sigdelset(&mut blocked, signal));
        libc::pthread_sigmask(libc::SIG_SETMASK, &blocked, ptr::null_mut());
        libc::pthread_setname_np(libc::pthread_self(), c"clforge-llvm".as_ptr());
        shared.id.store(libc::gettid(), SeqCst);
        work();
        // A late interrupt must not end the thread while the C library takes it down.
        libc::sigfillset(&mut blocked);
        libc::pthread_sigmask(libc::SIG_SETMASK, &blocked, ptr::null_mut());
    }
    ptr::null_mut()
}

/// Runs `work` on a new thread with so many bytes of stack. After each `period` it gives `watch` that thread's id, and stops the thread if it
/// answers with a cause.
pub(crate) fn run<T: Send>(
    work: impl FnOnce() -> T + Send,
    stack_size: usize,
    period: Duration,
    mut watch: impl FnMut(i32) -> Option<String>,
) -> io::Result<Result<T, Ending>> {
    let shared = Shared {
        id: AtomicI32::new(0),
        stack_top: AtomicUsize::new(0),
        stack_size,
        cause: AtomicI32::new(RUNNING),
        message: OnceLock::new(),
        timer: AtomicI32::new(NO_TIMER),
        interrupts: AtomicU32::new(0),
    };
    // A thread that is ended may have written half of its result, so that is only dropped once it is whole.
    let (mut work, mut result) = (Some(work), mem::ManuallyDrop::new(None::<thread::Result<T>>));
    let mut once = || *result = work.take().map(|work| panic::catch_unwind(AssertUnwindSafe(work)));
    let mut signal_stack = Vec::<u8>::with_capacity(SIGNAL_STACK);
    let ss_sp = signal_stack.as_mut_ptr().cast();
    let mut argument = Start {
        shared: &shared,
        key: PROCESS.get_or_init(Process::new).key,
        signal_stack: libc::stack_t { ss_sp, ss_flags: 0, ss_size: SIGNAL_STACK },
        work: &mut once,
    };
    let _signals = Borrowed::new();
    // SAFETY: this block is only left once the thread has ended, or has not started, so its borrows hold. The kernel
    // wakes a joiner however a thread ends.
    unsafe {
        let (mut attributes, mut thread) = (mem::zeroed(), 0);
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, stack_size);
        libc::pthread_attr_setguardsize(&mut attributes, RESERVE);
        let code =
            libc::pthread_create(&mut thread, &attributes, start, (&raw mut argument).cast());
        libc::pthread_attr_destroy(&mut attributes);
        if code != 0 {
            return Err(io::Error::from_raw_os_error(code));
        }
        loop {
            let next = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + period;
            let next =
                libc::timespec { tv_sec: next.as_secs() as _, tv_nsec: next.subsec_nanos().into() };
            if libc::pthread_timedjoin_np(thread, ptr::null_mut(), &next) == 0 {
                break;
            }
            let verdict = panic::catch_unwind(AssertUnwindSafe(|| watch(shared.id.load(SeqCst))));
            if let Ok(Some(cause)) = verdict {
                shared.message.get_or_init(|| cause);
                if shared.blame(STOPPED) {
                    shared.interrupt();
                }
            }
        }
        if shared.timer.load(SeqCst) != NO_TIMER {
            libc::syscall(libc::SYS_timer_delete, shared.timer.load(SeqCst));
        }
    }
    Ok(match shared.cause.into_inner() {
        RUNNING => {
            let result = mem::ManuallyDrop::into_inner(result).expect("the thread has finished");
            Ok(result.unwrap_or_else(|panic| panic::resume_unwind(panic)))
        }
        OVERFLOW => Err(Ending::StackOverflow),
        STOPPED => Err(Ending::Stopped(shared.message.into_inner().unwrap_or_default())),
        signal => Err(Ending::Signal(signal)),
    })
}

#[cfg(test)]
pub(crate) mod planted {
    //! The ways in which LLVM ends a process.

    use std::hint::black_box;

    unsafe extern "C" {
        #[link_name = "_ZN4llvm18report_fatal_errorEPKcb"]
        fn report_fatal_error(reason: *const std::ffi::c_char, aborts: bool) -> !;
    }

    pub(crate) fn fatal_error() {
        // SAFETY: the reason is a C string.
        unsafe { report_fatal_error(c"planted".as_ptr(), false) }
    }

    pub(crate) fn stray_read() -> usize {
        // SAFETY: the first page is never mapped, so the read ends the thread.
        unsafe { libc::strlen(black_box(std::ptr::without_provenance(8))) }
    }
}
