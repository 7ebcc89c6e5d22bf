//! The image types and formats that the device supports, and their conversion to and from the C API.

use std::sync::Arc;

use clforge_catalog::Scalar;
use clforge_catalog::image::{ChannelOrder, PixelFormat, Shape};

use super::Flags;
use crate::cl::*;
use crate::context::Context;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{In, Out};

/// Each image type, with its shape for colour formats and its shape for the channel order `CL_DEPTH`.
const TYPES: [(cl_mem_object_type, Shape, Option<Shape>); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, Shape::D1, None),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, Shape::D1Array, None),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::D1Buffer, None),
    (CL_MEM_OBJECT_IMAGE2D, Shape::D2, Some(Shape::D2Depth)),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, Shape::D2Array, Some(Shape::D2ArrayDepth)),
    (CL_MEM_OBJECT_IMAGE3D, Shape::D3, None),
];

pub(super) fn type_of(shape: Shape) -> cl_mem_object_type {
    let found = TYPES.iter().find(|&&(_, color, depth)| color == shape || depth == Some(shape));
    found.map_or(0, |&(ty, ..)| ty)
}

/// The shape of an image of this type and format, or `None` if the device does not support the pair. Fails with `code`
/// if the type is unknown.
pub(super) fn shape_of(ty: u32, format: PixelFormat, code: cl_int) -> Result<Option<Shape>> {
    use ChannelOrder::*;
    let found = TYPES.iter().find(|&&(other, ..)| other == ty);
    let &(_, color, depth) = found.or_fail(code, "there is no such type of image")?;
    // The library handles more formats, but Khronos's specifications and tests disagree on their layout or border
    // colour.
    let is_offered = match format.order {
        Depth => return Ok(depth),
        R | A | Rg | Ra | Rgba | Srgba | Sbgra => true,
        Rgb => format.channel_type.is_packed(),
        Bgra | Argb | Abgr => format.size() == 4,
        Intensity | Luminance => format.channel_type.color() == Scalar::Float,
        Rx | Rgx | Rgbx | Srgb | Srgbx | DepthStencil => false,
    };
    Ok(is_offered.then_some(color))
}

pub(super) fn to_c(format: PixelFormat) -> cl_image_format {
    cl_image_format {
        image_channel_order: format.order as u32,
        image_channel_data_type: format.channel_type as u32,
    }
}

pub(super) fn from_c(format: In<cl_image_format>) -> Result<PixelFormat> {
    let key =
        |format: cl_image_format| (format.image_channel_order, format.image_channel_data_type);
    let found = PixelFormat::all().find(|&each| Some(key(to_c(each))) == format.at(0).map(key));
    found.or_fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null, or not one of OpenCL's")
}

pub(crate) fn list(
    _: Arc<Context>,
    flags: u64,
    ty: cl_mem_object_type,
    room: u32,
    list: Out<cl_image_format>,
    count: Out<u32>,
) -> Result {
    Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    ensure(room > 0 || list.is_null(), CL_INVALID_VALUE, "the list has no room")?;
    let mut found = 0;
    for format in PixelFormat::all() {
        if shape_of(ty, format, CL_INVALID_VALUE)?.is_some() {
            if found < room {
                list.set_at(found as usize, to_c(format));
            }
            found += 1;
        }
    }
    count.set(found);
    Ok(())
}
