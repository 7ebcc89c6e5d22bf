//! Lays out the images and samplers of a launch as AMD's image instructions expect them, for the model of AMD's GPUs.

mod descriptor;

use std::borrow::Cow;

use clforge_catalog::image::Layout;
use clforge_catalog::{Extension, Target};

pub use descriptor::has_descriptor as has_amd_descriptor;
use descriptor::{ALIGNMENT, Generation, row_pixels};

use crate::launch::{Argument, Launch};

/// Memory that holds a descriptor at an aligned address and, for an image, its pixels at the next aligned address.
struct Block {
    bytes: Vec<u8>,
    start: usize,
}

impl Block {
    fn new(size: usize, words: impl FnOnce(u64) -> Vec<u32>) -> Self {
        let mut bytes = vec![Argument::UNSET; 2 * ALIGNMENT + size];
        let start = bytes.as_ptr().align_offset(ALIGNMENT);
        let words = words((bytes.as_ptr().expose_provenance() + start + ALIGNMENT) as u64);
        bytes[start..][..4 * words.len()].copy_from_slice(bytemuck::cast_slice(&words));
        Self { bytes, start }
    }

    fn pixels(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start + ALIGNMENT..]
    }

    fn argument(&mut self) -> Argument {
        let address = self.bytes.as_mut_ptr().expose_provenance() + self.start;
        Argument::Value(address.to_le_bytes().into())
    }
}

/// For each row of an image: its offset in `layout`, its offset in AMD's layout, and its size in bytes. In AMD's layout
/// the rows of all mip levels are consecutive, each padded to [`ALIGNMENT`].
fn rows(layout: &Layout) -> impl Iterator<Item = (usize, usize, usize)> {
    let rows = layout.each_level().flat_map(|level| {
        let [width, height, slices, _] = level.extent;
        (0..slices).flat_map(move |z| (0..height).map(move |y| (level.offset([0, y, z, 0]), width)))
    });
    rows.scan(0, |end, (offset, width)| {
        let (start, size) = (*end, layout.format.size());
        *end += row_pixels(layout, width) as usize * size;
        Some((offset, start, width as usize * size))
    })
}

/// A launch whose images and samplers are replaced by the addresses of AMD descriptors. For a target without AMD's
/// image instructions, the launch is unchanged.
pub(crate) struct WithDescriptors<'a> {
    pub(crate) launch: Cow<'a, Launch>,
    original: &'a Launch,
    blocks: Vec<(usize, Block)>,
}

impl<'a> WithDescriptors<'a> {
    pub(crate) fn new(target: &Target, original: &'a Launch) -> Self {
        let mut described = Self { launch: Cow::Borrowed(original), original, blocks: Vec::new() };
        if !target.has(Extension::AmdImages) {
            return described;
        }
        let generation = Generation::of(target);
        for (index, argument) in original.arguments.iter().enumerate() {
            let mut block = match argument {
                Argument::Sampler(sampler) => Block::new(0, |_| generation.sampler(*sampler)),
                Argument::Image { layout, pixels, .. } if generation.supports(layout) => {
                    let size = rows(layout).last().map_or(0, |(_, start, size)| start + size);
                    let mut block = Block::new(size, |address| generation.image(layout, address));
                    for (own, theirs, size) in rows(layout) {
                        block.pixels()[theirs..][..size].copy_from_slice(&pixels[own..][..size]);
                    }
                    block
                }
                _ => continue,
            };
            described.launch.to_mut().arguments[index] = block.argument();
            described.blocks.push((index, block));
        }
        described
    }

    /// Copies each image that is read back into `results`, in its original layout.
    pub(crate) fn complete(self, results: &mut [Vec<u8>]) {
        for (index, mut block) in self.blocks {
            if let Argument::Image { layout, pixels, read_back: true } =
                &self.original.arguments[index]
            {
                results[index] = pixels.clone();
                for (own, theirs, size) in rows(layout) {
                    results[index][own..][..size]
                        .copy_from_slice(&block.pixels()[theirs..][..size]);
                }
            }
        }
    }
}
