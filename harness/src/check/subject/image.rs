//! Reads, writes and queries of 2D images, for each format and each sampler that suits the overload.

use clforge_catalog::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Layout, Sampler, Shape,
};
use clforge_catalog::{Numeric, Overload, Scalar, Type, Width};
use clforge_oracle::float::Format;
use clforge_oracle::image::{self as oracle, Color};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use super::{Round, Subject};
use crate::inputs::Inputs;
use crate::values::{pack, show};

/// Powers of two, odd sizes, a single pixel, and one that holds every 8-bit value.
const SIZES: [(u32, u32); 4] = [(1, 1), (8, 4), (7, 5), (13, 31)];
const READS: usize = 400;
const FLOAT: Format = Format::of(Scalar::Float);

/// How a read with no sampler behaves.
const UNSAMPLED: Sampler =
    Sampler { normalized: false, addressing: Addressing::None, filter: Filter::Nearest };

#[derive(Clone, Copy)]
enum Kind {
    Read { coordinate: Numeric, color: Numeric, sampled: bool },
    Write { color: Numeric },
    Query { result: Numeric },
}

pub(super) struct Image {
    overload: &'static Overload,
    kind: Kind,
    cases: Vec<(Layout, Sampler)>,
    seed: u64,
}

fn answer(query: &str, layout: Layout) -> Option<Vec<u32>> {
    Some(match query {
        "get_image_width" => vec![layout.width],
        "get_image_height" => vec![layout.height],
        "get_image_dim" => vec![layout.width, layout.height],
        "get_image_channel_order" => vec![layout.order as u32],
        "get_image_channel_data_type" => vec![layout.channel_type as u32],
        _ => return None,
    })
}

impl Image {
    pub(super) fn new(overload: &'static Overload, seed: u64) -> Option<Self> {
        let [Type::Image(Shape::D2, _), ref rest @ ..] = overload.parameters[..] else {
            return None;
        };
        let kind = match (overload.result, rest) {
            (Type::Numeric(result), []) => Kind::Query { result },
            (Type::Numeric(color), &[Type::Numeric(coordinate)]) => {
                Kind::Read { coordinate, color, sampled: false }
            }
            (Type::Numeric(color), &[Type::Sampler, Type::Numeric(coordinate)]) => {
                Kind::Read { coordinate, color, sampled: true }
            }
            (Type::Void, &[_, Type::Numeric(color)]) => Kind::Write { color },
            _ => return None,
        };
        let samplers: Vec<_> = match kind {
            // Integer coordinates cannot be normalised, and only float colours at float coordinates are filtered.
            Kind::Read { coordinate, color, sampled: true } => Sampler::all()
                .filter(|sampler| coordinate.scalar.is_float() || !sampler.normalized)
                .filter(|sampler| {
                    sampler.filter == Filter::Nearest
                        || (coordinate.scalar.is_float() && color.scalar.is_float())
                })
                .collect(),
            _ => vec![UNSAMPLED],
        };
        let layouts = ChannelType::NAMED.into_iter().flat_map(|(_, channel_type)| {
            SIZES.map(|(width, height)| Layout {
                width,
                height,
                order: ChannelOrder::Rgba,
                channel_type,
            })
        });
        let suits = |layout: &Layout| match kind {
            Kind::Read { color, .. } | Kind::Write { color } => {
                layout.channel_type.color() == color.scalar
            }
            Kind::Query { .. } => answer(&overload.name, *layout).is_some(),
        };
        let cases: Vec<_> = layouts
            .filter(suits)
            .flat_map(|layout| samplers.iter().map(move |&sampler| (layout, sampler)))
            .collect();
        (!cases.is_empty()).then_some(Self { overload, kind, cases, seed })
    }
}

impl Subject for Image {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let image = overload.parameters[0];
        let (parameters, body) = match self.kind {
            Kind::Read { coordinate, color, sampled } => (
                format!(
                    "global {color} *out, {image} image, sampler_t sampler, global {coordinate} *at"
                ),
                format!(
                    "out[i] = {builtin}(image, {}at[i]);",
                    if sampled { "sampler, " } else { "" }
                ),
            ),
            Kind::Write { color } => (
                format!("{image} image, global int2 *at, global {color} *colors"),
                format!("{builtin}(image, at[i], colors[i]);"),
            ),
            Kind::Query { result } => (
                format!("global {result} *out, {image} image"),
                format!("out[i] = {builtin}(image);"),
            ),
        };
        format!("({parameters}) {{ size_t i = get_global_id(0); {body} }}")
    }

    fn rounds(&self) -> u64 {
        self.cases.len() as u64
    }

    fn round(&self, index: u64) -> Box<dyn Round + '_> {
        let (layout, sampler) = self.cases[index as usize];
        let inputs = |scalar| Inputs::new(self.seed, &self.name(), index, scalar);
        Box::new(match self.kind {
            Kind::Read { coordinate, color, .. } => {
                let channels =
                    channels(&mut inputs(layout.channel_type.storage()), layout, sampler.filter);
                read(
                    layout,
                    &channels,
                    sampler,
                    coordinate,
                    coordinates(&mut inputs(coordinate.scalar), coordinate.scalar, layout, sampler),
                    color,
                )
            }
            Kind::Write { color } => write(&mut inputs(color.scalar), layout, color),
            Kind::Query { result } => Fixed {
                range: NdRange::linear(1),
                arguments: vec![
                    Argument::Output(result.size()),
                    image(layout, &vec![0; 4 * layout.pixels()], false),
                ],
                ty: result,
                copies: true,
                expected: answer(&self.overload.name, layout)
                    .into_iter()
                    .flatten()
                    .map(|value| Expected::Bits(value.into()))
                    .collect(),
                describe: Box::new(move |_| show_layout(layout)),
            },
        })
    }
}

fn show_layout(layout: Layout) -> String {
    format!("a {} x {} {:?} image", layout.width, layout.height, layout.channel_type)
}

fn image(layout: Layout, channels: &[u64], read_back: bool) -> Argument {
    Argument::Image {
        layout,
        pixels: pack(layout.channel_type.storage().into(), channels),
        read_back,
    }
}

fn channels(inputs: &mut Inputs, layout: Layout, filter: Filter) -> Vec<u64> {
    let count = 4 * layout.pixels();
    match layout.channel_type.storage() {
        // Filtering what is not finite is undefined.
        Scalar::Float if filter == Filter::Linear => {
            (0..count).map(|_| inputs.uniform(-100.0, 100.0)).collect()
        }
        Scalar::Char | Scalar::UChar => {
            (0..count as u64).map(|index| (index * 37 + index / 256 + 11) % 256).collect()
        }
        _ => (0..count).map(|_| inputs.bits()).collect(),
    }
}

/// Coordinates inside and around the image: anywhere, on the pixels' edges and centres, and wild.
fn coordinates(inputs: &mut Inputs, scalar: Scalar, layout: Layout, sampler: Sampler) -> Vec<u64> {
    let coordinate = |index: usize| {
        let size = f64::from(if index.is_multiple_of(2) { layout.width } else { layout.height });
        let (low, high) = if index % 4 < 2 { (0.0, size) } else { (-2.5 * size, 3.5 * size) };
        let in_pixels = match inputs.below(16) {
            0 => return inputs.bits(),
            1 => {
                let edge = inputs.below(inputs.edges().len());
                return inputs.edges()[edge];
            }
            2..=6 => (2.0 * inputs.real(low, high)).round() / 2.0,
            _ => inputs.real(low, high),
        };
        match scalar {
            Scalar::Float => {
                FLOAT.nearest(if sampler.normalized { in_pixels / size } else { in_pixels })
            }
            _ => in_pixels.floor() as i64 as u64 & scalar.mask(),
        }
    };
    (0..2 * READS).map(coordinate).collect()
}

/// The specification bounds only the conversion of a channel. For filters the conformance suite's
/// tolerance stands in.
fn expected_channel(color: Color, channel: usize, layout: Layout, filter: Filter) -> Expected {
    let (value, scale) = (color.values[channel], color.scale[channel]);
    let epsilon = f64::from(f32::EPSILON);
    match (layout.channel_type, filter) {
        (_, Filter::Linear) => Expected::Near {
            value,
            promised: 4.0 * epsilon * scale,
            specified: scale / 128.0 + 1.0 / 255.0,
        },
        (ChannelType::UnormInt8, _) if value.fract() != 0.0 => {
            Expected::Near { value, promised: 0.0, specified: 1.5 * epsilon * value }
        }
        (ChannelType::UnormInt8 | ChannelType::Float, _) => Expected::Bits(FLOAT.nearest(value)),
        _ => Expected::Bits(value as i64 as u64 & Scalar::Int.mask()),
    }
}

fn read(
    layout: Layout,
    channels: &[u64],
    sampler: Sampler,
    coordinate: Numeric,
    at: Vec<u64>,
    color: Numeric,
) -> Fixed {
    let position = |bits: u64| {
        if coordinate.scalar.is_float() { f32::from_bits(bits as u32) } else { bits as i32 as f32 }
    };
    let colors = at.chunks(2).map(|at| {
        oracle::Image { layout, channels }.read(sampler, [position(at[0]), position(at[1])])
    });
    let expected = colors.flat_map(|color| {
        [0, 1, 2, 3].map(|c| {
            color.map_or(Expected::Any, |color| expected_channel(color, c, layout, sampler.filter))
        })
    });
    Fixed {
        range: NdRange::linear(READS as u64),
        arguments: vec![
            Argument::Output(READS * color.size()),
            image(layout, channels, false),
            Argument::Sampler(sampler),
            Argument::input(pack(coordinate, &at)),
        ],
        ty: color,
        copies: false,
        expected: expected.collect(),
        describe: Box::new(move |index| {
            let [x, y] = [0, 1].map(|axis| show(coordinate.scalar, at[index / 4 * 2 + axis]));
            format!(
                "channel {} at ({x}, {y}) of {}, sampled {sampler}",
                index % 4,
                show_layout(layout)
            )
        }),
    }
}

/// Writes each pixel once, in reverse order, and then a ring just outside the image, which must be dropped.
fn write(inputs: &mut Inputs, layout: Layout, color: Numeric) -> Fixed {
    let (width, height, count) =
        (i64::from(layout.width), i64::from(layout.height), 4 * layout.pixels());
    let mut colors = inputs.for_conversion(count);
    if layout.channel_type == ChannelType::UnormInt8 {
        // Most colours are in range: on the steps, on the ties between them, or anywhere.
        for color in colors.iter_mut().skip(count / 4) {
            let steps = inputs.real(-2.0, 257.0);
            *color = FLOAT.nearest(
                if inputs.below(2) == 0 { (2.0 * steps).round() / 2.0 } else { steps } / 255.0,
            );
        }
    }
    let edges = inputs.edges().iter().take(count / 4);
    colors.iter_mut().zip(edges).for_each(|(color, &edge)| *color = edge);

    let inside = (0..width * height).rev().map(|pixel| [pixel % width, pixel / width]);
    let outside = (-1..=width)
        .flat_map(|x| [[x, -1], [x, height]])
        .chain((0..height).flat_map(|y| [[-1, y], [width, y]]));
    let at: Vec<_> = inside.chain(outside).flatten().map(|coordinate| coordinate as u64).collect();
    let mut passed: Vec<_> = colors.chunks(4).rev().flatten().copied().collect();
    passed.resize(2 * at.len(), 1);
    Fixed {
        range: NdRange::linear(at.len() as u64 / 2),
        arguments: vec![
            image(layout, &vec![0x55; count], true),
            Argument::input(pack(Scalar::Int.by(Width::Two), &at)),
            Argument::input(pack(color, &passed)),
        ],
        ty: layout.channel_type.storage().into(),
        copies: false,
        expected: colors
            .iter()
            .map(|&bits| Expected::Bits(oracle::written(layout.channel_type, bits)))
            .collect(),
        describe: Box::new(move |index| {
            format!(
                "{}, for channel {} of pixel {} of {}",
                show(color.scalar, colors[index]),
                index % 4,
                index / 4,
                show_layout(layout)
            )
        }),
    }
}
