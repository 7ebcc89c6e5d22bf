//! Creates images, and implements `clGetImageInfo`.

use std::ptr;
use std::sync::Arc;

use clforge_catalog::image::{ChannelOrder, Layout, PixelFormat, Shape};

use super::block::Place;
use super::{Flags, Memory, formats};
use crate::cl::*;
use crate::context::Context;
use crate::device::*;
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::{Bytes, Host, In};
use crate::handle;
use crate::info::{Value, unknown};
use crate::properties::Properties;

/// Validates a `cl_image_desc`, and converts it to a layout with the given pitches.
fn layout_of(format: PixelFormat, given: &cl_image_desc) -> Result<Layout> {
    let shape = formats::shape_of(given.image_type, format, CL_INVALID_IMAGE_DESCRIPTOR)?
        .or_fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "this type of image cannot have that format")?;
    let side = match shape {
        Shape::D1Buffer => MAX_BUFFER_PIXELS,
        Shape::D3 => MAX_VOLUME_SIDE,
        _ => MAX_IMAGE_SIDE,
    };
    let within = |is_used: bool, count: usize, range: std::ops::RangeInclusive<usize>, unused| {
        let cause = "a size or a pitch is 0, or over the device's limit";
        ensure(!is_used || range.contains(&count), CL_INVALID_IMAGE_SIZE, cause)?;
        Ok(if is_used { count as u32 } else { unused })
    };
    let any_pitch = || 0..=u32::MAX as usize;
    let layout = Layout {
        width: within(true, given.image_width, 1..=side, 1)?,
        height: within(shape.dimensions() > 1, given.image_height, 1..=side, 1)?,
        depth: within(shape.dimensions() > 2, given.image_depth, 1..=side, 1)?,
        layers: within(shape.is_array(), given.image_array_size, 1..=MAX_IMAGE_LAYERS, 1)?,
        row_pitch: within(shape != Shape::D1Buffer, given.image_row_pitch, any_pitch(), 0)?,
        slice_pitch: within(has_slices(shape), given.image_slice_pitch, any_pitch(), 0)?,
        levels: given.num_mip_levels.max(1),
        ..Layout::new(shape, format)
    };
    layout.validate().map_err(Error::with(CL_INVALID_IMAGE_DESCRIPTOR))?;
    let [_, row, slice, _] = layout.level(0).pitches;
    let cause = "it has samples, or a slice's pitch is not a multiple of a row's";
    ensure(given.num_samples == 0 && slice % row == 0, CL_INVALID_IMAGE_DESCRIPTOR, cause)?;
    Ok(layout)
}

pub(super) fn has_slices(shape: Shape) -> bool {
    shape.is_array() || shape == Shape::D3
}

/// The region that covers the whole of an image with one mip level.
fn whole(layout: &Layout) -> Result<Place> {
    let level = layout.level(0);
    let ([width, rows, slices, _], [pixel, row, slice, _]) = (level.extent, level.pitches);
    Place::new([0; 3], [width as usize * pixel, rows as usize, slices as usize], [row, slice])
}

fn own_storage(flags: Flags, given: Layout, host: Host) -> Result<(Bytes, Layout)> {
    let tight = Layout { row_pitch: 0, slice_pitch: 0, ..given };
    let suits = if host.is_null() { given == tight } else { given.levels == 1 };
    let cause = "only an image of the program's memory has pitches, and it has no mip levels";
    ensure(suits, CL_INVALID_IMAGE_DESCRIPTOR, cause)?;
    let cause = "the image is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE";
    ensure(tight.size() <= max_allocation(), CL_INVALID_IMAGE_SIZE, cause)?;
    if flags.has(CL_MEM_USE_HOST_PTR) {
        return Ok((host.bytes(given.size())?, given));
    }
    let storage = Bytes::new(tight.size())?;
    if flags.has(CL_MEM_COPY_HOST_PTR) {
        whole(&tight)?.within(&storage)?.copy_from(&whole(&given)?.at(host)?);
    }
    Ok((storage, tight))
}

/// The layout of an image that views a buffer, or that views a 2D image with another channel order.
fn view_of(parent: &Memory, given: Layout) -> Result<Layout> {
    use ChannelOrder::*;
    let is_flat = |shape| formats::type_of(shape) == CL_MEM_OBJECT_IMAGE2D;
    let can_be_one = match parent.layout {
        Some(other) => is_flat(given.shape) && is_flat(other.shape) && other.levels == 1,
        None => is_flat(given.shape) || given.shape == Shape::D1Buffer,
    };
    let cause = "an image of that type, or with mip levels, cannot be a view of that object";
    ensure(can_be_one && given.levels == 1, CL_INVALID_IMAGE_DESCRIPTOR, cause)?;
    let Some(other) = parent.layout else { return Ok(given) };

    let plain = |format: PixelFormat| match format.order {
        Srgba => (Rgba, format.channel_type),
        Sbgra => (Bgra, format.channel_type),
        Depth => (R, format.channel_type),
        order => (order, format.channel_type),
    };
    let cause = "the format is not compatible with the other image's";
    ensure(plain(given.format) == plain(other.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, cause)?;
    let is_alike = (given.width, given.height) == (other.width, other.height);
    ensure(is_alike, CL_INVALID_IMAGE_DESCRIPTOR, "the size is not the other image's")?;
    Ok(Layout { row_pitch: other.row_pitch, ..given })
}

fn new(
    context: Arc<Context>,
    properties: Properties,
    flags: u64,
    format: In<cl_image_format>,
    description: Option<cl_image_desc>,
    host: Host,
) -> Result<Arc<Memory>> {
    let flags = flags & !CL_MEM_KERNEL_READ_AND_WRITE;
    Flags::new(flags)?;
    let format = formats::from_c(format)?;
    let description =
        description.or_fail(CL_INVALID_IMAGE_DESCRIPTOR, "the description is null")?;
    let (given, parent) = (layout_of(format, &description)?, description.memory());
    if parent.is_null() && given.shape != Shape::D1Buffer {
        let flags = Flags::with_pointer(flags, host)?;
        let (storage, layout) = own_storage(flags, given, host)?;
        return Ok(Memory::new(context, flags, properties, storage, None, Some(layout)));
    }
    let parent: Arc<Memory> = handle::find(parent.addr())
        .map_err(|error| Error { code: CL_INVALID_IMAGE_DESCRIPTOR, ..error })?;
    context.owns(&parent)?;
    let (flags, layout) = (parent.flags.of_view(flags)?, view_of(&parent, given)?);
    ensure(host.is_null(), CL_INVALID_HOST_PTR, "a view has its parent's memory")?;
    let storage = parent.storage.part(0, layout.size()).ok();
    let storage = storage.or_fail(CL_INVALID_IMAGE_SIZE, "the image is larger than its buffer")?;
    Ok(Memory::new(context, flags, properties, storage, Some(parent), Some(layout)))
}

pub(crate) fn create(
    context: Arc<Context>,
    flags: u64,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Host,
) -> Result<Arc<Memory>> {
    new(context, Properties::default(), flags, format, description.at(0), host)
}

pub(crate) fn create_with_properties(
    context: Arc<Context>,
    list: In<u64>,
    flags: u64,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Host,
) -> Result<Arc<Memory>> {
    let properties = Properties::read(list, &[], CL_INVALID_PROPERTY)?;
    new(context, properties, flags, format, description.at(0), host)
}

/// Creates an image for the calls of OpenCL 1.1. They take no descriptor, so they return `CL_INVALID_IMAGE_SIZE` in
/// place of `CL_INVALID_IMAGE_DESCRIPTOR`.
fn create_bare(
    context: Arc<Context>,
    flags: u64,
    format: In<cl_image_format>,
    image_type: u32,
    [image_width, image_height, image_depth, image_row_pitch, image_slice_pitch]: [usize; 5],
    host: Host,
) -> Result<Arc<Memory>> {
    let description = cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth,
        image_array_size: 0,
        image_row_pitch,
        image_slice_pitch,
        num_mip_levels: 0,
        num_samples: 0,
        __bindgen_anon_1: _cl_image_desc__bindgen_ty_1 { mem_object: ptr::null_mut() },
    };
    new(context, Properties::default(), flags, format, Some(description), host).map_err(|error| {
        let is_size = error.code == CL_INVALID_IMAGE_DESCRIPTOR;
        Error { code: if is_size { CL_INVALID_IMAGE_SIZE } else { error.code }, ..error }
    })
}

pub(crate) fn create_2d(
    context: Arc<Context>,
    flags: u64,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row: usize,
    host: Host,
) -> Result<Arc<Memory>> {
    create_bare(context, flags, format, CL_MEM_OBJECT_IMAGE2D, [width, height, 1, row, 0], host)
}

pub(crate) fn create_3d(
    context: Arc<Context>,
    flags: u64,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row: usize,
    slice: usize,
    host: Host,
) -> Result<Arc<Memory>> {
    let sizes = [width, height, depth, row, slice];
    create_bare(context, flags, format, CL_MEM_OBJECT_IMAGE3D, sizes, host)
}

pub(crate) fn info(image: Arc<Memory>, query: u32) -> Result<Value> {
    let layout = image.image_layout()?;
    let (shape, [pixel, row, slice, _]) = (layout.shape, layout.level(0).pitches);
    let size = |is_used: bool, count: u32| Value::from(if is_used { count as usize } else { 0 });
    Ok(match query {
        CL_IMAGE_FORMAT => {
            Value::list(&[layout.format.order as u32, layout.format.channel_type as u32])
        }
        CL_IMAGE_ELEMENT_SIZE => pixel.into(),
        CL_IMAGE_ROW_PITCH => row.into(),
        CL_IMAGE_SLICE_PITCH => if has_slices(shape) { slice } else { 0 }.into(),
        CL_IMAGE_WIDTH => size(true, layout.width),
        CL_IMAGE_HEIGHT => size(shape.dimensions() > 1, layout.height),
        CL_IMAGE_DEPTH => size(shape.dimensions() > 2, layout.depth),
        CL_IMAGE_ARRAY_SIZE => size(shape.is_array(), layout.layers),
        CL_IMAGE_BUFFER => image.parent.as_ref().filter(|parent| parent.layout.is_none()).into(),
        CL_IMAGE_NUM_MIP_LEVELS => if layout.levels > 1 { layout.levels } else { 0 }.into(),
        CL_IMAGE_NUM_SAMPLES => 0_u32.into(),
        _ => return unknown(query),
    })
}
