//! Tests Intel's block reads and writes. Each sub-group moves a block of its own between a buffer or an image and the
//! work-items' vectors. All data is compared as bytes.

use clforge_catalog::abi::SUB_GROUP_SIZE;
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_catalog::{Numeric, Overload, Scalar, Type};
use clforge_oracle::block::{Rows, buffer_index};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::values::pack;

const LANES: usize = SUB_GROUP_SIZE as usize;
/// The column in bytes and the row at which each sub-group's block starts in an image. The blocks do not overlap. The
/// last two reach past the image's edges, which is defined only for pixels of four bytes.
const CORNERS: [[i64; 2]; 4] = [[4, 18], [140, 20], [-8, -1], [280, 39]];
const ITEMS: usize = CORNERS.len() * LANES;
const IMAGE: Rows = Rows { bytes: 288, count: 40 };

pub(super) struct Block {
    overload: &'static Overload,
    /// The vector that each work-item reads or writes.
    data: Numeric,
    seed: u64,
    is_own: bool,
}

impl Block {
    pub(super) fn new(overload: &'static Overload, seed: u64, claims: &Claims) -> Option<Self> {
        let data = overload.result.numeric().or_else(|| overload.parameters.last()?.numeric())?;
        Some(Self { overload, data, seed, is_own: claims.own })
    }

    fn writes(&self) -> bool {
        self.overload.result == Type::Void
    }

    /// The corners for an image of this channel order. A read may start at any byte.
    fn corners(&self, order: ChannelOrder) -> [[i64; 2]; 4] {
        let mut corners = CORNERS;
        corners[0][0] += i64::from(!self.writes());
        if order != ChannelOrder::Rgba || !self.is_own {
            corners[2..].copy_from_slice(&[[0, 1], [160, 2]]);
        }
        corners
    }

    /// For each byte of the work-items' vectors, its offset in the buffer or the image. `None` if it is not written.
    fn offsets(&self, corners: [[i64; 2]; 4]) -> Vec<Option<usize>> {
        let (size, rows) = (self.data.scalar.size(), self.data.width.lanes());
        let offset = |index: usize| {
            let (item, row, byte) = (index / size / rows, index / size % rows, index % size);
            let (block, lane) = (item / LANES, item % LANES);
            let (x, y) =
                (corners[block][0] + (lane * size + byte) as i64, corners[block][1] + row as i64);
            match (self.overload.is_image_block_access(), self.writes()) {
                (false, _) => {
                    Some((block * LANES * rows + buffer_index(lane, row, LANES)) * size + byte)
                }
                (true, true) => IMAGE.offset(x, y),
                (true, false) => Some(IMAGE.clamped_offset(x, y)),
            }
        };
        (0..ITEMS * rows * size).map(offset).collect()
    }
}

impl Test for Block {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let (memory, data) = (overload.parameters[0], self.data);
        let block = match overload.is_image_block_access() {
            true => format!("memory, corners[i / {LANES}]"),
            false => format!("memory + i / {LANES} * {}", LANES * data.width.lanes()),
        };
        let (parameters, body) = match self.writes() {
            true => (
                format!("{memory} memory, global const {data} *in"),
                format!("{builtin}({block}, in[i])"),
            ),
            false => (
                format!("global {data} *out, {memory} memory"),
                format!("out[i] = {builtin}({block})"),
            ),
        };
        format!(
            "({parameters}, global const int2 *corners) {{ size_t i = get_global_id(0); {body}; }}"
        )
    }

    fn batches(&self) -> u64 {
        if self.overload.is_image_block_access() { 2 } else { 1 }
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        let order = [ChannelOrder::Rgba, ChannelOrder::R][index as usize];
        let (format, corners) =
            (PixelFormat { order, channel_type: ChannelType::UnormInt8 }, self.corners(order));
        let (offsets, is_image) = (self.offsets(corners), self.overload.is_image_block_access());
        let size = if is_image { (IMAGE.bytes * IMAGE.count) as usize } else { offsets.len() };
        let mut inputs = Inputs::new(self.seed, &self.name(), index, Scalar::UChar);
        let [memory, vectors] = [size, offsets.len()]
            .map(|size| Vec::from_iter((0..size).map(|_| inputs.bits() as u8)));

        let mut expected = if self.writes() { memory.clone() } else { vectors.clone() };
        for (at, offset) in
            offsets.into_iter().enumerate().filter_map(|(at, offset)| Some((at, offset?)))
        {
            if self.writes() {
                expected[offset] = vectors[at]
            } else {
                expected[at] = memory[offset]
            }
        }
        let (width, height) = (IMAGE.bytes as u32 / format.size() as u32, IMAGE.count as u32);
        let (layout, read_back) =
            (Layout { width, height, ..Layout::new(Shape::D2, format) }, self.writes());
        let memory = match is_image {
            true => Argument::Image { layout, pixels: memory, read_back },
            false => Argument::Buffer { bytes: memory, alignment: 16, read_back },
        };
        let mut arguments = match self.writes() {
            true => vec![memory, Argument::input(vectors)],
            false => vec![Argument::Output(vectors.len()), memory],
        };
        arguments.push(Argument::input(pack(
            Scalar::Int.into(),
            &corners.as_flattened().iter().map(|&it| it as u32 as u64).collect::<Vec<_>>(),
        )));
        Box::new(Fixed {
            range: NdRange {
                local: Some([2 * LANES as u64, 1, 1]),
                ..NdRange::linear(ITEMS as u64)
            },
            arguments,
            ty: Scalar::UChar.into(),
            copies: true,
            expected: expected.into_iter().map(|byte| Expected::Bits(byte.into())).collect(),
            describe: Box::new(move |byte| match is_image {
                true => format!(
                    "byte {byte} of the output, for blocks at {corners:?} of a {format} image"
                ),
                false => format!("byte {byte} of the output"),
            }),
        })
    }
}
