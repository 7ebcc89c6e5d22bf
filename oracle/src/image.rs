//! 2D image reads and writes, from the equations of "Image Addressing and Filtering".

use clforge_catalog::image::{Addressing, ChannelType, Filter, Layout, Sampler};
use clforge_catalog::{Conversion, Rounding, Scalar};

use crate::float::Format;
use crate::{convert, integer_value};

/// An RGBA image: the bits of each stored channel, row by row.
pub struct Image<'a> {
    /// The size and format.
    pub layout: Layout,
    /// Four for each pixel.
    pub channels: &'a [u64],
}

/// What a read gives, before it is rounded to the colour's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red, green, blue and alpha.
    pub values: [f64; 4],
    /// For each, the largest magnitude among the pixels that went into it.
    pub scale: [f64; 4],
}

/// The pixels along one axis that a read takes, each with its weight.
fn taps(sampler: Sampler, s: f32, size: u32) -> Vec<(i64, f64)> {
    let (extent, last) = (size as f32, i64::from(size) - 1);
    let u = match sampler.addressing {
        Addressing::Repeat => (s - s.floor()) * extent,
        Addressing::MirroredRepeat => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * extent,
        _ if sampler.normalized => s * extent,
        _ => s,
    };
    let address = |i: i64| match sampler.addressing {
        Addressing::None => i,
        Addressing::Clamp => i.clamp(-1, last + 1),
        Addressing::ClampToEdge | Addressing::MirroredRepeat => i.clamp(0, last),
        Addressing::Repeat => i.rem_euclid(last + 1),
    };
    if sampler.filter == Filter::Nearest {
        return vec![(address(u.floor() as i64), 1.0)];
    }
    let centred = f64::from(u - 0.5);
    let (first, fraction) = (centred.floor() as i64, centred - centred.floor());
    vec![(address(first), 1.0 - fraction), (address(first.saturating_add(1)), fraction)]
}

impl Image<'_> {
    fn pixel(&self, x: i64, y: i64) -> Option<[f64; 4]> {
        let Layout { width, height, channel_type, .. } = self.layout;
        let inside = (0..width.into()).contains(&x) && (0..height.into()).contains(&y);
        inside.then(|| {
            std::array::from_fn(|channel| {
                let bits = self.channels[4 * (y * i64::from(width) + x) as usize + channel];
                match channel_type {
                    ChannelType::UnormInt8 => bits as f64 / 255.0,
                    ChannelType::Float => Format::of(Scalar::Float).value(bits),
                    _ => integer_value(channel_type.storage(), bits) as f64,
                }
            })
        })
    }

    /// The colour at `(s, t)`, or `None` where the specification leaves it undefined: coordinates
    /// that are not finite, or pixels outside the image under `CLK_ADDRESS_NONE`.
    pub fn read(&self, sampler: Sampler, [s, t]: [f32; 2]) -> Option<Color> {
        if !(s * self.layout.width as f32).is_finite()
            || !(t * self.layout.height as f32).is_finite()
        {
            return None;
        }
        // A sum that starts at -0 keeps the sign of a lone zero.
        let mut color = Color { values: [-0.0; 4], scale: [0.0; 4] };
        for (y, row_weight) in taps(sampler, t, self.layout.height) {
            for (x, column_weight) in taps(sampler, s, self.layout.width) {
                let border = (sampler.addressing == Addressing::Clamp).then_some([0.0; 4]);
                for (channel, value) in self.pixel(x, y).or(border)?.into_iter().enumerate() {
                    color.values[channel] += column_weight * row_weight * value;
                    color.scale[channel] = color.scale[channel].max(value.abs());
                }
            }
        }
        Some(color)
    }
}

/// The channel that a write stores for the bits of one component of its colour. For UNORM_INT8 this
/// is the specification's preferred conversion.
pub fn written(channel_type: ChannelType, color: u64) -> u64 {
    let (from, to) = (channel_type.color(), channel_type.storage());
    let bits = match channel_type {
        ChannelType::UnormInt8 => (f32::from_bits(color as u32) * 255.0).to_bits().into(),
        _ => color,
    };
    convert(Conversion { from, to, saturate: true, rounding: Rounding::Rte }, bits)
        .unwrap_or_default()
}
