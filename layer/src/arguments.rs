//! Finds the arguments of a launch, and the shared memory that pointers in them lead to.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::mpsc;

use clforge_capture::{Argument, Hash, MAX_CONTENTS, Memory};
use clforge_catalog::relative_pointer::{Places, words};

use crate::ffi::driver::{self, Described};
use crate::objects::{Allocation, Allocations, Binding, Handle, OBJECTS};

/// The most allocations that a launch may reach. Each becomes a parameter of the kernel that is replayed.
const MAX_REACHED: usize = 1024;

/// The arguments of a launch. The contents of their memory are yet to be read.
#[derive(Default)]
pub(crate) struct Gathered {
    pub(crate) arguments: Vec<Argument>,
    /// The memory of each argument that has some.
    pub(crate) memories: Vec<Option<Described>>,
    pub(crate) reached: usize,
    /// The allocations among the arguments, each with the first argument that has it.
    allocations: Vec<(Allocation, usize)>,
    /// The bytes of each value, with its index.
    values: Vec<(usize, Vec<u8>)>,
}

/// The parts of this process's address space that it can read.
fn mapped() -> Vec<Range<u64>> {
    let range = |line: &str| {
        let (addresses, permissions) = line.split_once(' ')?;
        let [start, end] =
            <[_; 2]>::from(addresses.split_once('-')?).map(|it| u64::from_str_radix(it, 16).ok());
        Some(start?..end?).filter(|_| permissions.starts_with('r'))
    };
    std::fs::read_to_string("/proc/self/maps")
        .unwrap_or_default()
        .lines()
        .filter_map(range)
        .collect()
}

/// Whether any word of these contents is an address at which this process has memory.
pub(crate) fn points_into_process<'a>(contents: impl Iterator<Item = &'a [u8]>) -> bool {
    let mapped = mapped();
    contents.flat_map(words).any(|word| {
        mapped.get(mapped.partition_point(|it| it.end <= word)).is_some_and(|it| it.start <= word)
    })
}

impl Gathered {
    /// The `count` arguments that are set in a kernel.
    pub(crate) fn of(kernel: Handle, count: u32) -> Result<Self, String> {
        let (bindings, mut all) = (OBJECTS.lock().kernels.get(&kernel).cloned(), Self::default());
        for index in 0..count {
            let binding = bindings.as_ref().and_then(|all| all.get(&index));
            let added = binding
                .ok_or("it was set through an extension, or not at all")
                .and_then(|it| all.add(it));
            added.map_err(|why| format!("argument {index} cannot be recorded, as {why}"))?;
        }
        Ok(all)
    }

    fn add(&mut self, binding: &Binding) -> Result<(), &'static str> {
        let argument = match *binding {
            Binding::Value(ref bytes) => {
                self.values.push((self.arguments.len(), bytes.clone()));
                Argument::value(bytes)
            }
            Binding::Size(size) => Argument::Size(size),
            Binding::Sampler(sampler) => Argument::Sampler(sampler),
            Binding::SharedPointer(address) => {
                let allocation = OBJECTS.lock().allocations.find(address);
                let allocation = allocation.ok_or(
                    "it points to memory that has been freed, or that no OpenCL call has allocated",
                )?;
                return self.add_allocation(allocation, address - allocation.start);
            }
            Binding::Memory(handle) => {
                let place =
                    *OBJECTS.lock().places.get(&handle).ok_or("its memory has been released")?;
                let it =
                    driver::describe(handle).ok_or("it is a kind of image that is not recorded")?;
                return self.add_memory(it, place.storage, place.offset, 0);
            }
        };
        self.arguments.push(argument);
        self.memories.push(None);
        Ok(())
    }

    fn add_allocation(
        &mut self,
        allocation: Allocation,
        offset: usize,
    ) -> Result<(), &'static str> {
        if self.allocations.iter().all(|(it, _)| it.start != allocation.start) {
            self.allocations.push((allocation, self.arguments.len()));
        }
        self.add_memory(allocation.into(), allocation.storage, 0, offset)
    }

    fn add_memory(
        &mut self,
        it: Described,
        storage: u64,
        start: usize,
        offset: usize,
    ) -> Result<(), &'static str> {
        if it.size > MAX_CONTENTS {
            return Err("it is larger than the limit of 1 GiB");
        }
        self.arguments.push(Argument::Memory(Memory {
            storage,
            part: start..start + it.size,
            is_readable: it.is_readable(),
            is_writable: it.is_writable(),
            layout: it.layout,
            unwritten: OBJECTS.lock().unwritten.get(&storage).cloned().unwrap_or_default(),
            contents: Hash::of(&[]),
            offset,
        }));
        self.memories.push(Some(it));
        Ok(())
    }

    /// Adds each allocation that the arguments point to, directly or through others, once the events `first` are complete.
    /// If it may not wait for those, it adds all allocations.
    pub(crate) fn add_reached(
        &mut self,
        queue: Handle,
        first: &[Handle],
        may_block: bool,
    ) -> Result<(), String> {
        let live: Allocations = OBJECTS.lock().allocations.clone();
        let mut known = HashSet::<_>::from_iter(self.allocations.iter().map(|(it, _)| it.start));
        let mut contents = Vec::from_iter(self.values.iter().map(|(_, bytes)| bytes.clone()));
        let mut searched = 0;
        while known.len() < live.0.len() && searched < self.memories.len() {
            let mut found = Vec::new();
            if may_block {
                let buffers = self.memories[searched..]
                    .iter()
                    .map(|it| it.clone().filter(|it| it.layout.is_none()));
                let (sender, receiver) = mpsc::channel();
                driver::read(
                    queue,
                    &Vec::from_iter(buffers),
                    first,
                    true,
                    Box::new(move |all| _ = sender.send(all)),
                );
                let read = receiver.recv().ok().flatten().ok_or(driver::UNREADABLE)?;
                contents.extend(read.into_iter().flatten());
                let pointees = contents
                    .iter()
                    .flat_map(|it| words(it))
                    .filter_map(|word| live.find(word as usize));
                found.extend(pointees.filter(|it| known.insert(it.start)));
                contents.clear();
            } else {
                found.extend(live.0.values().filter(|it| known.insert(it.start)));
            }
            (searched, self.reached) = (self.memories.len(), self.reached + found.len());
            if self.reached > MAX_REACHED {
                return Err(format!(
                    "its arguments lead to over {MAX_REACHED} allocations of shared memory"
                ));
            }
            for allocation in found {
                self.add_allocation(allocation, 0).map_err(|why| {
                    format!("shared memory that it points to cannot be recorded, as {why}")
                })?;
            }
        }
        Ok(())
    }

    /// Where its allocations lie.
    pub(crate) fn places(&self) -> Places {
        let place = |&(it, argument): &(Allocation, _)| {
            (it.start as u64..(it.start + it.size) as u64, argument)
        };
        Places::new(self.allocations.iter().map(place).collect())
    }

    /// Makes the pointers in its values relative. Returns whether there was one.
    pub(crate) fn make_values_relative(&mut self) -> bool {
        let (places, mut has_pointers) = (self.places(), false);
        for (index, bytes) in &mut self.values {
            has_pointers |= places.make_relative(bytes);
            self.arguments[*index] = Argument::value(bytes);
        }
        has_pointers
    }

    /// The bytes of its values.
    pub(crate) fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.values.iter().map(|(_, bytes)| &bytes[..])
    }
}
