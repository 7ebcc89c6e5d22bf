//! The commands that read, write, copy and fill buffers.

use std::sync::Arc;

use clforge_catalog::abi::MAX_ALIGNMENT;

use super::block::{Block, Place};
use super::{HostUse, Memory};
use crate::cl::*;
use crate::command::Command;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{Bytes, Host, In};
use crate::queue::Queue;

pub(crate) fn read(
    queue: &Queue,
    buffer: Arc<Memory>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: Host,
) -> Result<Command> {
    let bytes = buffer.buffer_for(queue, HostUse::Read)?;
    let (source, target) = (Place::linear(offset, size), Place::linear(0, size).at(host)?);
    Ok(Block::transfer(CL_COMMAND_READ_BUFFER, source.within(&bytes)?, target)
        .blocking(is_blocking))
}

pub(crate) fn write(
    queue: &Queue,
    buffer: Arc<Memory>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: Host,
) -> Result<Command> {
    let bytes = buffer.buffer_for(queue, HostUse::Write)?;
    let (source, target) = (Place::linear(0, size).at(host)?, Place::linear(offset, size));
    Ok(Block::transfer(CL_COMMAND_WRITE_BUFFER, source, target.within(&bytes)?)
        .blocking(is_blocking))
}

pub(crate) fn copy(
    queue: &Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    from: usize,
    to: usize,
    size: usize,
) -> Result<Command> {
    let block = |buffer: Arc<Memory>, offset| {
        let bytes = buffer.buffer_for(queue, HostUse::None)?;
        Place::linear(offset, size).within(&bytes)
    };
    Block::copy(CL_COMMAND_COPY_BUFFER, block(source, from)?, block(target, to)?)
}

fn rectangle(origin: In<usize>, region: In<usize>, row: usize, slice: usize) -> Result<Place> {
    let both = origin.three().zip(region.three());
    let (origin, size) = both.or_fail(CL_INVALID_VALUE, "an origin or the region is null")?;
    let place = Place::new(origin, size, [row, slice])?;
    let is_whole = slice.is_multiple_of(place.pitches[0]);
    ensure(is_whole, CL_INVALID_VALUE, "a slice's pitch is not a multiple of a row's")?;
    Ok(place)
}

pub(crate) fn read_rectangle(
    queue: &Queue,
    buffer: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row: usize,
    slice: usize,
    host_row: usize,
    host_slice: usize,
    host: Host,
) -> Result<Command> {
    let bytes = buffer.buffer_for(queue, HostUse::Read)?;
    let source = rectangle(origin, region, row, slice)?.within(&bytes)?;
    let target = rectangle(host_origin, region, host_row, host_slice)?.at(host)?;
    Ok(Block::transfer(CL_COMMAND_READ_BUFFER_RECT, source, target).blocking(is_blocking))
}

pub(crate) fn write_rectangle(
    queue: &Queue,
    buffer: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row: usize,
    slice: usize,
    host_row: usize,
    host_slice: usize,
    host: Host,
) -> Result<Command> {
    let bytes = buffer.buffer_for(queue, HostUse::Write)?;
    let target = rectangle(origin, region, row, slice)?.within(&bytes)?;
    let source = rectangle(host_origin, region, host_row, host_slice)?.at(host)?;
    Ok(Block::transfer(CL_COMMAND_WRITE_BUFFER_RECT, source, target).blocking(is_blocking))
}

pub(crate) fn copy_rectangle(
    queue: &Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    from: In<usize>,
    to: In<usize>,
    region: In<usize>,
    from_row: usize,
    from_slice: usize,
    to_row: usize,
    to_slice: usize,
) -> Result<Command> {
    let block = |buffer: &Arc<Memory>, origin, row, slice| {
        let bytes = buffer.buffer_for(queue, HostUse::None)?;
        rectangle(origin, region, row, slice)?.within(&bytes)
    };
    let from = block(&source, from, from_row, from_slice)?;
    let to = block(&target, to, to_row, to_slice)?;
    let agrees = !Arc::ptr_eq(&source, &target) || from.place.pitches == to.place.pitches;
    ensure(agrees, CL_INVALID_VALUE, "a copy within a buffer has one pair of pitches")?;
    Block::copy(CL_COMMAND_COPY_BUFFER_RECT, from, to)
}

pub(crate) fn fill(
    queue: &Queue,
    buffer: Arc<Memory>,
    pattern: Host,
    length: usize,
    offset: usize,
    size: usize,
) -> Result<Command> {
    let bytes = buffer.buffer_for(queue, HostUse::None)?.part(offset, size)?;
    filling(CL_COMMAND_FILL_BUFFER, &bytes, offset, pattern, length)
}

/// A command that fills `bytes`, which lie at `offset`, with a pattern of `length` bytes.
pub(super) fn filling(
    kind: u32,
    bytes: &Bytes,
    offset: usize,
    pattern: Host,
    length: usize,
) -> Result<Command> {
    let size = bytes.size();
    let is_type = length.is_power_of_two() && length <= MAX_ALIGNMENT;
    ensure(is_type, CL_INVALID_VALUE, "the pattern has the size of no type")?;
    let is_whole = (offset | size).is_multiple_of(length);
    ensure(
        is_whole,
        CL_INVALID_VALUE,
        "the offset or the size is not a multiple of the pattern's",
    )?;
    let pattern = pattern.bytes(length)?.to_vec();
    let block = Place::linear(0, size).within(bytes)?;
    Ok(Command::new(kind, move || {
        block.fill(&pattern);
        Ok(())
    }))
}

pub(super) fn validate_migration(flags: u64) -> Result {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(flags & !known == 0, CL_INVALID_VALUE, "the flags are unknown")
}

pub(crate) fn migrate(queue: &Queue, count: u32, list: In<cl_mem>, flags: u64) -> Result<Command> {
    let objects: Vec<Arc<Memory>> = list.objects(count, CL_INVALID_VALUE)?;
    objects.iter().try_for_each(|object| queue.context.owns(object))?;
    validate_migration(flags)?;
    ensure(count > 0, CL_INVALID_VALUE, "there is no object to migrate")?;
    Ok(Command::idle(CL_COMMAND_MIGRATE_MEM_OBJECTS, objects))
}
