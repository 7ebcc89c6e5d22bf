//! What the layer knows of the program's OpenCL objects, by their handles.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use clforge_capture::Hash;
use clforge_catalog::image::Sampler;
use parking_lot::Mutex;

use crate::programs::{Built, Code};

/// Never hold this lock during a call of the driver, which may call back.
pub(crate) static OBJECTS: LazyLock<Mutex<Objects>> = LazyLock::new(Mutex::default);

pub(crate) type Handle = usize;

/// Where a memory object lies.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) storage: u64,
    pub(crate) offset: usize,
    is_owner: bool,
}

/// What has been set as an argument of a kernel.
#[derive(Clone)]
pub(crate) enum Binding {
    Value(Vec<u8>),
    Size(usize),
    Sampler(Sampler),
    Memory(Handle),
    /// An address in shared virtual memory or unified shared memory.
    SharedPointer(usize),
}

/// An allocation of shared virtual memory or of unified shared memory.
#[derive(Clone, Copy)]
pub(crate) struct Allocation {
    pub(crate) start: usize,
    pub(crate) size: usize,
    pub(crate) storage: u64,
    /// Its `cl_svm_mem_flags`.
    pub(crate) flags: u64,
    pub(crate) is_unified: bool,
}

/// Allocations, by their starts.
#[derive(Clone, Default)]
pub(crate) struct Allocations(pub(crate) BTreeMap<usize, Allocation>);

impl Allocations {
    /// The allocation that an address is in, or at the end of.
    pub(crate) fn find(&self, address: usize) -> Option<Allocation> {
        Some(*self.0.range(..=address).next_back()?.1).filter(|it| address - it.start <= it.size)
    }
}

#[derive(Default)]
pub(crate) struct Objects {
    pub(crate) codes: HashMap<Handle, Code>,
    pub(crate) builds: HashMap<Handle, Arc<Built>>,
    /// The builds whose binaries the program has asked for, by the hash of each binary.
    pub(crate) binaries: HashMap<Hash, Arc<Built>>,
    pub(crate) kernels: HashMap<Handle, HashMap<u32, Binding>>,
    pub(crate) samplers: HashMap<Handle, Sampler>,
    pub(crate) places: HashMap<Handle, Place>,
    pub(crate) allocations: Allocations,
    /// By storage: the bytes that neither the host nor a launch that was not recorded has written.
    pub(crate) unwritten: HashMap<u64, Vec<Range<usize>>>,
    storages: u64,
    /// The user events that have no status yet.
    pub(crate) open_user_events: usize,
}

impl Objects {
    /// Adds a memory object with storage of its own, of which the first `unwritten` bytes have no value.
    pub(crate) fn add_memory(&mut self, memory: Handle, unwritten: usize) {
        self.storages += 1;
        self.places.insert(memory, Place { storage: self.storages, offset: 0, is_owner: true });
        self.unwritten.extend((unwritten > 0).then(|| (self.storages, vec![0..unwritten; 1])));
    }

    pub(crate) fn add_sub_buffer(&mut self, memory: Handle, parent: Handle, offset: usize) {
        let place = self.places.get(&parent).map(|&it| Place { offset, is_owner: false, ..it });
        self.places.extend(place.map(|place| (memory, place)));
    }

    pub(crate) fn remove_memory(&mut self, memory: Handle) {
        if let Some(place) = self.places.remove(&memory).filter(|place| place.is_owner) {
            self.unwritten.remove(&place.storage);
        }
    }

    /// Notes that `size` bytes of a memory object now have a value.
    pub(crate) fn write(&mut self, memory: Handle, offset: usize, size: usize) {
        if let Some(place) = self.places.get(&memory) {
            self.write_storage(place.storage, place.offset.saturating_add(offset), size);
        }
    }

    /// Adds an allocation. Unless the host needs a command to write it, all its bytes count as written.
    pub(crate) fn allocate(&mut self, mut allocation: Allocation, is_written_by_commands: bool) {
        self.storages += 1;
        allocation.storage = self.storages;
        self.unwritten
            .extend(is_written_by_commands.then(|| (self.storages, vec![0..allocation.size; 1])));
        self.allocations.0.insert(allocation.start, allocation);
    }

    pub(crate) fn free(&mut self, start: usize) {
        if let Some(allocation) = self.allocations.0.remove(&start) {
            self.unwritten.remove(&allocation.storage);
        }
    }

    /// Notes that `size` bytes at an address now have a value.
    pub(crate) fn write_at(&mut self, address: usize, size: usize) {
        if let Some(allocation) = self.allocations.find(address) {
            self.write_storage(allocation.storage, address - allocation.start, size);
        }
    }

    fn write_storage(&mut self, storage: u64, start: usize, size: usize) {
        let end = start.saturating_add(size);
        self.unwritten.entry(storage).and_modify(|ranges| {
            let (first, last) = (
                ranges.partition_point(|it| it.end <= start),
                ranges.partition_point(|it| it.start < end),
            );
            let rests =
                ranges[first..last.max(first)].iter().flat_map(|it| [it.start..start, end..it.end]);
            let rests = Vec::from_iter(rests.filter(|rest| !rest.is_empty()));
            ranges.splice(first..last.max(first), rests);
        });
    }

    /// Notes that any byte of a memory object may have a value.
    pub(crate) fn write_all(&mut self, memory: Handle) {
        self.write(memory, 0, usize::MAX);
    }

    /// Notes that a launch which is not in the capture may write all the memory that its kernel can reach.
    pub(crate) fn pass_over(&mut self, kernel: Handle) {
        for binding in self.kernels.get(&kernel).cloned().unwrap_or_default().into_values() {
            if let Binding::Memory(memory) = binding {
                self.write_all(memory);
            }
        }
        self.allocations.0.values().for_each(|it| _ = self.unwritten.remove(&it.storage));
    }

    /// Notes an argument that points into shared memory, or is null.
    pub(crate) fn set_pointer(&mut self, kernel: Handle, index: u32, address: usize) {
        let binding = if address == 0 { Binding::Size(0) } else { Binding::SharedPointer(address) };
        self.kernels.entry(kernel).or_default().insert(index, binding);
    }

    /// Notes an argument. A value counts as an object if it has the bytes of a live one's handle.
    pub(crate) fn set_argument(
        &mut self,
        kernel: Handle,
        index: u32,
        size: usize,
        value: Option<&[u8]>,
    ) {
        let handle = value.and_then(|bytes| bytes.try_into().ok()).map_or(0, Handle::from_ne_bytes);
        let binding = match (value, self.samplers.get(&handle)) {
            (None, _) => Binding::Size(size),
            _ if self.places.contains_key(&handle) => Binding::Memory(handle),
            (_, Some(&sampler)) => Binding::Sampler(sampler),
            (Some(bytes), _) => Binding::Value(bytes.into()),
        };
        self.kernels.entry(kernel).or_default().insert(index, binding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_take_their_bytes_out_of_the_unwritten_ones() {
        let mut objects = Objects::default();
        objects.add_memory(1, 100);
        objects.add_sub_buffer(2, 1, 40);
        objects.write(1, 10, 10);
        objects.write(2, 0, 5);
        objects.write(1, 12, 2);
        assert_eq!(objects.unwritten[&1], [0..10, 20..40, 45..100]);
        objects.write(1, 5, 45);
        assert_eq!(objects.unwritten[&1], [0..5, 50..100]);
    }
}
