//! Converts images and samplers to and from the forms that the OpenCL API uses.

use clforge_catalog::image::{Addressing, Filter, Layout, PixelFormat, Sampler, Shape};
use opencl3::context::Context;
use opencl3::memory::{self as cl, CL_MEM_READ_WRITE};

use crate::error::Error;

pub(super) const PLAIN_ONLY: &str = "clforge gives a platform no image with mip levels or samples";

pub(super) fn object_type(shape: Shape) -> u32 {
    match (shape.dimensions(), shape.is_array()) {
        _ if shape == Shape::D1Buffer => cl::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        (1, false) => cl::CL_MEM_OBJECT_IMAGE1D,
        (1, true) => cl::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        (2, false) => cl::CL_MEM_OBJECT_IMAGE2D,
        (2, true) => cl::CL_MEM_OBJECT_IMAGE2D_ARRAY,
        _ => cl::CL_MEM_OBJECT_IMAGE3D,
    }
}

pub(super) fn formats(context: &Context) -> Vec<(Shape, PixelFormat)> {
    let of_shape = |shape: Shape| {
        let listed = context.get_supported_image_formats(CL_MEM_READ_WRITE, object_type(shape));
        let listed = listed.unwrap_or_default();
        let suits = move |format: &PixelFormat| {
            format.order.is_depth() == shape.is_depth()
                && listed.iter().any(|each| {
                    each.image_channel_order == format.order as u32
                        && each.image_channel_data_type == format.channel_type as u32
                })
        };
        PixelFormat::all().filter(suits).map(move |format| (shape, format))
    };
    Shape::ALL.into_iter().filter(|shape| !shape.is_multisample()).flat_map(of_shape).collect()
}

/// Copies an image's pixels without the padding between rows and slices.
pub(super) fn packed(layout: &Layout, memory: &[u8]) -> Vec<u8> {
    layout.offsets().flat_map(|at| &memory[at..][..layout.format.size()]).copied().collect()
}

/// Puts packed pixels back into an image's memory. The padding stays as it is.
pub(super) fn unpack(layout: &Layout, packed: &[u8], memory: &mut [u8]) {
    for (at, pixel) in layout.offsets().zip(packed.chunks(layout.format.size())) {
        memory[at..][..pixel.len()].copy_from_slice(pixel);
    }
}

/// Creates an OpenCL sampler. Its mipmap settings are ignored, as images on a platform have only one level.
pub(super) fn sampler(context: &Context, sampler: Sampler) -> Result<cl::Sampler, Error> {
    let addressing = match sampler.addressing {
        Addressing::None => cl::CL_ADDRESS_NONE,
        Addressing::ClampToEdge => cl::CL_ADDRESS_CLAMP_TO_EDGE,
        Addressing::Clamp => cl::CL_ADDRESS_CLAMP,
        Addressing::Repeat => cl::CL_ADDRESS_REPEAT,
        Addressing::MirroredRepeat => cl::CL_ADDRESS_MIRRORED_REPEAT,
    };
    let filter = match sampler.filter {
        Filter::Nearest => cl::CL_FILTER_NEAREST,
        Filter::Linear => cl::CL_FILTER_LINEAR,
    };
    Ok(cl::Sampler::create(context, sampler.normalized.into(), addressing, filter)?)
}
