//! Maps and unmaps memory objects. A mapping is the object's own storage, so the commands copy nothing.

use std::sync::Arc;

use clforge_catalog::image::Shape;

use super::block::Place;
use super::image::has_slices;
use super::{HostUse, Memory, pixels};
use crate::cl::*;
use crate::command::Command;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{Host, In, Out};
use crate::queue::Queue;

pub(super) fn validate_flags(flags: u64) -> Result {
    let is_valid = flags <= CL_MAP_READ | CL_MAP_WRITE || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure(is_valid, CL_INVALID_VALUE, "the flags are unknown, or exclude each other")
}

fn allow(memory: &Memory, flags: u64) -> Result {
    validate_flags(flags)?;
    let uses = [(CL_MAP_READ, HostUse::Read), (!CL_MAP_READ, HostUse::Write)];
    uses.iter()
        .filter(|(bits, _)| flags & bits != 0)
        .try_for_each(|&(_, to)| memory.flags.allow(to))
}

pub(crate) fn buffer(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    is_blocking: bool,
    flags: u64,
    offset: usize,
    size: usize,
    count: u32,
    list: In<cl_event>,
    event: Out<cl_event>,
) -> Result<Host> {
    let bytes = buffer.buffer_for(&queue, HostUse::None)?;
    ensure(size > 0, CL_INVALID_VALUE, "the region is empty")?;
    let start = Place::linear(offset, size).within(&bytes)?.start();
    allow(&buffer, flags)?;
    let command = Command::idle(CL_COMMAND_MAP_BUFFER, bytes).blocking(is_blocking);
    queue.enqueue(command, count, list, event)?;
    buffer.maps.lock().push(start);
    Ok(start)
}

pub(crate) fn image(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    is_blocking: bool,
    flags: u64,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    count: u32,
    list: In<cl_event>,
    event: Out<cl_event>,
) -> Result<Host> {
    let block = pixels::block(&queue, &image, HostUse::None, origin, region)?;
    let (shape, start, [row, slice]) =
        (image.image_layout()?.shape, block.start(), block.place.pitches);
    allow(&image, flags)?;
    let lacks_room = row_pitch.is_null() || has_slices(shape) && slice_pitch.is_null();
    ensure(!lacks_room, CL_INVALID_VALUE, "a pitch's pointer is null")?;
    let command = Command::idle(CL_COMMAND_MAP_IMAGE, block).blocking(is_blocking);
    queue.enqueue(command, count, list, event)?;
    row_pitch.set(row);
    slice_pitch.set(match shape {
        Shape::D1Array => row,
        _ if has_slices(shape) => slice,
        _ => 0,
    });
    image.maps.lock().push(start);
    Ok(start)
}

pub(crate) fn unmap(
    queue: Arc<Queue>,
    memory: Arc<Memory>,
    start: Host,
    count: u32,
    list: In<cl_event>,
    event: Out<cl_event>,
) -> Result {
    queue.context.owns(&memory)?;
    let mut maps = memory.maps.lock();
    let index = maps.iter().position(|&other| other == start);
    let index = index.or_fail(CL_INVALID_VALUE, "the object is not mapped at that address")?;
    queue.enqueue(
        Command::idle(CL_COMMAND_UNMAP_MEM_OBJECT, memory.clone()),
        count,
        list,
        event,
    )?;
    maps.swap_remove(index);
    Ok(())
}
