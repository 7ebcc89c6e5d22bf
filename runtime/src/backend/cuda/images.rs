//! Copies an image between host memory and CUDA arrays, with one array for each mip level.

use clforge_catalog::image::{ChannelType, Layout, Level};
use cudarc::driver::sys::CUarray_format::{self, *};

use super::arrays::{has_surface, has_texture};
use super::ffi::{Array, ArrayShape, Gpu};
use crate::error::Error;

const UNSIGNED: [CUarray_format; 3] =
    [CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32];

/// The element format and the channel count of an image's array. Without a texture, only the pixel size matters.
fn element(layout: &Layout) -> (CUarray_format, u32) {
    let (format, size) = (layout.format, layout.format.size());
    if !has_texture(layout) {
        return (UNSIGNED[size.min(4).ilog2() as usize], size.div_ceil(4) as u32);
    }
    let code = match format.channel_type {
        ChannelType::UnormInt8 => UNSIGNED[0],
        ChannelType::UnormInt16 => UNSIGNED[1],
        ChannelType::SnormInt8 => CU_AD_FORMAT_SIGNED_INT8,
        ChannelType::SnormInt16 => CU_AD_FORMAT_SIGNED_INT16,
        ChannelType::HalfFloat => CU_AD_FORMAT_HALF,
        _ => CU_AD_FORMAT_FLOAT,
    };
    (code, format.order.channels() as u32)
}

/// The array of each mip level. There are none if the image stays in plain memory.
pub(super) struct Levels(Vec<(Level, Array)>);

/// The byte range of each row of a mip level, within the image's memory.
fn rows(level: &Level) -> impl Iterator<Item = std::ops::Range<usize>> {
    let ([width, height, slices, _], level) = (level.extent, *level);
    let starts =
        (0..slices).flat_map(move |z| (0..height).map(move |y| level.offset([0, y, z, 0])));
    starts.map(move |start| start..start + width as usize * level.pitches[0])
}

impl Levels {
    pub(super) fn new(gpu: &'static Gpu, layout: &Layout, pixels: &[u8]) -> Result<Self, Error> {
        let (format, channels) = element(layout);
        let array = |level: Level| {
            let [width, height, slices, _] = level.extent.map(|size| size as usize);
            let shape = ArrayShape {
                extent: [width, height, slices],
                pixel_size: layout.format.size(),
                format,
                channels,
                is_volume: layout.depth > 1,
            };
            let packed: Vec<_> = rows(&level).flat_map(|row| &pixels[row]).copied().collect();
            Ok((level, Array::new(gpu, shape, has_texture(layout), &packed)?))
        };
        layout
            .each_level()
            .filter(|_| has_surface(layout))
            .map(array)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The handles of a mip level's surface and texture objects, with 0 for one that does not exist.
    pub(super) fn handles(&self, level: u32) -> [u64; 2] {
        self.0.get(level as usize).map_or([0; 2], |(_, array)| [array.surface, array.texture])
    }

    pub(super) fn read_into(&self, pixels: &mut [u8]) -> Result<(), Error> {
        for (level, array) in &self.0 {
            let (packed, mut at) = (array.read()?, 0);
            for row in rows(level) {
                pixels[row.clone()].copy_from_slice(&packed[at..at + row.len()]);
                at += row.len();
            }
        }
        Ok(())
    }
}
