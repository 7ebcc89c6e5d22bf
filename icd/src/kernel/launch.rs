//! The commands that run a kernel.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use clforge_catalog::abi::SUB_GROUP_SIZE;
use clforge_catalog::{Kernel as Compiled, Vectorization};
use clforge_runtime::{Argument, KERNEL_STACK, Launch, NdRange, printed_bytes};

use super::Kernel;
use super::binding::Binding;
use crate::cl::*;
use crate::command::Command;
use crate::device::{LOCAL_MEMORY, PRINT_BUFFER};
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::{self, In, Out};
use crate::program::executable::Executable;
use crate::queue::Queue;

fn read_range(
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: Option<In<usize>>,
) -> Result<NdRange> {
    let cause = "a range has 1 to 3 dimensions";
    ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION, cause)?;
    let dimensions = dimensions as usize;
    let read = |sizes: In<usize>, unused| {
        let size = |axis| if axis < dimensions { sizes.at(axis).unwrap_or(0) } else { unused };
        [0, 1, 2].map(|axis| size(axis) as u64)
    };
    let local = local.map(|local| read(local, 1));
    Ok(NdRange { dimensions, offset: read(offset, 0), global: read(global, 1), local })
}

pub(crate) fn range(
    queue: &Queue,
    kernel: Arc<Kernel>,
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
) -> Result<Command> {
    let range = read_range(dimensions, offset, global, Some(local).filter(|it| !it.is_null()))?;
    command(queue, &kernel, CL_COMMAND_NDRANGE_KERNEL, range)
}

/// Implements `clGetKernelSuggestedLocalWorkSize`: the local size that a kernel sees if its launch gives none.
pub(crate) fn suggest_local_size(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: Out<usize>,
) -> Result {
    arguments_of(&queue, &kernel)?;
    let range = read_range(dimensions, offset, global, None)?;
    let cause = "the global size is null or 0";
    ensure(!range.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE, cause)?;
    ensure(!local.is_null(), CL_INVALID_VALUE, "the result's pointer is null")?;
    validate_extent(&range)?;
    let sizes = local_size(&kernel, &range);
    (0..range.dimensions).for_each(|axis| local.set_at(axis, sizes[axis] as usize));
    Ok(())
}

pub(crate) fn task(queue: &Queue, kernel: Arc<Kernel>) -> Result<Command> {
    command(queue, &kernel, CL_COMMAND_TASK, NdRange { local: Some([1; 3]), ..NdRange::linear(1) })
}

/// Chooses the local size when the application gives none. A small range gets smaller work-groups, so that many cores
/// can share it, provided that they still fill the vector lanes. The choice ignores the number of cores, as a kernel's
/// results may depend on the local size.
fn chosen_group(range: &NdRange, most: u64) -> [u64; 3] {
    const GROUPS: u64 = 64;
    let share = range.global.iter().product::<u64>() / GROUPS;
    let split = range.uniform_group(most.min(share.max(2 * u64::from(SUB_GROUP_SIZE))));
    if split[0].is_multiple_of(SUB_GROUP_SIZE.into()) { split } else { range.uniform_group(most) }
}

/// Chooses the local size for a kernel that has no use for work-groups. They are then only the units in which the threads
/// share the work, and need not divide the range. Each has whole vectors.
fn share_of_work(range: &NdRange, kernel: &Compiled) -> [u64; 3] {
    const SHARES: u64 = 256;
    let (width, dimension) = match kernel.vectorization {
        Some(Vectorization::Vector { width, dimension }) if range.global[dimension] > 1 => {
            (width.into(), dimension)
        }
        _ => (1, 0),
    };
    let items = (range.items() / SHARES).clamp(1, NdRange::MAX_GROUP_SIZE);
    let mut local = [1; 3];
    local[dimension] = items.next_multiple_of(width).min(range.global[dimension]);
    local
}

fn local_size(kernel: &Kernel, range: &NdRange) -> [u64; 3] {
    let given = range.local.or(kernel.interface().kernel.required_group_size);
    given.unwrap_or_else(|| chosen_group(range, kernel.max_group_size() as u64))
}

fn product(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

fn validate_extent(range: &NdRange) -> Result {
    let cause = "a launch has at most 2^40 work-items";
    ensure(product(range.global) <= NdRange::MAX_ITEMS, CL_INVALID_GLOBAL_WORK_SIZE, cause)?;
    let fits = (0..3).all(|axis| range.offset[axis].checked_add(range.global[axis]).is_some());
    ensure(fits, CL_INVALID_GLOBAL_OFFSET, "the offset takes ids past 2^64")
}

/// Validates a non-empty range, and fills in its local size.
fn validate_range(kernel: &Kernel, range: NdRange) -> Result<NdRange> {
    validate_extent(&range)?;
    let (interface, most) = (kernel.interface(), kernel.max_group_size() as u64);
    let required = interface.kernel.required_group_size;
    if range.local.or(required).is_none()
        && interface.kernel.ignores_groups
        && most == NdRange::MAX_GROUP_SIZE
    {
        return Ok(NdRange { local: Some(share_of_work(&range, &interface.kernel)), ..range });
    }
    let local = local_size(kernel, &range);
    let fits = local.iter().all(|&size| size <= NdRange::MAX_GROUP_SIZE);
    ensure(fits, CL_INVALID_WORK_ITEM_SIZE, "a local size is over CL_DEVICE_MAX_WORK_ITEM_SIZES")?;
    let group = |holds, cause| ensure(holds, CL_INVALID_WORK_GROUP_SIZE, cause);
    group(
        (1..=most).contains(&product(local)),
        "the group is empty, or over CL_KERNEL_WORK_GROUP_SIZE",
    )?;
    group(
        required.is_none_or(|sizes| sizes == local),
        "the local size is not reqd_work_group_size",
    )?;
    let divides = (0..3).all(|axis| range.global[axis].is_multiple_of(local[axis]));
    let cause = "the local size must divide the global one, unless the kernel is built for OpenCL C 2.0 or later";
    group(divides || !interface.has_uniform_groups, cause)?;
    Ok(NdRange { local: Some(local), ..range })
}

fn arguments_of(queue: &Queue, kernel: &Arc<Kernel>) -> Result<Vec<Argument>> {
    queue.context.owns(kernel)?;
    let held = |binding: &Option<Binding>| binding.as_ref()?.argument(&queue.context);
    let arguments = kernel.arguments.lock().iter().map(held).collect::<Option<Vec<_>>>();
    let cause = "an argument has not been set, or its object has been released";
    arguments.or_fail(CL_INVALID_KERNEL_ARGS, cause)
}

fn command(queue: &Queue, kernel: &Arc<Kernel>, kind: u32, range: NdRange) -> Result<Command> {
    let mut arguments = arguments_of(queue, kernel)?;
    if range.global.contains(&0) {
        return Ok(Command::idle(kind, ()));
    }
    let range = validate_range(kernel, range)?;
    let cause = "the kernel needs more than CL_DEVICE_LOCAL_MEM_SIZE";
    ensure(kernel.local_memory() <= LOCAL_MEMORY, CL_OUT_OF_RESOURCES, cause)?;
    let cause = "the private memory of one work-item is too large for a thread's stack";
    let fits = kernel.interface().kernel.stack.of_one_item() <= KERNEL_STACK;
    ensure(fits, CL_OUT_OF_RESOURCES, cause)?;
    let Compiled { name, prints, .. } = &kernel.interface().kernel;
    arguments.extend(prints.then_some(Argument::PrintBuffer(PRINT_BUFFER)));
    let (launch, executable) =
        (Launch::new(name.clone(), range, arguments), kernel.executable.clone());
    let has_indirect_access = kernel.has_indirect_access.load(Ordering::Relaxed);
    let access = has_indirect_access.then(|| queue.context.allocations.indirect_access());
    Ok(Command::new(kind, move || {
        let _until_the_end = access;
        run(&executable, &launch)
    }))
}

fn run(executable: &Executable, launch: &Launch) -> Result {
    let outputs = executable.program.run(launch).map_err(Error::with(CL_OUT_OF_RESOURCES))?;
    // The print buffer is the last argument, and no other has an output.
    let printed = outputs.last().map(|buffer| printed_bytes(buffer)).unwrap_or_default();
    if !printed.is_empty() {
        ffi::print(&printed);
    }
    Ok(())
}
