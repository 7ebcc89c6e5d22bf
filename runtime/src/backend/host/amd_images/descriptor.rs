//! Encodes AMD's descriptors of images (T#), buffers (V#) and samplers (S#), in the layout of ROCm's runtime.

use clforge_catalog::Target;
use clforge_catalog::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Layout, Sampler, Shape,
};

/// The alignment of an image's address, and of its rows.
pub(super) const ALIGNMENT: usize = 256;

/// The row pitch in pixels of a mip level that has this width.
pub(super) fn row_pixels(layout: &Layout, width: u32) -> u32 {
    width.next_multiple_of((ALIGNMENT / layout.format.size()) as u32)
}

/// Whether AMD's hardware supports an image's shape and format. The image's size is not checked.
pub fn has_descriptor(layout: &Layout) -> bool {
    // A buffer's descriptor has no sRGB format.
    !(layout.shape.is_multisample()
        || layout.shape == Shape::D1Buffer && layout.format.order.is_srgb())
        && order_codes(layout.format.order).is_some()
        && type_codes(layout.format.channel_type).is_some()
}

/// The swizzle of a channel order, and HSA's number for the order. The swizzle names the stored channel or the constant
/// that red, green, blue and alpha each read.
fn order_codes(order: ChannelOrder) -> Option<(&'static str, u32)> {
    use ChannelOrder::*;
    Some(match order {
        A => ("000x", 0),
        R => ("x001", 1),
        Rg => ("xy01", 3),
        Ra => ("x00y", 5),
        Rgba => ("xyzw", 8),
        Bgra => ("zyxw", 9),
        Argb => ("yzwx", 10),
        Abgr => ("wzyx", 11),
        Srgba => ("xyzw", 14),
        Sbgra => ("zyxw", 15),
        Intensity => ("xxxx", 16),
        Luminance => ("xxx1", 17),
        Depth => ("x001", 18),
        _ => return None,
    })
}

/// The hardware's number format for a channel type, and HSA's number for that type.
fn type_codes(channel_type: ChannelType) -> Option<(u32, u32)> {
    use ChannelType::*;
    Some(match channel_type {
        SnormInt8 => (1, 0),
        SnormInt16 => (1, 1),
        UnormInt8 => (0, 2),
        UnormInt16 => (0, 3),
        SignedInt8 => (5, 8),
        SignedInt16 => (5, 9),
        SignedInt32 => (5, 10),
        UnsignedInt8 => (4, 11),
        UnsignedInt16 => (4, 12),
        UnsignedInt32 => (4, 13),
        HalfFloat => (7, 14),
        Float => (7, 15),
        _ => return None,
    })
}

/// Packs fields, each a bit offset and a value, into 32-bit words.
fn pack<const WORDS: usize>(fields: &[(usize, u64)]) -> [u32; WORDS] {
    let mut words = [0; WORDS];
    for &(first, value) in fields {
        for bit in (0..64).filter(|bit| value >> bit & 1 != 0).map(|bit| first + bit) {
            words[bit / 32] |= 1 << (bit % 32);
        }
    }
    words
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Generation {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

use Generation::{Gfx9, Gfx10, Gfx11, Gfx12};

impl Generation {
    pub(super) fn of(target: &Target) -> Self {
        match target.amd_generation() {
            ..=9 => Gfx9,
            10 => Gfx10,
            11 => Gfx11,
            _ => Gfx12,
        }
    }

    /// Whether this generation can describe the image. Other images are left to the library's portable code.
    pub(super) fn supports(self, layout: &Layout) -> bool {
        let (side, slices) = if self == Gfx12 { (1 << 16, 1 << 14) } else { (1 << 14, 1 << 13) };
        let [width, height, depth, _] = layout.level(0).extent;
        has_descriptor(layout)
            && (layout.shape == Shape::D1Buffer || (width.max(height) <= side && depth <= slices))
    }

    /// The format field of a descriptor. On gfx9 it has a data format and a number format. Later generations use a
    /// single code, which enumerates the number formats of each data format in turn.
    fn format(self, layout: &Layout, number: u32) -> u64 {
        let format = layout.format;
        let (bytes, is_srgb) = (format.channel_type.storage().size(), format.order.is_srgb());
        let [data, first_on_gfx10, first_since]: [u32; 3] = match (format.order.channels(), bytes) {
            (1, 1) => [1, 1, 1],
            (1, 2) => [2, 7, 7],
            (2, 1) => [3, 14, 14],
            (1, _) => [4, 20, 20],
            (2, 2) => [5, 23, 23],
            (_, 1) => [10, 56, 42],
            (2, _) => [11, 62, 48],
            (_, 2) => [12, 65, 51],
            _ => [14, 75, 61],
        };
        // That enumeration skips number format 6, and for 32-bit channels also the number formats below 4.
        let place = number.min(6) - if bytes == 4 { 4 } else { 0 };
        u64::from(match self {
            Gfx9 if layout.shape == Shape::D1Buffer => number | data << 3,
            Gfx9 => data | if is_srgb { 9 } else { number } << 6,
            Gfx10 if is_srgb => 130,
            Gfx10 => first_on_gfx10 + place,
            _ if is_srgb => 66,
            _ => first_since + place,
        })
    }

    /// The twelve descriptor words of an image whose pixels are at `address`. [`Self::holds`] must accept the image.
    pub(super) fn image(self, layout: &Layout, address: u64) -> Vec<u32> {
        let (lanes, order) = order_codes(layout.format.order).unwrap_or_default();
        let (number, channel_type) = type_codes(layout.format.channel_type).unwrap_or_default();
        let code = |lane| "01  xyzw".find(lane).unwrap_or_default() as u64;
        let select = lanes.chars().rev().fold(0, |codes, lane| codes << 3 | code(lane));
        let format = self.format(layout, number);
        let own = if layout.shape == Shape::D1Buffer {
            let stride = layout.format.size() as u64;
            vec![(0, address), (48, stride), (64, layout.width.into()), (108, format)]
        } else {
            self.texture(layout, address, format)
        };
        let appended = [(256, channel_type), (288, order), (320, layout.width)];
        let appended = appended.map(|(first, value)| (first, value.into()));
        pack::<12>(&[&own[..], &[(96, select)], &appended].concat()).into()
    }

    fn texture(self, layout: &Layout, address: u64, format: u64) -> Vec<(usize, u64)> {
        let kind = match (layout.shape.dimensions(), layout.shape.is_array()) {
            (1, false) => 8,
            (1, true) => 12,
            (2, false) => 9,
            (2, true) => 13,
            _ => 10,
        };
        let [width, height, slices, _] = layout.level(0).extent.map(|count| u64::from(count - 1));
        let (last_level, pitch) = (u64::from(layout.levels - 1), row_pixels(layout, layout.width));
        let [format_at, width_at, last_level_at, max_mip_at] = match self {
            Gfx9 => [52, 64, 112, 188],
            Gfx10 => [52, 62, 112, 164],
            Gfx11 => [52, 62, 112, 48],
            Gfx12 => [49, 62, 111, 44],
        };
        vec![
            (0, address >> 8),
            (format_at, format),
            (width_at, width),
            (78, height),
            (last_level_at, last_level),
            (max_mip_at, last_level),
            (124, kind),
            (128, slices),
            // Generations after gfx9 derive the pitch from the width.
            (141, if self == Gfx9 { u64::from(pitch - 1) } else { 0 }),
        ]
    }

    pub(super) fn sampler(self, sampler: Sampler) -> Vec<u32> {
        let mode = match sampler.addressing {
            Addressing::Repeat => 0,
            Addressing::MirroredRepeat => 1,
            Addressing::None | Addressing::ClampToEdge => 2,
            Addressing::Clamp => 6,
        };
        let lod_bits = if self == Gfx12 { 13 } else { 12 };
        let [least, greatest] =
            sampler.lod_range.map(|lod| u64::from(lod).min((1 << lod_bits) - 1));
        let [linear, joins_levels] =
            [sampler.filter, sampler.mip_filter].map(|filter| u64::from(filter == Filter::Linear));
        pack::<4>(&[
            (0, mode * 0o111),
            (15, (!sampler.normalized).into()),
            (32, least),
            (32 + lod_bits, greatest),
            (84, linear),
            (86, linear),
            (88, 1 + linear),
            (90, 1 + joins_levels),
        ])
        .into()
    }
}
