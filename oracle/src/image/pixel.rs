//! Conversions between a pixel's bytes and its colour, from the specification's "Conversion Rules"
//! and its tables of channel orders and types.

use clforge_catalog::image::{ChannelOrder, ChannelType, PixelFormat};
use clforge_catalog::{Conversion, Rounding, Scalar};

use crate::float::Format;
use crate::{convert, integer_value};

/// One letter for each channel, in storage order: `r`, `g`, `b` or `a` for a component, `I` for
/// intensity, `L` for luminance, `x` for an ignored channel and `s` for a stencil.
fn letters(order: ChannelOrder) -> &'static str {
    use ChannelOrder::*;
    match order {
        R | Depth => "r",
        A => "a",
        Rg => "rg",
        Ra => "ra",
        Rgb | Srgb => "rgb",
        Rgba | Srgba => "rgba",
        Bgra | Sbgra => "bgra",
        Argb => "argb",
        Abgr => "abgr",
        Intensity => "I",
        Luminance => "L",
        Rx => "rx",
        Rgx => "rgx",
        Rgbx | Srgbx => "rgbx",
        DepthStencil => "rs",
    }
}

/// The colour components that a read fills from this channel. A write stores the first of them.
fn components(letter: char) -> &'static [usize] {
    match letter {
        'r' => &[0],
        'g' => &[1],
        'b' => &[2],
        'a' => &[3],
        'I' => &[0, 1, 2, 3],
        'L' => &[0, 1, 2],
        _ => &[],
    }
}

/// The bit field of one channel, in a pixel that is read as a little-endian integer.
#[derive(Clone, Copy)]
struct Field {
    letter: char,
    lowest: u32,
    bits: u32,
}

impl Field {
    fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The stored value that stands for 1 in a normalised type.
    fn unit(self, channel_type: ChannelType) -> u64 {
        self.mask() >> u32::from(channel_type.storage().is_signed())
    }
}

fn fields(format: PixelFormat) -> impl Iterator<Item = Field> {
    // The highest and the lowest bit of each channel.
    let packed: &[(u32, u32)] = match format.channel_type {
        ChannelType::UnormShort565 => &[(15, 11), (10, 5), (4, 0)],
        ChannelType::UnormShort555 => &[(14, 10), (9, 5), (4, 0)],
        ChannelType::UnormInt101010 => &[(29, 20), (19, 10), (9, 0)],
        ChannelType::UnormInt1010102 => &[(31, 22), (21, 12), (11, 2), (1, 0)],
        ChannelType::UnormInt24 => &[(23, 0), (31, 24)],
        _ => &[],
    };
    let bits = format.channel_type.storage().bits();
    letters(format.order).chars().zip(0..).filter_map(move |(letter, index)| match packed {
        [] => Some(Field { letter, lowest: index * bits, bits }),
        _ => packed.get(index as usize).map(|&(highest, lowest)| Field {
            letter,
            lowest,
            bits: highest + 1 - lowest,
        }),
    })
}

fn little_endian(pixel: &[u8]) -> u128 {
    pixel.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte))
}

/// Decodes an sRGB value, given as the stored byte divided by 255, to a linear colour.
pub fn srgb_to_linear(c: f64) -> f64 {
    if c <= 0.04045 { c / 12.92 } else { libm::pow((c + 0.055) / 1.055, 2.4) }
}

fn linear_to_srgb(c: f64) -> f64 {
    match c {
        1.0.. => 1.0,
        0.0031308.. => 1.055 * libm::pow(c, 1.0 / 2.4) - 0.055,
        0.0.. => 12.92 * c,
        _ => 0.0,
    }
}

/// The stored value that stands for 1 in each component, where the format has such a value.
pub fn units(format: PixelFormat) -> [Option<u64>; 4] {
    let (ty, mut units) = (format.channel_type, [None; 4]);
    for field in fields(format).filter(|_| ty.color().is_float() && !ty.storage().is_float()) {
        components(field.letter).iter().for_each(|&index| units[index] = Some(field.unit(ty)));
    }
    units
}

/// The border colour of `CLK_ADDRESS_CLAMP`. The specification omits the sRGB order, which is
/// treated like RGB here.
pub(super) fn border(order: ChannelOrder) -> [f64; 4] {
    [0.0, 0.0, 0.0, if letters(order).contains(['a', 'x', 'I']) { 0.0 } else { 1.0 }]
}

/// The exact colour of a pixel.
pub fn decode(format: PixelFormat, pixel: &[u8]) -> [f64; 4] {
    let (ty, pixel, mut color) = (format.channel_type, little_endian(pixel), [0.0, 0.0, 0.0, 1.0]);
    for field in fields(format) {
        let bits = (pixel >> field.lowest) as u64 & field.mask();
        let value = if ty.storage().is_float() {
            Format::of(ty.storage()).value(bits)
        } else if ty.color().is_float() {
            (integer_value(ty.storage(), bits) as i64 as f64 / field.unit(ty) as f64).max(-1.0)
        } else {
            integer_value(ty.storage(), bits) as i64 as f64
        };
        let is_srgb_encoded = format.order.is_srgb() && field.letter != 'a';
        for &index in components(field.letter) {
            color[index] = if is_srgb_encoded { srgb_to_linear(value) } else { value };
        }
    }
    color
}

/// Stores a colour, given as the bits of floats, ints or uints, by the specification's preferred
/// conversions. A stencil keeps its value, and an ignored channel becomes 0.
pub fn encode(format: PixelFormat, color: [u64; 4], pixel: &mut [u8]) {
    let ty = format.channel_type;
    let (from, to) = (ty.color(), ty.storage());
    let conversion = Conversion { from, to, saturate: !to.is_float(), rounding: Rounding::Rte };
    let channel = |field: Field, bits: u64| {
        let real = f32::from_bits(bits as u32);
        if format.order.is_srgb() && field.letter != 'a' {
            (linear_to_srgb(real.into()) * 255.0 + 0.5).floor() as u64
        } else if from == Scalar::Float && !to.is_float() {
            let scaled = real * field.unit(ty) as f32;
            convert(conversion, scaled.to_bits().into()).unwrap_or_default().min(field.mask())
        } else {
            convert(conversion, bits).unwrap_or_default()
        }
    };
    let stored = fields(format).map(|field| match (field.letter, components(field.letter)) {
        ('s', _) => little_endian(pixel) & u128::from(field.mask()) << field.lowest,
        (_, []) => 0,
        (_, [first, ..]) => u128::from(channel(field, color[*first])) << field.lowest,
    });
    let bytes = stored.sum::<u128>().to_le_bytes();
    pixel.copy_from_slice(&bytes[..pixel.len()]);
}

/// Whether a channel of the format gives this component of a colour.
pub fn has_component(format: PixelFormat, component: usize) -> bool {
    fields(format).any(|field| components(field.letter).contains(&component))
}

/// Whether the specification allows a write of `color` to store `pixel`, given that [`encode`]
/// stores `preferred`. A normalised channel may be off by 0.6 of a step, a half may be rounded
/// toward zero, a subnormal may be flushed to zero, and an ignored channel may hold anything.
pub fn may_store(format: PixelFormat, color: [u64; 4], preferred: &[u8], pixel: &[u8]) -> bool {
    let (ty, storage) = (format.channel_type, format.channel_type.storage());
    fields(format).all(|field| {
        let [right, got] = [preferred, pixel]
            .map(|bytes| (little_endian(bytes) >> field.lowest) as u64 & field.mask());
        let [first, ..] = *components(field.letter) else {
            return field.letter == 'x' || got == right;
        };
        let real = f64::from(f32::from_bits(color[first] as u32));
        if storage.is_float() {
            let (format, float) = (Format::of(storage), Format::of(Scalar::Float));
            let truncated = float.convert(color[first], format, Rounding::Rtz);
            [right, truncated].map(|bits| format.canonical(bits)).contains(&format.canonical(got))
                || (truncated & format.infinity() == 0 && format.value(got) == 0.0)
        } else if ty.color().is_float() && !real.is_nan() {
            let is_srgb_encoded = format.order.is_srgb() && field.letter != 'a';
            let least = if storage.is_signed() { -1.0 } else { 0.0 };
            let value = if is_srgb_encoded { linear_to_srgb(real) } else { real.clamp(least, 1.0) };
            let unit = field.unit(ty) as f64;
            // The most negative value of a signed type also stands for -1.
            got == right
                || ((integer_value(storage, got) as f64).max(-unit) - value * unit).abs() <= 0.6
        } else {
            got == right
        }
    })
}
