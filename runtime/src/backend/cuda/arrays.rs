//! Decides which images are stored in CUDA arrays, and which of those the GPU filters in hardware. All other images
//! stay in linear memory, where the library's portable code accesses them.

use clforge_catalog::image::{ChannelOrder, ChannelType, Layout};

/// The largest extents of a layered array and of a 3D array that every GPU from sm_75 on supports.
const MOST_LAYERED: [u32; 3] = [32_768, 32_768, 2048];
const MOST_IN_VOLUME: [u32; 3] = [16_384; 3];

pub(crate) fn has_surface(layout: &Layout) -> bool {
    let most = if layout.depth > 1 { MOST_IN_VOLUME } else { MOST_LAYERED };
    let fits = layout.level(0).extent.into_iter().zip(most).all(|(size, most)| size <= most);
    layout.shape.has_levels() && layout.format.size().is_power_of_two() && fits
}

/// Whether an NVIDIA GPU filters this image with its texture unit, whose results may differ from the portable code's.
pub fn has_texture(layout: &Layout) -> bool {
    use ChannelType::{Float, HalfFloat, SnormInt8, SnormInt16, UnormInt8, UnormInt16};
    let format = layout.format;
    has_surface(layout)
        && matches!(
            format.channel_type,
            UnormInt8 | UnormInt16 | SnormInt8 | SnormInt16 | HalfFloat | Float
        )
        && !format.order.is_srgb()
        && format.order != ChannelOrder::DepthStencil
}
