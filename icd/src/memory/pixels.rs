//! The commands that read, write, copy and fill images.

use std::sync::Arc;

use clforge_catalog::image::Shape;

use super::block::{Block, Place};
use super::image::has_slices;
use super::{HostUse, Memory, color};
use crate::cl::*;
use crate::command::Command;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{Host, In};
use crate::queue::Queue;

/// Validates a region of an image, and returns its memory. The layers of a 1D array count as rows, as in the API.
pub(super) fn block(
    queue: &Queue,
    image: &Arc<Memory>,
    host: HostUse,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Block> {
    let layout = image.image_layout()?;
    queue.context.owns(image)?;
    image.flags.allow(host)?;
    let both = origin.three().zip(region.three());
    let (mut start, mut size) =
        both.or_fail(CL_INVALID_VALUE, "an origin or the region is null")?;

    // The mip level follows the coordinates in `origin`, and so may be a fourth element.
    let axes = layout.shape.dimensions() + usize::from(layout.shape.is_array());
    let mut number = 0;
    if layout.levels > 1 {
        number = origin.at(axes).unwrap_or(0);
        start.iter_mut().skip(axes).take(1).for_each(|level| *level = 0);
    }
    let level = layout.each_level().nth(number);
    let level = level.or_fail(CL_INVALID_MIP_LEVEL, "the image lacks that mip level")?;
    let ([width, rows, slices, _], [pixel, row, slice, _]) = (level.extent, level.pitches);
    let (extent, pitches) = match layout.shape {
        Shape::D1Array => ([width, slices, 1], [slice, 0]),
        _ => ([width, rows, slices], [row, slice]),
    };
    let fits = (0..3).all(|axis| start[axis].saturating_add(size[axis]) <= extent[axis] as usize);
    ensure(fits, CL_INVALID_VALUE, "the region is out of bounds")?;
    start[0] = level.start + start[0] * pixel;
    size[0] *= pixel;
    Place::new(start, size, pitches)?.within(&image.bytes())
}

/// The region of host memory that `block` of `image` is copied to or from.
fn on_host(image: &Memory, block: &Block, row: usize, slice: usize, host: Host) -> Result<Block> {
    let shape = image.image_layout()?.shape;
    ensure(has_slices(shape) || slice == 0, CL_INVALID_VALUE, "the image has no slices")?;
    let pitches = match shape {
        Shape::D1Array if slice != 0 => [slice, 0],
        _ => [row, slice],
    };
    Place::new([0; 3], block.place.size, pitches)?.at(host)
}

pub(crate) fn read(
    queue: &Queue,
    image: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row: usize,
    slice: usize,
    host: Host,
) -> Result<Command> {
    let source = block(queue, &image, HostUse::Read, origin, region)?;
    let target = on_host(&image, &source, row, slice, host)?;
    Ok(Block::transfer(CL_COMMAND_READ_IMAGE, source, target).blocking(is_blocking))
}

pub(crate) fn write(
    queue: &Queue,
    image: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row: usize,
    slice: usize,
    host: Host,
) -> Result<Command> {
    let target = block(queue, &image, HostUse::Write, origin, region)?;
    let source = on_host(&image, &target, row, slice, host)?;
    Ok(Block::transfer(CL_COMMAND_WRITE_IMAGE, source, target).blocking(is_blocking))
}

pub(crate) fn copy(
    queue: &Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    from: In<usize>,
    to: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let is_alike = source.image_layout()?.format == target.image_layout()?.format;
    ensure(is_alike, CL_IMAGE_FORMAT_MISMATCH, "the images have different formats")?;
    let block = |image, origin| block(queue, image, HostUse::None, origin, region);
    Block::copy(CL_COMMAND_COPY_IMAGE, block(&source, from)?, block(&target, to)?)
}

/// A region of an image, and the region of a buffer that holds the same pixels without padding.
fn beside_buffer(
    queue: &Queue,
    image: &Arc<Memory>,
    origin: In<usize>,
    region: In<usize>,
    buffer: &Arc<Memory>,
    offset: usize,
) -> Result<(Block, Block)> {
    let is_view = image.parent.as_ref().is_some_and(|parent| Arc::ptr_eq(parent, buffer));
    ensure(!is_view, CL_INVALID_MEM_OBJECT, "the image is a view of the buffer")?;
    let bytes = buffer.buffer_for(queue, HostUse::None)?;
    let pixels = block(queue, image, HostUse::None, origin, region)?;
    let packed = Place::new([offset, 0, 0], pixels.place.size, [0; 2])?.within(&bytes)?;
    Ok((pixels, packed))
}

pub(crate) fn copy_to_buffer(
    queue: &Queue,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: In<usize>,
    region: In<usize>,
    offset: usize,
) -> Result<Command> {
    let (pixels, packed) = beside_buffer(queue, &image, origin, region, &buffer, offset)?;
    Ok(Block::transfer(CL_COMMAND_COPY_IMAGE_TO_BUFFER, pixels, packed))
}

pub(crate) fn copy_from_buffer(
    queue: &Queue,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: usize,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let (pixels, packed) = beside_buffer(queue, &image, origin, region, &buffer, offset)?;
    Ok(Block::transfer(CL_COMMAND_COPY_BUFFER_TO_IMAGE, packed, pixels))
}

pub(crate) fn fill(
    queue: &Queue,
    image: Arc<Memory>,
    color: Host,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let block = block(queue, &image, HostUse::None, origin, region)?;
    let (format, target) = (image.image_layout()?.format, queue.context.device.target);
    let color = color.bytes(if format.order.is_depth() { 4 } else { 16 })?.to_vec();
    Ok(Command::new(CL_COMMAND_FILL_IMAGE, move || {
        block.fill(&color::to_pixel(target, format, color)?);
        Ok(())
    }))
}
