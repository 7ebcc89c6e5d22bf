//! Shared virtual memory. The device is the host's own CPU, so every pointer is valid in a kernel, and mapping and
//! migration do nothing.

use std::ffi::c_void;
use std::sync::Arc;

use super::block::{Block, Place};
use super::{map, transfer};
use crate::cl::*;
use crate::command::{Command, Role};
use crate::context::Context;
use crate::device::max_allocation;
use crate::error::{Result, ensure};
use crate::ffi::{Bytes, Host, In, OnFree};
use crate::handle;
use crate::queue::Queue;

pub(crate) fn allocate(
    context: Arc<Context>,
    flags: u64,
    size: usize,
    alignment: u32,
) -> Result<Host> {
    let access = flags & !(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    let is_valid = [0, CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY].contains(&access)
        && flags - access != CL_MEM_SVM_ATOMICS;
    ensure(is_valid, CL_INVALID_VALUE, "the flags are unknown, or exclude each other")?;
    Ok(context.allocations.add(storage(size, alignment)?, None))
}

/// Checks the size and the alignment of an allocation, and makes it. An alignment of 0 suits any type.
pub(super) fn storage(size: usize, alignment: u32) -> Result<Bytes> {
    ensure(alignment.count_ones() <= 1, CL_INVALID_VALUE, "the alignment is no power of two")?;
    let cause = "the size is 0, or over CL_DEVICE_MAX_MEM_ALLOC_SIZE";
    ensure((1..=max_allocation()).contains(&size), CL_INVALID_BUFFER_SIZE, cause)?;
    Bytes::aligned(size, alignment as usize)
}

pub(crate) fn free(context: Arc<Context>, pointer: Host) -> Result {
    release(&context, pointer, false)
}

pub(super) fn release(context: &Context, pointer: Host, waits: bool) -> Result {
    let is_freed = pointer.is_null() || context.allocations.free(pointer, waits);
    ensure(is_freed, CL_INVALID_VALUE, "no allocation of this context starts at the pointer")
}

pub(crate) fn free_later(
    queue: &Queue,
    count: u32,
    list: In<*mut c_void>,
    callback: Option<OnFree>,
    data: Host,
) -> Result<Command> {
    let pointers = list.list(count, CL_INVALID_VALUE)?;
    let pointers = Vec::from_iter(pointers.iter().map(|it| Host(it.expose_provenance())));
    let queue = handle::find::<Queue>(handle::raw(queue).addr())?;
    Ok(Command::new(CL_COMMAND_SVM_FREE, move || match callback {
        Some(callback) => {
            callback(handle::raw(&*queue), &pointers, data);
            Ok(())
        }
        None => pointers.iter().try_for_each(|&it| release(&queue.context, it, false)),
    }))
}

/// The bytes at a pointer. If it points into an allocation, they must end within it, and they keep it alive.
fn bytes_at(queue: &Queue, pointer: Host, size: usize) -> Result<Bytes> {
    match queue.context.allocations.find(pointer) {
        Some(allocation) => {
            let part = allocation.bytes.part(pointer.0 - allocation.bytes.address(), size)?;
            Ok(part.holding(allocation))
        }
        None => pointer.bytes(size),
    }
}

/// Implements `clEnqueueSVMMemcpy` and `clEnqueueMemcpyINTEL`.
pub(crate) fn copy<const KIND: u32>(
    queue: &Queue,
    is_blocking: bool,
    to: Host,
    from: Host,
    size: usize,
) -> Result<Command> {
    if size == 0 && !to.is_null() && !from.is_null() {
        return Ok(Command::idle(KIND, ()).blocking(is_blocking));
    }
    let block = |pointer| Place::linear(0, size).within(&bytes_at(queue, pointer, size)?);
    let is_allocated = |pointer| queue.context.allocations.find(pointer).is_some();
    let role = if is_allocated(to) && !is_allocated(from) { Role::Write } else { Role::Read };
    Ok(Command { role, ..Block::copy(KIND, block(from)?, block(to)?)?.blocking(is_blocking) })
}

/// Implements `clEnqueueSVMMemFill` and `clEnqueueMemFillINTEL`.
pub(crate) fn fill<const KIND: u32>(
    queue: &Queue,
    to: Host,
    pattern: Host,
    length: usize,
    size: usize,
) -> Result<Command> {
    transfer::filling(KIND, &bytes_at(queue, to, size)?, to.0, pattern, length)
}

pub(crate) fn map(
    queue: &Queue,
    is_blocking: bool,
    flags: u64,
    pointer: Host,
    size: usize,
) -> Result<Command> {
    map::validate_flags(flags)?;
    ensure(size > 0, CL_INVALID_VALUE, "the region is empty")?;
    Ok(Command::idle(CL_COMMAND_SVM_MAP, bytes_at(queue, pointer, size)?).blocking(is_blocking))
}

pub(crate) fn unmap(queue: &Queue, pointer: Host) -> Result<Command> {
    Ok(Command::idle(CL_COMMAND_SVM_UNMAP, bytes_at(queue, pointer, 0)?))
}

pub(crate) fn migrate(
    queue: &Queue,
    count: u32,
    list: In<*const c_void>,
    sizes: In<usize>,
    flags: u64,
) -> Result<Command> {
    transfer::validate_migration(flags)?;
    ensure(count > 0, CL_INVALID_VALUE, "there is no memory to migrate")?;
    for (index, pointer) in list.list(count, CL_INVALID_VALUE)?.into_iter().enumerate() {
        if let Some(size @ 1..) = sizes.at(index) {
            bytes_at(queue, Host(pointer.expose_provenance()), size)?;
        }
    }
    Ok(Command::idle(CL_COMMAND_SVM_MIGRATE_MEM, ()))
}
