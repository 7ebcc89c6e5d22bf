//! Draws the pictures for a report, as PNG files in Base64.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clforge_case::picture::encoded;
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_trace::View;

use crate::tolerance::steps;

/// The size limit of a picture. A larger one would make the report's page too heavy to open.
const MAX_PIXELS: usize = 1 << 22;

pub(crate) fn of(layout: &Layout, memory: &[u8]) -> Option<String> {
    let file =
        (layout.pixels() <= MAX_PIXELS).then(|| encoded(Path::new(""), layout, memory).ok())??;
    Some(BASE64_STANDARD.encode(file))
}

/// Draws the difference of two images: black where they agree, and elsewhere from red to yellow by the logarithm of the
/// distance in ULPs or integer units.
pub(crate) fn difference(view: &View, [a, b]: [&[u64]; 2]) -> Option<String> {
    let of_pixel = |(a, b): (&[u64], &[u64])| {
        a.iter().zip(b).map(|(&a, &b)| steps(view.ty.scalar, [a, b])).max().unwrap_or(0)
    };
    let layout = view.layout?;
    let distances: Vec<_> =
        a.chunks(view.lanes()).zip(b.chunks(view.lanes())).map(of_pixel).collect();
    let range = (*distances.iter().max()? as f64).ln().max(1.0);
    let color = |&distance: &u64| {
        if distance == 0 {
            [0, 0, 0, 255]
        } else {
            [255, 64 + (191.0 * (distance as f64).ln() / range) as u8, 48, 255]
        }
    };
    let format = PixelFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt8 };
    let shape = if layout.shape.is_depth() { Shape::D2Array } else { layout.shape };
    of(
        &Layout { shape, format, row_pitch: 0, slice_pitch: 0, ..layout },
        &distances.iter().flat_map(color).collect::<Vec<_>>(),
    )
}
