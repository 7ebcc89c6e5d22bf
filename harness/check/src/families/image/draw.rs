//! Generates images, samplers and arguments from a seed.

use clforge_catalog::image::{Addressing, Filter, Layout, PixelFormat, Sampler};
use clforge_catalog::{Numeric, Scalar};
use clforge_oracle::float::Format;
use clforge_oracle::image::{Image, srgb_to_linear, units};

use super::answer;
use super::signature::{Call, Operation, Role, Signature};
use crate::inputs::Inputs;

const FLOAT: Format = Format::of(Scalar::Float);

/// A mip level, and a position in it: the column, the row, the slice or layer, and the sample.
type Place = (u32, [u32; 4]);

pub(super) struct Draw<'a> {
    signature: &'a Signature,
    /// Whether to generate only calls whose results the specification defines, on images with one mip level.
    pub(super) only_specified: bool,
    floats: Inputs,
    halves: Inputs,
    ints: Inputs,
}

impl<'a> Draw<'a> {
    pub(super) fn new(seed: u64, name: &str, batch: u64, signature: &'a Signature) -> Self {
        let [floats, halves, ints] = [Scalar::Float, Scalar::Half, Scalar::Int]
            .map(|scalar| Inputs::new(seed, &format!("{name} {scalar}"), batch, scalar));
        Self { signature, only_specified: false, floats, halves, ints }
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.ints.below(limit as usize) as u32
    }

    pub(super) fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).for_each(|last| items.swap(last, self.ints.below(last + 1)));
        items
    }

    /// A special value of the type, or any bits.
    fn special_or_random(&mut self, scalar: Scalar) -> u64 {
        let inputs = match scalar {
            Scalar::Float => &mut self.floats,
            Scalar::Half => &mut self.halves,
            _ => &mut self.ints,
        };
        let edge = inputs.below(2 * inputs.edges().len());
        inputs.edges().get(edge).copied().unwrap_or_else(|| inputs.bits())
    }

    /// Generates an image's layout and memory, with about as many pixels as there are `calls`.
    pub(super) fn image(&mut self, format: PixelFormat, calls: usize) -> (Layout, Vec<u8>) {
        let Signature { shape, is_cube, .. } = *self.signature;
        let axes = shape.dimensions() as u32 + u32::from(shape.is_array());
        let reach =
            (1_u32..).find(|side| side.pow(axes) as usize >= 2 * calls.max(128)).unwrap_or(1);
        let mut count = |has: bool, reach: u32| match self.below(4) {
            _ if !has => 1,
            0 => 1 << self.below(reach.ilog2() + 1),
            _ => 1 + self.below(reach),
        };
        let mut layout = Layout {
            width: count(true, reach),
            height: count(shape.dimensions() > 1, reach),
            depth: count(shape.dimensions() > 2, reach),
            layers: if is_cube {
                6 * count(true, 3)
            } else {
                count(shape.is_array(), reach.min(7))
            },
            samples: count(shape.is_multisample(), 8),
            ..Layout::new(shape, format)
        };
        layout.levels = (1 + self.below(2 * layout.most_levels())).min(layout.most_levels());
        if self.only_specified {
            layout.levels = 1;
            // Each write needs a pixel of its own.
            while self.signature.operation == Operation::Write && layout.pixels() < calls {
                layout.width *= 2;
            }
        }
        let size = format.size() as u32;
        if self.below(2) == 0 {
            layout.row_pitch = layout.level(0).pitches[1] as u32 + size * (1 + self.below(3));
        }
        if self.below(2) == 0 {
            layout.slice_pitch = layout.level(0).pitches[2] as u32 + size * (1 + self.below(9));
        }

        let scalar = format.channel_type.storage();
        let mut memory = Vec::with_capacity(layout.size());
        while memory.len() < layout.size() {
            // Filtering an infinity or a NaN is undefined, so such pixels are made rare.
            let is_plain = self.only_specified && self.signature.is_sampled && scalar.is_float();
            let bits = match (scalar.is_float(), self.below(64) + u32::from(is_plain)) {
                (true, 1..) => Format::of(scalar).nearest(self.floats.real(-100.0, 100.0)),
                (false, 16..) => self.ints.bits(),
                _ => self.special_or_random(scalar),
            };
            memory.extend(&bits.to_le_bytes()[..scalar.size()]);
        }
        (layout, memory)
    }

    /// Gives a sampler a random mip filter and level-of-detail limits, which a read that names no level must ignore.
    pub(super) fn sampler(&mut self, mut sampler: Sampler) -> Sampler {
        if self.only_specified {
            // A linear filter at the edge always reads a pixel outside the image, which needs an addressing mode.
            if (sampler.addressing, sampler.filter) == (Addressing::None, Filter::Linear) {
                sampler.addressing = Addressing::ClampToEdge;
            }
            sampler.normalized |=
                self.signature.has(Role::Lod) || self.signature.has(Role::Gradient);
            return sampler;
        }
        if self.signature.value.scalar.is_float() && self.below(2) == 0 {
            sampler.mip_filter = Filter::Linear;
        }
        if self.below(3) == 0 {
            let mut lod = |levels: f64| self.floats.real(0.0, levels / Sampler::LOD_STEP) as u16;
            let least = lod(1.5);
            sampler.lod_range = [least, least + lod(2.5)];
        }
        sampler
    }

    /// A number from 0 to `size`, or with `strays` also outside that range. Many are integers or halfway between two.
    fn real(&mut self, size: f64, strays: bool) -> f64 {
        let (low, high) = match self.below(3) {
            0 if strays => (-2.5 * size, 3.5 * size),
            1 if strays => (-1.5, size + 1.5),
            _ => (0.0, size),
        };
        let value = self.floats.real(low, high);
        if self.below(3) == 0 { (2.0 * value).round() / 2.0 } else { value }
    }

    /// One component of a colour to write: a value that the format holds, a tie between two such values, any value in
    /// range, or any bits at all.
    fn color(&mut self, format: PixelFormat, component: usize) -> u64 {
        let scalar = self.signature.value.scalar;
        let value = match (self.below(4), units(format)[component]) {
            (0, _) => return self.special_or_random(scalar),
            _ if !scalar.is_float() => {
                return (self.ints.bits() as i32 >> self.below(32)) as u32 as u64;
            }
            (1, _) | (_, None) => self.floats.real(-1.1, 1.1),
            (_, Some(unit)) => {
                let value = f64::from(self.below(2 * unit as u32 + 2)) / 2.0 / unit as f64;
                match (format.order.is_srgb(), format.channel_type.storage().is_signed()) {
                    (true, _) if component < 3 => srgb_to_linear(value),
                    (_, true) if self.below(2) == 0 => -value,
                    _ => value,
                }
            }
        };
        (Format::of(scalar).nearest(value) + u64::from(self.below(3))).saturating_sub(1)
    }

    /// Generates the arguments of a call at `place`, or else anywhere. Unused lanes hold special values or random bits.
    fn call(&mut self, layout: &Layout, sampler: Option<Sampler>, place: Option<Place>) -> Call {
        let signature = self.signature;
        let (dimensions, faces) =
            (layout.shape.dimensions(), if signature.is_cube { 6 } else { 1 });
        let (strays, allows_special) =
            (self.below(2) == 0, self.below(8) == 0 && !self.only_specified);
        let names_a_level =
            [Role::Level, Role::Lod, Role::Gradient].iter().any(|&role| signature.has(role));
        let level = if names_a_level { self.below(layout.levels) } else { 0 };
        let (first, extent) = (layout.level(0).extent, layout.level(level).extent);
        let is_normalized = sampler.is_some_and(|sampler| sampler.normalized);
        let unit = |size: u32| if is_normalized { f64::from(size) } else { 1.0 };

        let mut lane = |role: Role, scalar: Scalar, lane: usize| {
            let is_layer =
                signature.is_array && lane == if role == Role::Direction { 3 } else { dimensions };
            let whole = |(level, at): Place| match role {
                Role::Index if is_layer => Some(at[2] / faces),
                Role::Index if lane < dimensions => Some(at[lane]),
                Role::Face => Some(at[2] % faces),
                Role::Level => Some(level),
                _ => None,
            };
            if let Some(index) = place.and_then(whole) {
                return index.into();
            }
            let value = match role {
                Role::Color => return self.color(layout.format, lane),
                _ if allows_special && self.below(3) == 0 => return self.special_or_random(scalar),
                Role::Index | Role::Position | Role::Direction if is_layer => {
                    self.real((layout.layers / faces).into(), strays)
                }
                Role::Index | Role::Position if lane < dimensions => {
                    self.real(extent[lane].into(), strays) / unit(extent[lane])
                }
                Role::Direction if lane < 3 => self.real(4.0, false) - 2.0,
                Role::Gradient if lane < dimensions => {
                    (self.real(2.0, false) - 1.0) * f64::from(2 << level) / unit(first[lane])
                }
                Role::Face => self.real(6.0, strays),
                Role::Sample => self.real(layout.samples.into(), strays),
                Role::Level if !strays => level.into(),
                Role::Level | Role::Lod => self.real(layout.levels.into(), strays),
                _ => return self.special_or_random(scalar),
            };
            if scalar.is_float() {
                FLOAT.nearest(value)
            } else {
                value.floor() as i32 as u32 as u64
            }
        };
        let number = |&(role, ty): &(Role, Numeric)| {
            std::array::from_fn(|index| {
                if index < ty.width.lanes() { lane(role, ty.scalar, index) } else { 0 }
            })
        };
        signature.operands.iter().map(number).collect()
    }

    /// Generates the arguments of a read. With `only_specified`, it retries until the specification defines the result.
    fn read(&mut self, image: Image, sampler: Option<Sampler>) -> Call {
        let signature = self.signature;
        let is_defined = |call: &Call| {
            let answers = answer::read(signature, image, sampler, call, None);
            answers.is_some_and(|lanes| lanes.iter().all(|lane| lane.specified.is_finite()))
        };
        let mut call = self.call(image.layout, sampler, None);
        for _ in 0..if self.only_specified { 1000 } else { 0 } {
            if is_defined(&call) {
                break;
            }
            call = self.call(image.layout, sampler, None);
        }
        call
    }

    /// Generates `count` calls on one image. No two writes go to the same pixel. Without `only_specified`, at least a quarter
    /// of the writes lie outside the image.
    pub(super) fn calls(
        &mut self,
        image @ Image { layout, .. }: Image,
        sampler: Option<Sampler>,
        count: usize,
    ) -> Vec<Call> {
        if self.signature.operation != Operation::Write {
            return (0..count).map(|_| self.read(image, sampler)).collect();
        }
        let levels = 0..if self.signature.has(Role::Level) { layout.levels } else { 1 };
        let places =
            levels.flat_map(|level| layout.level(level).places().map(move |at| (level, at)));
        let only_one_cube = self.signature.is_cube && !self.signature.is_array;
        let places = self.shuffled(places.filter(|(_, at)| !only_one_cube || at[2] < 6).collect());
        let mut calls: Vec<_> = places
            .into_iter()
            .take(if self.only_specified { count } else { count * 3 / 4 })
            .map(|place| self.call(layout, None, Some(place)))
            .collect();
        while calls.len() < count {
            let call = self.call(layout, None, None);
            if answer::place(self.signature, layout, &call).offset().is_none() {
                calls.push(call);
            }
        }
        calls
    }
}
