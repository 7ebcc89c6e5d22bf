//! The memory that a context hands out as pointers: shared virtual memory, and Intel's unified shared memory.

use std::collections::BTreeMap;
use std::mem;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::ffi::{Bytes, Host};
use crate::fork::Process;

/// What `clGetMemAllocInfoINTEL` reports of an allocation of unified shared memory.
#[derive(Clone, Copy)]
pub(crate) struct Unified {
    pub(crate) kind: u32,
    pub(crate) has_device: bool,
    pub(crate) flags: u64,
}

/// One allocation. Each command that names it holds a reference, so the memory outlasts the command.
pub(crate) struct Allocation {
    pub(crate) bytes: Bytes,
    /// It is `None` for shared virtual memory.
    pub(crate) unified: Option<Unified>,
    _alive: Sender<()>,
}

/// A token that each launch holds whose kernel may follow pointers into any allocation. A blocking free starts a new
/// token, and waits for the end of the old one.
pub(crate) struct IndirectAccess {
    /// The token that has replaced this one, which thus ends no earlier.
    next: OnceLock<Arc<Self>>,
    _alive: Sender<()>,
}

/// A reference, and a channel that disconnects when the last reference is gone.
struct Watched<T> {
    value: Arc<T>,
    ended: Receiver<()>,
    made_in: Process,
}

impl<T> Watched<T> {
    fn new(make: impl FnOnce(Sender<()>) -> T) -> Self {
        let (alive, ended) = mpsc::channel();
        Self { value: Arc::new(make(alive)), ended, made_in: Process::current() }
    }

    /// Waits until every other reference is gone. A forked child does not, as its parent's commands never end in it.
    fn outlast(self) {
        drop(self.value);
        if self.made_in == Process::current() {
            let _ = self.ended.recv();
        }
    }
}

impl Default for Watched<IndirectAccess> {
    fn default() -> Self {
        Self::new(|_alive| IndirectAccess { next: OnceLock::new(), _alive })
    }
}

#[derive(Default)]
pub(crate) struct Allocations {
    by_address: Mutex<BTreeMap<usize, Watched<Allocation>>>,
    indirect: Mutex<Watched<IndirectAccess>>,
}

impl Allocations {
    pub(crate) fn add(&self, bytes: Bytes, unified: Option<Unified>) -> Host {
        let start = bytes.address();
        let allocation = Watched::new(|_alive| Allocation { bytes, unified, _alive });
        self.by_address.lock().insert(start, allocation);
        Host(start)
    }

    /// The allocation that has the byte at `pointer`.
    pub(crate) fn find(&self, pointer: Host) -> Option<Arc<Allocation>> {
        let all = self.by_address.lock();
        let (start, found) = all.range(..=pointer.0).next_back()?;
        (pointer.0 - start < found.value.bytes.size()).then(|| found.value.clone())
    }

    pub(crate) fn indirect_access(&self) -> Arc<IndirectAccess> {
        self.indirect.lock().value.clone()
    }

    /// Frees the allocation that starts at `pointer`, and returns whether there is one. With `waits`, this first waits
    /// for the commands that may use it.
    pub(crate) fn free(&self, pointer: Host, waits: bool) -> bool {
        let Some(allocation) = self.by_address.lock().remove(&pointer.0) else { return false };
        if waits {
            let mut current = self.indirect.lock();
            let earlier = mem::take(&mut *current);
            earlier.value.next.get_or_init(|| current.value.clone());
            drop(current);
            earlier.outlast();
            allocation.outlast();
        }
        true
    }
}
