//! The handles that the application holds, and their reference counts.
//!
//! The driver looks a handle up and never dereferences it, so an invalid one is an error and not a crash. A handle is
//! the address of a word that points to the dispatch table. The ICD loader does dereference it, so those words are
//! never freed.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::cl::*;
use crate::error::{Error, Result};

/// The handle of a destroyed object is not reused until this many more objects have been destroyed.
const QUARANTINE: usize = 1 << 16;

/// The address of the dispatch table, which is the first word of every object.
static DISPATCH_TABLE: AtomicUsize = AtomicUsize::new(0);

/// Sets the dispatch table of all objects. The driver's exported symbol calls this before any object is created.
pub(crate) fn set_dispatch_table(table: &'static cl_icd_dispatch) {
    DISPATCH_TABLE.store(ptr::from_ref(table).expose_provenance(), Ordering::Release);
}

/// An OpenCL object, which a handle refers to.
pub(crate) trait Object: Any + Send + Sync {
    /// The opaque struct that the handle points to in the C API.
    type Raw;
    const NAME: &str;
    /// The error code for a handle that does not refer to a live object of this type.
    const INVALID: cl_int;

    fn handle(&self) -> &Handle;
}

/// Implements [`Object`] for a struct that has a `handle`.
macro_rules! object {
    ($ty:ty, $raw:ty, $name:literal, $invalid:expr) => {
        impl $crate::handle::Object for $ty {
            type Raw = $raw;
            const NAME: &str = $name;
            const INVALID: cl_int = $invalid;

            fn handle(&self) -> &$crate::handle::Handle {
                &self.handle
            }
        }
    };
}
pub(crate) use object;

struct Entry {
    object: Weak<dyn Any + Send + Sync>,
    /// The application's reference count. Other objects and commands keep the object alive without being counted.
    count: u32,
    held: Option<Arc<dyn Any + Send + Sync>>,
}

struct Registry {
    entries: BTreeMap<usize, Entry>,
    dead: VecDeque<usize>,
}

/// All handles. No object may be dropped while this is locked. The mutex is std's, as parking_lot's may be handed to a
/// waiting thread, which does not exist in a forked child.
static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { entries: BTreeMap::new(), dead: VecDeque::new() });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the registry of handles until the result is dropped.
pub(crate) fn lock_all() -> impl Any {
    registry()
}

pub(crate) struct Handle(usize);

impl Handle {
    pub(crate) fn address(&self) -> usize {
        self.0
    }

    pub(crate) fn references(&self) -> u32 {
        registry().entries.get(&self.0).map_or(0, |entry| entry.count)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut registry = registry();
        registry.entries.remove(&self.0);
        registry.dead.push_back(self.0);
    }
}

/// Creates an object and its handle, with a reference count of 0.
pub(crate) fn register<T: Object>(make: impl FnOnce(Handle) -> T) -> Arc<T> {
    Arc::new_cyclic(|object: &Weak<T>| {
        let mut registry = registry();
        let reusable =
            if registry.dead.len() > QUARANTINE { registry.dead.pop_front() } else { None };
        let address = reusable.unwrap_or_else(|| {
            let table = DISPATCH_TABLE.load(Ordering::Acquire);
            ptr::from_mut(Box::leak(Box::new(table))).expose_provenance()
        });
        registry.entries.insert(address, Entry { object: object.clone(), count: 0, held: None });
        drop(registry);
        make(Handle(address))
    })
}

fn invalid<T: Object>() -> Error {
    Error::new(T::INVALID, format!("the handle is not that of a live {}", T::NAME))
}

pub(crate) fn find<T: Object>(address: usize) -> Result<Arc<T>> {
    let object = registry().entries.get(&address).and_then(|entry| entry.object.upgrade());
    object.and_then(|object| object.downcast().ok()).ok_or_else(invalid::<T>)
}

/// Returns an object's handle, without changing its reference count.
pub(crate) fn raw<T: Object>(object: &T) -> *mut T::Raw {
    ptr::with_exposed_provenance_mut(object.handle().0)
}

/// Returns an object's handle for the application, and increments its reference count.
pub(crate) fn give<T: Object>(object: &Arc<T>) -> *mut T::Raw {
    if let Some(entry) = registry().entries.get_mut(&object.handle().0) {
        entry.count = entry.count.saturating_add(1);
        entry.held.get_or_insert_with(|| object.clone());
    }
    raw(&**object)
}

pub(crate) fn retain<T: Object>(object: Arc<T>) -> Result {
    give(&object);
    Ok(())
}

pub(crate) fn release<T: Object>(object: Arc<T>) -> Result {
    let mut registry = registry();
    let entry = registry.entries.get_mut(&object.handle().0).filter(|entry| entry.count > 0);
    let entry = entry.ok_or_else(invalid::<T>)?;
    entry.count -= 1;
    // `object` outlives the lock, so this does not destroy the object while the registry is locked.
    entry.held.take_if(|_| entry.count == 0);
    Ok(())
}
