//! Keeps the driver usable in the child of a `fork`, which has only the thread that called it.
//!
//! A lock that another thread held would stay locked in the child. So a fork first waits for the running builds, and
//! takes the lock of the handle registry. Queues and the thread pool restart their threads when the child uses them.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use crate::{ffi, handle};

static BUILDS: RwLock<()> = RwLock::new(());
static FORKS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// The locks that this thread holds across its fork.
    static HELD: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

/// Distinguishes a process from its ancestors, by the number of forks that led to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Process(u32);

impl Process {
    pub(crate) fn current() -> Self {
        Self(FORKS.load(Ordering::Relaxed))
    }
}

/// Blocks forks until the guard is dropped. Its holder must not call back into the application.
pub(crate) fn postpone() -> RwLockReadGuard<'static, ()> {
    BUILDS.read().unwrap_or_else(PoisonError::into_inner)
}

/// Registers the fork handlers. Call it once, before the first object exists.
pub(crate) fn prepare_for_forks() {
    extern "C" fn before() {
        let _ =
            HELD.try_with(|held| held.set(Some(Box::new((BUILDS.write(), handle::lock_all())))));
    }
    extern "C" fn in_parent() {
        let _ = HELD.try_with(Cell::take);
    }
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
        in_parent();
    }
    ffi::at_fork(before, in_parent, in_child);
}
