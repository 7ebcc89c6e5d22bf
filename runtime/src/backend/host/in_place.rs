//! Sets up a launch that must start quickly: its memory has no guard pages, and needs no system call.

use std::cell::RefCell;
use std::time::Duration;

use bytemuck::{cast_slice_mut, pod_read_unaligned};
use clforge_catalog::{Kernel, abi};

use super::frame::{Execute, Frame};
use crate::error::Error;
use crate::launch::block::{self, Addresses, LocalMemory, Slot};
use crate::launch::{Argument, Launch, Outputs, start_print_buffer};

thread_local! {
    /// The local memory of the work-group that this thread runs.
    static LOCAL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    /// The print buffer of this thread's last launch that had one, all zeros again. Clearing a new one would take longer
    /// than many launches.
    static SPARE_PRINT_BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The memory of an argument that is not shared with the caller.
struct Allocation {
    bytes: Vec<u8>,
    /// Where the aligned contents lie in `bytes`.
    contents: std::ops::Range<usize>,
}

impl Allocation {
    fn new(argument: &Argument, size: usize, alignment: usize) -> Self {
        let spare = matches!(argument, Argument::PrintBuffer(_)).then(|| SPARE_PRINT_BUFFER.take());
        let mut bytes = spare
            .filter(|bytes| bytes.len() >= size + alignment)
            .unwrap_or_else(|| vec![0; size + alignment]);
        let start = bytes.as_ptr().align_offset(alignment);
        match *argument {
            Argument::PrintBuffer(room) => start_print_buffer(&mut bytes[start..], room),
            _ => argument.write_to(&mut bytes[start..start + size]),
        }
        Self { bytes, contents: start..start + size }
    }

    fn address(&mut self) -> u64 {
        address(self.bytes[self.contents.start..].as_mut_ptr())
    }

    /// The bytes to read back. For a print buffer, these are only the header and the records that were written.
    fn output(&self, argument: &Argument) -> Vec<u8> {
        let contents = &self.bytes[self.contents.clone()];
        let kept = match argument {
            Argument::PrintBuffer(_) => {
                let header: abi::PrintBuffer =
                    pod_read_unaligned(&contents[..size_of::<abi::PrintBuffer>()]);
                size_of_val(&header).saturating_add(header.used as usize)
            }
            _ => argument.tile_size().unwrap_or(usize::MAX),
        };
        contents[..kept.min(contents.len())].to_vec()
    }
}

fn address<T>(pointer: *mut T) -> u64 {
    pointer.expose_provenance() as u64
}

/// The address of this thread's local memory, which is valid until the thread's next call of this function.
fn local_memory(size: usize) -> u64 {
    LOCAL.with_borrow_mut(|memory| {
        memory.resize(memory.len().max(size + abi::MAX_ALIGNMENT), 0);
        address(memory.as_mut_ptr()).next_multiple_of(abi::MAX_ALIGNMENT as u64)
    })
}

/// Lays out the arguments on the heap, executes the launch, and reads its outputs.
pub(super) fn launch(
    kernel: &Kernel,
    launch: &Launch,
    execute: Execute,
) -> Result<(Duration, Outputs), Error> {
    let (mut range, groups) = launch.range.resolve(kernel)?;
    let (mut local, mut allocations) = (LocalMemory::of(kernel), Vec::new());
    let mut slots = Vec::with_capacity(launch.arguments.len());
    for (index, argument) in launch.arguments.iter().enumerate() {
        let place = match (argument, argument.extent()) {
            (Argument::Local(size), _) => local.add(*size) as u64,
            (_, Some((size, alignment))) => {
                let mut allocation = Allocation::new(argument, size, alignment);
                let address = allocation.address();
                allocations.push((index, allocation));
                address
            }
            (_, None) => 0,
        };
        if let Argument::PrintBuffer(_) = argument {
            range.print_buffer = place;
        }
        slots.push(Slot::of(argument, place));
    }
    let local_size = local.size()?;
    range.local_memory_size = local_size as u64;

    let mut words = vec![0_u64; block::size(&slots) / 8];
    let bytes = block::bytes(address(words.as_mut_ptr()), &range, &slots, &|_, _, _| [0; 2]);
    cast_slice_mut(&mut words).copy_from_slice(&bytes);
    let time = execute(&Frame {
        addresses: Addresses::of(address(words.as_mut_ptr())),
        groups,
        local_memory: &|_| local_memory(local_size),
    })?;

    let mut outputs = vec![Vec::new(); launch.arguments.len()];
    for (index, mut allocation) in allocations {
        let argument = &launch.arguments[index];
        if argument.is_read_back() {
            outputs[index] = allocation.output(argument);
            if let Argument::PrintBuffer(_) = argument {
                allocation.bytes[allocation.contents.start..][..outputs[index].len()].fill(0);
                SPARE_PRINT_BUFFER.set(allocation.bytes);
            }
        }
    }
    Ok((time, outputs))
}
