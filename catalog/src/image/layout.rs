//! Where the pixels of an image lie in one block of memory.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{PixelFormat, Shape};

/// The size and format of an image. A count that its shape lacks is 1. Its mip levels follow each
/// other, and only the first has padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Layout {
    pub shape: Shape,
    pub format: PixelFormat,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    /// The bytes from one row to the next, or 0 for no padding.
    pub row_pitch: u32,
    /// The bytes from one slice or layer to the next, or 0 for no padding.
    pub slice_pitch: u32,
}

/// One mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// The number of columns, of rows, of slices or layers, and of samples.
    pub extent: [u32; 4],
    /// The bytes from one of each of those to the next.
    pub pitches: [usize; 4],
    /// The offset of the first pixel.
    pub start: usize,
}

impl Level {
    /// The offset of the pixel at this column, row, slice or layer, and sample.
    pub fn offset(&self, at: [u32; 4]) -> usize {
        (0..4).fold(self.start, |sum, axis| sum + at[axis] as usize * self.pitches[axis])
    }

    /// Every place, in the order of memory.
    pub fn places(&self) -> impl Iterator<Item = [u32; 4]> + use<> {
        let [width, height, slices, samples] = self.extent;
        let rows = (0..slices).flat_map(move |z| (0..height).map(move |y| (y, z)));
        let pixels = rows.flat_map(move |(y, z)| (0..width).map(move |x| (x, y, z)));
        pixels.flat_map(move |(x, y, z)| (0..samples).map(move |sample| [x, y, z, sample]))
    }

    fn end(&self) -> usize {
        self.start.saturating_add(self.pitches[2].saturating_mul(self.extent[2] as usize))
    }
}

impl Layout {
    /// The most pixels along an axis. Up to here, floats hold the centre of every pixel exactly.
    pub const MAX_EXTENT: u32 = 1 << 22;
    /// The most pixels in an `image1d_buffer_t`, which has no float coordinates.
    pub const MAX_BUFFER_WIDTH: u32 = 1 << 30;

    /// An image of one pixel.
    pub const fn new(shape: Shape, format: PixelFormat) -> Self {
        let [width, height, depth, layers, levels, samples] = [1; 6];
        Self {
            shape,
            format,
            width,
            height,
            depth,
            layers,
            levels,
            samples,
            row_pitch: 0,
            slice_pitch: 0,
        }
    }

    /// The number of levels down to a single pixel.
    pub fn most_levels(&self) -> u32 {
        let longest = self.width.max(self.height).max(self.depth);
        if self.shape.has_levels() { u32::BITS - longest.leading_zeros() } else { 1 }
    }

    /// Checks the layout, and says what is wrong with it. The methods below are for layouts that pass.
    pub fn validate(&self) -> Result<(), String> {
        let (shape, format, name) = (self.shape, self.format, self.shape.name());
        if !format.is_valid() {
            return Err(format!("{format} is not a format of OpenCL"));
        } else if shape.is_depth() != format.order.is_depth() {
            return Err(format!("an {name}_t cannot have the format {format}"));
        }
        let up_to = |has: bool| if has { Self::MAX_EXTENT } else { 1 };
        let widest =
            if shape == Shape::D1Buffer { Self::MAX_BUFFER_WIDTH } else { Self::MAX_EXTENT };
        for (what, count, most) in [
            ("width", self.width, widest),
            ("height", self.height, up_to(shape.dimensions() > 1)),
            ("depth", self.depth, up_to(shape.dimensions() > 2)),
            ("array size", self.layers, up_to(shape.is_array())),
            ("number of samples", self.samples, up_to(shape.is_multisample())),
            ("number of mip levels", self.levels, self.most_levels()),
        ] {
            if !(1..=most).contains(&count) {
                let range = if most == 1 { "1".into() } else { format!("from 1 to {most}") };
                return Err(format!("the {what} of this {name}_t must be {range}, not {count}"));
            }
        }
        let Level { pitches: [pixel, row, slice, size], .. } = self.level(0);
        for (what, pitch, least) in [
            ("row", row, pixel.saturating_mul(self.width as usize)),
            ("slice", slice, row.saturating_mul(self.height as usize)),
        ] {
            if pitch < least || (pitch > least && pitch % size != 0) {
                return Err(format!(
                    "the {what} pitch must be a multiple of {size} and at least {least}, not {pitch}"
                ));
            }
        }
        Ok(())
    }

    /// The mip levels, from the largest.
    pub fn each_level(&self) -> impl Iterator<Item = Level> + '_ {
        (0..self.levels).scan(0, |start, index| {
            let [width, height, depth] =
                [self.width, self.height, self.depth].map(|size| (size >> index).max(1));
            let pitch = |given: u32, unit: usize, count: u32| match (index, given) {
                (0, 1..) => given as usize,
                _ => unit.saturating_mul(count as usize),
            };
            let pixel = self.format.size() * self.samples as usize;
            let row = pitch(self.row_pitch, pixel, width);
            let level = Level {
                extent: [width, height, depth * self.layers, self.samples],
                pitches: [pixel, row, pitch(self.slice_pitch, row, height), self.format.size()],
                start: *start,
            };
            *start = level.end();
            Some(level)
        })
    }

    /// One mip level, which must exist.
    pub fn level(&self, index: u32) -> Level {
        self.each_level().nth(index as usize).expect("the image has the level")
    }

    /// The offset of each sample of each pixel, in the order of memory.
    pub fn offsets(&self) -> impl Iterator<Item = usize> + '_ {
        self.each_level().flat_map(|level| level.places().map(move |at| level.offset(at)))
    }

    /// The number of those. It saturates.
    pub fn pixels(&self) -> usize {
        Self { row_pitch: 0, slice_pitch: 0, ..*self }.size() / self.format.size()
    }

    /// The bytes that the image takes. It saturates.
    pub fn size(&self) -> usize {
        self.level(self.levels - 1).end()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = [self.width, self.height, self.depth].map(|size| size.to_string());
        write!(f, "a {} {} image", sizes[..self.shape.dimensions()].join(" x "), self.format)?;
        for (count, what) in [
            (self.layers, "layers"),
            (self.levels, "levels"),
            (self.samples, "samples"),
            (self.row_pitch, "bytes a row"),
            (self.slice_pitch, "bytes a slice"),
        ] {
            if count > 1 {
                write!(f, ", {count} {what}")?;
            }
        }
        Ok(())
    }
}
