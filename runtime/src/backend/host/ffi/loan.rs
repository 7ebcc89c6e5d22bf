//! Lends a closure that borrows from the stack to threads that outlive it.

use std::mem;
use std::sync::{Arc, PoisonError, RwLock};

type Closure<'a> = &'a (dyn Fn(&Loan, usize) + Sync);

/// A closure that any thread may call until its owner takes it back. Unlike a scope of rayon's, the owner waits only for
/// the calls that have begun, and never for a thread that has yet to wake.
#[derive(Clone)]
pub(in super::super) struct Loan(Arc<RwLock<Option<Closure<'static>>>>);

impl Loan {
    /// Lends `closure` while `body` runs.
    pub(in super::super) fn during(closure: Closure, body: impl FnOnce(&Self)) {
        struct Owner(Loan);
        impl Drop for Owner {
            fn drop(&mut self) {
                *self.0.0.write().unwrap_or_else(PoisonError::into_inner) = None;
            }
        }
        // SAFETY: the reference is only used under the read lock. `Owner` removes it under the write lock before this
        // function returns or unwinds.
        let closure = unsafe { mem::transmute::<Closure, Closure<'static>>(closure) };
        let owner = Owner(Self(Arc::new(RwLock::new(Some(closure)))));
        body(&owner.0);
    }

    /// Calls the closure, unless it has been taken back.
    pub(in super::super) fn call(&self, argument: usize) {
        if let Ok(Some(closure)) = self.0.try_read().as_deref() {
            closure(self, argument);
        }
    }

    pub(in super::super) fn has_ended(&self) -> bool {
        !self.0.try_read().is_ok_and(|closure| closure.is_some())
    }
}
