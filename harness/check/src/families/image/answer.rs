//! The expected result of one call of an image builtin, and its tolerances.

use clforge_catalog::image::{Addressing, ChannelType, Filter, Layout, Level, Sampler};
use clforge_catalog::{ImageUnit, Rounding, Scalar};
use clforge_oracle::float::Format;
use clforge_oracle::image::{Color, Image, cube_face, nearest_layer, units};
use clforge_oracle::integer_value;

use super::signature::{Call, Operation, Role, Signature};

const EPSILON: f64 = f32::EPSILON as f64;
/// The error bound that clforge promises for linear filtering, as a fraction of the largest pixel that is read.
const FILTER_ERROR: f64 = 8.0 * EPSILON;
/// The error bound of a GPU's hardware filter for each pixel that it reads, as a fraction of the largest pixel. The
/// hardware's weights and its level of detail have eight fractional bits.
const TEXTURE_ERROR: f64 = 1.0 / 256.0;
/// The promised bound of a level of detail that comes from gradients.
const LOD_ERROR: f64 = 32.0 * EPSILON;

/// The expected value of one lane. A result must be the nearest to `value`, or else within an absolute tolerance of it.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub(super) value: f64,
    pub(super) promised: f64,
    /// The specification's tolerance. It is infinite where the result is left open, and `value` is clforge's choice.
    pub(super) specified: f64,
}

impl Answer {
    /// The bits of the `scalar` that is nearest to the expected value.
    pub(super) fn right(&self, scalar: Scalar) -> u64 {
        if scalar.is_float() {
            Format::of(scalar).canonical(Format::of(scalar).nearest(self.value))
        } else {
            self.value as i64 as u64 & scalar.mask()
        }
    }

    /// The error of a floating-point result, in ULPs of its type.
    pub(super) fn ulps(&self, scalar: Scalar, bits: u64) -> f64 {
        let (format, right) = (Format::of(scalar), self.right(scalar));
        let below = (right & !format.sign()).clamp(1, format.infinity() - 1) - 1;
        let error = (format.value(bits) - self.value).abs()
            / (format.value(below + 1) - format.value(below));
        if error.is_finite() {
            error
        } else if bits == right {
            0.0
        } else {
            f64::MAX
        }
    }

    /// Describes how a result exceeds `tolerance`, if it does.
    pub(super) fn breach(&self, scalar: Scalar, bits: u64, tolerance: f64) -> Option<String> {
        let got = match scalar {
            // Measure infinity as the smallest number that rounds to it.
            Scalar::Half => Format::of(scalar).value(bits).clamp(-65520.0, 65520.0),
            _ if scalar.is_float() => Format::of(scalar).value(bits),
            _ => integer_value(scalar, bits) as f64,
        };
        match tolerance {
            _ if bits == self.right(scalar) || tolerance == f64::INFINITY => None,
            0.0 => Some("the result must be exact".into()),
            _ if (got - self.value).abs() <= tolerance => None,
            _ => Some(format!("the result is not within {tolerance:.3e} of {}", self.value)),
        }
    }
}

/// The pixel that integer coordinates name, or else the nearest one.
pub(super) struct Place {
    level: Level,
    at: [u32; 4],
    is_moved: bool,
}

impl Place {
    /// The offset of the pixel, if the coordinates lie inside the image.
    pub(super) fn offset(&self) -> Option<usize> {
        (!self.is_moved).then(|| self.level.offset(self.at))
    }
}

pub(super) fn place(signature: &Signature, layout: &Layout, call: &Call) -> Place {
    let mut is_moved = false;
    let mut index = |role: Role, lane: usize, count: u32| {
        let asked = signature.find(call, role).map_or(0, |lanes| lanes[lane] as i32);
        let inside = asked.clamp(0, count as i32 - 1);
        is_moved |= inside != asked;
        inside as u32
    };
    let (level, dimensions) =
        (layout.level(index(Role::Level, 0, layout.levels)), layout.shape.dimensions());
    let mut at = [0, 0, 0, index(Role::Sample, 0, layout.samples)];
    (0..dimensions).for_each(|axis| at[axis] = index(Role::Index, axis, level.extent[axis]));
    let faces = if signature.is_cube { 6 } else { 1 };
    if signature.is_array {
        at[2] = faces * index(Role::Index, dimensions, layout.layers / faces);
    }
    at[2] += index(Role::Face, 0, faces);
    Place { level, at, is_moved }
}

/// The colour of a write, as the bits of floats, ints or uints.
pub(super) fn color(signature: &Signature, call: &Call) -> Option<[u64; 4]> {
    let [half, float] = [Scalar::Half, Scalar::Float].map(Format::of);
    let widen = |bits| match signature.value.scalar {
        Scalar::Half => half.convert(bits, float, Rounding::Rte),
        _ => bits,
    };
    Some(signature.find(call, Role::Color)?.map(widen))
}

fn query(name: &str, layout: &Layout) -> Color {
    let answer = match name {
        "get_image_dim" => {
            return [layout.width, layout.height, layout.depth, 0].map(f64::from).into();
        }
        "get_image_width" => layout.width,
        "get_image_height" => layout.height,
        "get_image_depth" => layout.depth,
        "get_image_array_size" => layout.layers,
        "get_image_num_mip_levels" => layout.levels,
        "get_image_num_samples" => layout.samples,
        "get_image_channel_order" => layout.format.order as u32,
        "get_image_channel_data_type" => layout.format.channel_type as u32,
        "clforge_get_cube_array_size" => layout.layers / 6,
        _ => unreachable!("{name} is no image query"),
    };
    [answer.into(); 4].into()
}

/// The colour of a read with a sampler. `shift` is added to a level of detail that comes from gradients.
///
/// A limit of the sampler can lie halfway between two levels, and hardware may take either for the nearest. So a shift of
/// a whole step of the limits moves those too.
fn sample(
    signature: &Signature,
    image: Image,
    mut sampler: Sampler,
    call: &Call,
    shift: f64,
) -> Option<Color> {
    let floats = |lanes: [u64; 4]| lanes.map(|bits| f32::from_bits(bits as u32));
    let xyz = |[x, y, z, _]: [f32; 4]| [x, y, z];
    let point = if signature.has(Role::Index) {
        call[0].map(|bits| bits as i32 as f32)
    } else {
        floats(call[0])
    };
    let layer = |lane: usize, count| {
        if signature.is_array { nearest_layer(point[lane], count) } else { Some(0) }
    };
    let (at, layer) = if signature.is_cube {
        let (face, [s, t]) = cube_face(xyz(point))?;
        sampler = Sampler { normalized: true, addressing: Addressing::ClampToEdge, ..sampler };
        ([s, t, 0.0], 6 * layer(3, image.layout.layers / 6)? + face)
    } else {
        (xyz(point), layer(image.layout.shape.dimensions(), image.layout.layers)?)
    };
    if sampler.mip_filter == Filter::Nearest {
        let steps = (shift / Sampler::LOD_STEP) as i16;
        sampler.lod_range = sampler.lod_range.map(|limit| limit.saturating_add_signed(steps));
    }
    let lod = match call[1..] {
        [lod] => Some(floats(lod)[0].into()),
        [dx, dy] => Some(image.lod(sampler, [dx, dy].map(|lanes| xyz(floats(lanes))))? + shift),
        _ => None,
    };
    match signature.operation {
        Operation::Gather(component) => image.gather(sampler, at, component),
        _ => image.sample(sampler, at, layer, lod),
    }
}

/// The expected value of each lane of a read or a query, or `None` if neither the specification nor clforge defines it.
///
/// The specification bounds only the conversion of a channel. For filters the conformance suite's
/// tolerance stands in.
pub(super) fn read(
    signature: &Signature,
    image: Image,
    sampler: Option<Sampler>,
    call: &Call,
    filter: Option<ImageUnit>,
) -> Option<[Answer; 4]> {
    let mut doubt = [0.0_f64; 4];
    let (color, is_specified) = match (signature.operation, sampler) {
        (Operation::Query(name), _) => (query(name, image.layout), true),
        (_, None) => {
            let Place { level, at, is_moved } = place(signature, image.layout, call);
            (image.pixel(&level, at.map(i64::from))?.into(), !is_moved)
        }
        (_, Some(mut sampler)) => {
            let defined = sample(signature, image, sampler, call, 0.0);
            if sampler.addressing == Addressing::None {
                sampler.addressing = Addressing::ClampToEdge;
            }
            let mut color = defined.or_else(|| sample(signature, image, sampler, call, 0.0))?;
            let lod_error = match filter {
                None | Some(ImageUnit::Nvidia) => LOD_ERROR,
                Some(ImageUnit::Amd | ImageUnit::Driver) => TEXTURE_ERROR,
            };
            for shift in
                [-lod_error, lod_error].into_iter().filter(|_| signature.has(Role::Gradient))
            {
                let other = sample(signature, image, sampler, call, shift)?;
                for (lane, doubt) in doubt.iter_mut().enumerate() {
                    // A read of the other level has that level's error.
                    color.scale[lane] = color.scale[lane].max(other.scale[lane]);
                    let (a, b) = (color.values[lane], other.values[lane]);
                    if a.to_bits() != b.to_bits() {
                        let gap = Some((a - b).abs()).filter(|gap| gap.is_finite())?;
                        *doubt = doubt
                            .max(gap + FILTER_ERROR * other.scale[lane])
                            .max(f64::MIN_POSITIVE);
                    }
                }
            }
            let needs_normalizing = call.len() > 1 && !signature.is_cube;
            (color, defined.is_some() && (sampler.normalized || !needs_normalizing))
        }
    };

    let (format, scalar) = (image.layout.format, signature.value.scalar);
    let step = units(format).into_iter().flatten().min().map_or(0.0, |unit| 1.0 / unit as f64);
    Some(std::array::from_fn(|lane| {
        let (value, scale) = (color.values[lane], color.scale[lane]);
        let is_converted = step > 0.0 && value.fract() != 0.0;
        let (mut promised, mut specified) = match () {
            _ if color.is_filtered => (
                FILTER_ERROR * scale + 8.0 * EPSILON * f64::from(f32::MIN_POSITIVE),
                scale / 128.0 + step + f64::from(f32::MIN_POSITIVE),
            ),
            // Allow half a quantisation step of the sRGB curve where it is flattest, and more for larger values.
            _ if is_converted && format.order.is_srgb() => {
                (0.0, (0.5 * step / 12.92).max(0.5 * step * value))
            }
            _ if is_converted => (0.0, 1.5 * EPSILON * value.abs()),
            _ => (0.0, 0.0),
        };
        if filter.is_some() {
            let taps = f64::from(1 << image.layout.shape.dimensions());
            let least = if format.channel_type == ChannelType::HalfFloat {
                0.5_f64.powi(24)
            } else {
                f32::MIN_POSITIVE.into()
            };
            promised += taps * TEXTURE_ERROR * scale + step + least;
            specified = specified.max(promised);
        }
        // A half result is the float result rounded a second time, which adds to the error.
        if scalar == Scalar::Half && specified > 0.0 {
            let gap = libm::ldexp(1.0, libm::ilogb(value.abs() + promised).max(-14) - 10);
            promised += 0.5 * gap + 0.5 * EPSILON * value.abs();
            specified += 1.5 * gap;
        }
        let specified = if is_specified { specified + doubt[lane] } else { f64::INFINITY };
        Answer { value, promised: promised + doubt[lane], specified }
    }))
}

#[cfg(test)]
mod tests {
    use clforge_catalog::Catalog;
    use clforge_catalog::image::{ChannelOrder, PixelFormat, Shape};

    use super::*;

    const AMD: Option<ImageUnit> = Some(ImageUnit::Amd);

    /// Whether this result passes for a level of zeros and a level of ones, where the zeros are the nearest. `greatest` is
    /// the sampler's limit on the level of detail.
    fn passes(gradient: [f32; 2], greatest: f64, filter: Option<ImageUnit>, result: f64) -> bool {
        let symbol = "_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_fS1_S1_";
        let signature = Signature::of(Catalog::get().by_spir_name(symbol).unwrap()).unwrap();
        let format = PixelFormat { order: ChannelOrder::R, channel_type: ChannelType::Float };
        let layout = Layout { width: 2, height: 2, levels: 2, ..Layout::new(Shape::D2, format) };
        let bytes = [0.0, 0.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes);
        let image = Image { layout: &layout, bytes: bytes.as_flattened() };
        let sampler = Sampler {
            lod_range: [0, (greatest / Sampler::LOD_STEP) as u16],
            ..Sampler::new(true, Addressing::ClampToEdge, Filter::Linear)
        };
        let call = [[0.5, 0.5], gradient, [0.0, 0.0]]
            .map(|[x, y]| [x.to_bits().into(), y.to_bits().into(), 0, 0]);
        let [red, ..] = read(&signature, image, Some(sampler), &call.into(), filter).unwrap();
        let scalar = signature.value.scalar;
        assert_eq!(red.value, 0.0);
        red.breach(scalar, Format::of(scalar).nearest(result), red.promised).is_none()
    }

    #[test]
    fn either_level_of_a_tie_may_have_its_own_error() {
        let halfway = [0.5, 0.499_999_9];
        assert!(passes(halfway, 1.0, AMD, 1.0 + TEXTURE_ERROR));
        assert!(!passes(halfway, 1.0, AMD, 1.0 + 5.0 * TEXTURE_ERROR));
        assert!(!passes(halfway, 1.0, None, 1.0 + TEXTURE_ERROR));
    }

    #[test]
    fn hardware_may_take_either_level_at_a_limit_that_is_a_tie() {
        let long = [4.0, 0.0];
        assert!(passes(long, 0.5, AMD, 1.0));
        assert!(!passes(long, 0.49, AMD, 1.0));
        assert!(!passes(long, 0.5, None, 1.0));
    }
}
