//! Which images an NVIDIA GPU keeps in its own arrays, and which of those it filters. The others stay in plain
//! memory, for the portable code.

use clforge_catalog::image::{ChannelOrder, ChannelType, Layout};

/// The least among the GPUs from sm_75 on, for a layered array and for a volume.
const MOST_LAYERED: [u32; 3] = [32_768, 32_768, 2048];
const MOST_IN_VOLUME: [u32; 3] = [16_384; 3];

pub(crate) fn has_surface(layout: &Layout) -> bool {
    let most = if layout.depth > 1 { MOST_IN_VOLUME } else { MOST_LAYERED };
    let fits = layout.level(0).extent.into_iter().zip(most).all(|(size, most)| size <= most);
    layout.shape.has_levels() && layout.format.size().is_power_of_two() && fits
}

/// Whether a linear filter over the image is the hardware's, whose bits are its own.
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
