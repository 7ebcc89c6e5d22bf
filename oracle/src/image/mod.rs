//! Image reads and writes, from the equations of "Image Addressing and Filtering" in the
//! specification. docs/images.md defines what goes beyond those: levels of detail, gathers and cube
//! maps.

mod pixel;

use clforge_catalog::image::{Addressing, Filter, Layout, Level, Sampler};

pub use pixel::{decode, encode, has_component, may_store, srgb_to_linear, units};

/// An image and its memory.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Image<'a> {
    pub layout: &'a Layout,
    pub bytes: &'a [u8],
}

/// The result of a read, before it is rounded to the colour's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red, green, blue and alpha.
    pub values: [f64; 4],
    /// For each component, the largest magnitude among the pixels that contributed to it.
    pub scale: [f64; 4],
    /// Whether the colour is a weighted sum of pixels, as opposed to a single pixel.
    pub is_filtered: bool,
}

impl From<[f64; 4]> for Color {
    fn from(values: [f64; 4]) -> Self {
        Self { values, scale: values.map(f64::abs), is_filtered: false }
    }
}

/// The indices of the pixels that a read takes along one axis, each with its weight. Returns `None`
/// if the coordinate is not finite.
fn taps(sampler: Sampler, s: f32, size: u32) -> Option<Vec<(i64, f64)>> {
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
    let centred = f64::from(u - 0.5);
    let (first, fraction) = (centred.floor() as i64, centred - centred.floor());
    u.is_finite().then(|| match sampler.filter {
        Filter::Nearest => vec![(address(u.floor() as i64), 1.0)],
        Filter::Linear => {
            vec![(address(first), 1.0 - fraction), (address(first.saturating_add(1)), fraction)]
        }
    })
}

/// The index, among `count` layers or cubes, that an array coordinate selects. Returns `None` if
/// the coordinate is not finite.
pub fn nearest_layer(coordinate: f32, count: u32) -> Option<u32> {
    coordinate.is_finite().then(|| (coordinate.round_ties_even() as u32).min(count - 1))
}

/// The face of a cube that a direction points at, and the normalised coordinates on it.
pub fn cube_face(direction: [f32; 3]) -> Option<(u32, [f32; 2])> {
    let [x, y, z] = direction;
    // For each face, the direction's components towards it, rightwards across it and down it.
    let faces = [[x, -z, -y], [-x, z, -y], [y, x, z], [-y, x, -z], [z, x, -y], [-z, -x, -y]];
    // In a tie, the last face wins.
    let (face, [towards, right, down]) =
        (0..).zip(faces).max_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
    let is_direction = towards > 0.0 && direction.iter().all(|part| part.is_finite());
    is_direction.then(|| (face, [right, down].map(|across| (across / towards + 1.0) / 2.0)))
}

impl Image<'_> {
    /// The colour at this column, row, slice or layer, and sample, or `None` if that lies outside
    /// the level.
    pub fn pixel(&self, level: &Level, at: [i64; 4]) -> Option<[f64; 4]> {
        let inside = (0..4).all(|axis| (0..level.extent[axis].into()).contains(&at[axis]));
        inside.then(|| {
            let (format, offset) = (self.layout.format, level.offset(at.map(|index| index as u32)));
            decode(format, &self.bytes[offset..][..format.size()])
        })
    }

    /// The pixels that a read of one level takes, each with its weight. Columns vary fastest.
    fn texels(
        &self,
        sampler: Sampler,
        at: [f32; 3],
        layer: u32,
        level: u32,
    ) -> Option<Vec<([f64; 4], f64)>> {
        let level = self.layout.level(level);
        let axis = |axis: usize, fixed: u32| {
            if axis < self.layout.shape.dimensions() {
                taps(sampler, at[axis], level.extent[axis])
            } else {
                Some(vec![(fixed.into(), 1.0)])
            }
        };
        let (columns, rows, slices) = (axis(0, 0)?, axis(1, 0)?, axis(2, layer)?);
        let border = (sampler.addressing == Addressing::Clamp)
            .then(|| pixel::border(self.layout.format.order));
        let mut texels = Vec::with_capacity(8);
        for &(k, c) in &slices {
            for &(j, b) in &rows {
                for &(i, a) in &columns {
                    texels.push((self.pixel(&level, [i, j, k, 0]).or(border)?, a * b * c));
                }
            }
        }
        Some(texels)
    }

    /// The colour of a read with a sampler. `lod` is `None` for a read that names no level.
    ///
    /// Returns `None` where the specification leaves the colour undefined: for coordinates that are
    /// not finite, for a filter over pixels that are not finite, and for pixels outside the image
    /// under `CLK_ADDRESS_NONE`.
    pub fn sample(
        &self,
        sampler: Sampler,
        at: [f32; 3],
        layer: u32,
        lod: Option<f64>,
    ) -> Option<Color> {
        let [least, greatest] = sampler.lod_range.map(|steps| f64::from(steps) * Sampler::LOD_STEP);
        let lod = match lod {
            None => 0.0,
            Some(lod) if lod.is_nan() => return None,
            Some(lod) => lod.max(least).min(greatest).min((self.layout.levels - 1).into()),
        };
        let levels = if sampler.mip_filter == Filter::Linear && lod.fract() != 0.0 {
            &[(lod.floor(), 1.0 - lod.fract()), (lod.ceil(), lod.fract())][..]
        } else {
            &[(lod.round_ties_even(), 1.0)]
        };
        let is_filtered = levels.len() > 1 || sampler.filter == Filter::Linear;
        // The sum starts at -0, so that a single pixel's zero keeps its sign.
        let mut color = Color { values: [-0.0; 4], scale: [0.0; 4], is_filtered };
        for &(level, level_weight) in levels {
            for (texel, weight) in self.texels(sampler, at, layer, level as u32)? {
                for (index, value) in texel.into_iter().enumerate() {
                    color.values[index] += level_weight * weight * value;
                    color.scale[index] = color.scale[index].max(value.abs());
                }
            }
        }
        (!is_filtered || color.values.iter().all(|value| value.is_finite())).then_some(color)
    }

    /// The level of detail of two gradients, or `None` if they are not finite.
    pub fn lod(&self, sampler: Sampler, gradients: [[f32; 3]; 2]) -> Option<f64> {
        let Layout { shape, width, height, depth, .. } = *self.layout;
        let size = if sampler.normalized { [width, height, depth] } else { [1; 3] };
        let [x, y] = gradients.map(|gradient| {
            let pixels = (0..shape.dimensions())
                .map(|axis| f64::from(gradient[axis]) * f64::from(size[axis]));
            pixels.fold(0.0, libm::hypot)
        });
        (x + y).is_finite().then(|| libm::log2(x.max(y)))
    }

    /// One component of the four pixels of a 2D image that a linear filter takes.
    pub fn gather(&self, sampler: Sampler, at: [f32; 3], component: usize) -> Option<Color> {
        let texels = self.texels(Sampler { filter: Filter::Linear, ..sampler }, at, 0, 0)?;
        Some([2, 3, 1, 0].map(|index| texels[index].0[component]).into())
    }
}
