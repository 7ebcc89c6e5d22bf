//! Borrows the signals of a crash from the program that hosts us, for as long as a guarded thread runs.
//!
//! A signal on any other thread goes on to the program's own handler, as a Java or Go runtime needs.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, siginfo_t};

pub(super) const CRASHES: [c_int; 6] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT];

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// The function and the flags of the program's action for each signal, in a form that a handler may read.
static OF_THE_PROGRAM: [(AtomicUsize, AtomicI32); CRASHES.len()] =
    [const { (AtomicUsize::new(libc::SIG_DFL), AtomicI32::new(0)) }; CRASHES.len()];

struct State {
    borrowers: usize,
    /// The action to put back, for each signal that has our handler.
    replaced: [Option<libc::sigaction>; CRASHES.len()],
}

static STATE: Mutex<State> = Mutex::new(State { borrowers: 0, replaced: [None; CRASHES.len()] });

/// Our handler is installed while any of these lasts.
pub(super) struct Borrowed(());

fn action(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid action, which the call fills.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

impl Borrowed {
    pub(super) fn new() -> Self {
        let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
        state.borrowers += 1;
        for ((signal, replaced), (function, flags)) in
            CRASHES.into_iter().zip(&mut state.replaced).zip(&OF_THE_PROGRAM)
        {
            let old = action(signal);
            let has_no_handler = matches!(old.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN);
            if replaced.is_none() || has_no_handler {
                function.store(old.sa_sigaction, Ordering::SeqCst);
                flags.store(old.sa_flags, Ordering::SeqCst);
                let kept = old.sa_flags & libc::SA_NODEFER;
                let own = libc::sigaction {
                    sa_sigaction: handle as Handler as usize,
                    sa_flags: kept | libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART,
                    ..old
                };
                // SAFETY: the handler has the type that the flags say.
                unsafe { libc::sigaction(signal, &own, ptr::null_mut()) };
                *replaced = Some(old);
            }
        }
        Self(())
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
        state.borrowers -= 1;
        if state.borrowers > 0 {
            return;
        }
        for (signal, replaced) in CRASHES.into_iter().zip(&mut state.replaced) {
            // A handler that the program has installed meanwhile may pass signals on to ours. So ours counts as
            // installed still: on top of that one again, the two would call each other for ever.
            let is_own = action(signal).sa_sigaction == handle as Handler as usize;
            if let Some(old) = replaced.take_if(|_| is_own) {
                // SAFETY: the action is the one that the program had.
                unsafe { libc::sigaction(signal, &old, ptr::null_mut()) };
            }
        }
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the two pointers, and the program's function has the type that its flags say.
    unsafe {
        // One that another process sends is for the program, on whichever thread it lands.
        let is_sent = matches!((*info).si_code, libc::SI_USER | libc::SI_QUEUE);
        if !is_sent && super::thread::on_signal(signal, &*info, &*context.cast()) {
            return;
        }
        let Some(index) = CRASHES.iter().position(|&each| each == signal) else { return };
        let (function, flags) = &OF_THE_PROGRAM[index];
        let flags = flags.load(Ordering::SeqCst);
        let function = match flags & libc::SA_RESETHAND {
            0 => function.load(Ordering::SeqCst),
            _ => function.swap(libc::SIG_DFL, Ordering::SeqCst),
        };
        let is_fault = (*info).si_code > 0;
        match function {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            _ if flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(function)(signal, info, context);
            }
            _ => mem::transmute::<usize, unsafe extern "C" fn(c_int)>(function)(signal),
        }
    }
}
