//! Builds the argument block: the range and the arguments of a `clforge_launch`, laid out as `clforge.h` describes.

use bytemuck::bytes_of;
use clforge_catalog::image::Layout;
use clforge_catalog::{Kernel, abi};

use super::argument::Argument;
use crate::error::Error;

/// How one argument is stored in the block.
pub(crate) enum Slot<'a> {
    Bytes(&'a [u8]),
    /// An address, an offset into local memory, or a sampler.
    Word(u64),
    /// An image, with the address of its pixels.
    Image(&'a Layout, u64),
}

impl<'a> Slot<'a> {
    /// The slot for an argument. `place` is the address of the memory that the runtime has allocated for it, or its
    /// offset in local memory.
    pub(crate) fn of(argument: &'a Argument, place: u64) -> Self {
        match argument {
            Argument::Value(bytes) => Self::Bytes(bytes),
            Argument::Buffer { .. }
            | Argument::Output(_)
            | Argument::Counting { .. }
            | Argument::Tiled { .. }
            | Argument::Zeros(_)
            | Argument::Within { .. }
            | Argument::Local(_) => Self::Word(place),
            Argument::PrintBuffer(_) => Self::Bytes(&[]),
            Argument::Null => Self::Word(0),
            Argument::Sampler(sampler) => Self::Word(sampler.bits()),
            Argument::Image { layout, .. } => Self::Image(layout, place),
            Argument::Shared(memory) => {
                let address = memory.cells().as_ptr().expose_provenance() as u64;
                memory.layout().map_or(Self::Word(address), |layout| Self::Image(layout, address))
            }
        }
    }
}

/// The addresses of the argument table and of the range, which a `clforge_launch` takes.
pub(crate) struct Addresses {
    pub(crate) arguments: u64,
    pub(crate) range: u64,
}

impl Addresses {
    /// The addresses within a block that starts at `start`.
    pub(crate) fn of(start: u64) -> Self {
        Self { arguments: start + size_of::<abi::Range>() as u64, range: start }
    }
}

/// A callback that gives the surface and texture handles of a mip level. It takes the index of the image argument, the
/// level, and the address of the image's descriptor.
pub(crate) type Handles<'a> = &'a dyn Fn(usize, u32, u64) -> [u64; 2];

/// The size in bytes of an argument block, which is a multiple of 8.
pub(crate) fn size(slots: &[Slot]) -> usize {
    let value = |slot: &Slot| match slot {
        Slot::Bytes(bytes) => bytes.len().next_multiple_of(8),
        Slot::Word(_) => 8,
        Slot::Image(layout, _) => {
            8 + size_of::<abi::Image>() + layout.levels as usize * size_of::<abi::ImageLevel>()
        }
    };
    size_of::<abi::Range>() + slots.iter().map(|slot| 8 + value(slot)).sum::<usize>()
}

/// Encodes an argument block that will lie at the address `start`: the range, the table of the arguments' addresses,
/// and their values. An image's value is the address of its descriptor, which follows it along with the mip levels.
pub(crate) fn bytes(start: u64, range: &abi::Range, slots: &[Slot], handles: Handles) -> Vec<u8> {
    let first_value = Addresses::of(start).arguments + 8 * slots.len() as u64;
    let (mut table, mut values) = (Vec::new(), Vec::<u8>::new());
    for (index, slot) in slots.iter().enumerate() {
        let address = first_value + values.len() as u64;
        table.extend(address.to_le_bytes());
        match *slot {
            Slot::Bytes(bytes) => values.extend(bytes),
            Slot::Word(word) => values.extend(word.to_le_bytes()),
            Slot::Image(layout, pixels) => {
                values.extend((address + 8).to_le_bytes());
                values.extend(bytes_of(&abi::Image {
                    levels: address + 8 + size_of::<abi::Image>() as u64,
                    width: layout.width,
                    height: layout.height,
                    depth: layout.depth,
                    layers: layout.layers,
                    level_count: layout.levels,
                    samples: layout.samples,
                    channel_order: layout.format.order as u32,
                    channel_type: layout.format.channel_type as u32,
                }));
                for (number, level) in (0..).zip(layout.each_level()) {
                    let [surface, texture] = handles(index, number, address + 8);
                    values.extend(bytes_of(&abi::ImageLevel {
                        pixels: pixels + level.start as u64,
                        row_pitch: level.pitches[1] as u64,
                        slice_pitch: level.pitches[2] as u64,
                        surface,
                        texture,
                    }));
                }
            }
        }
        values.resize(values.len().next_multiple_of(8), 0);
    }
    [bytes_of(range), &table, &values].concat()
}

/// The layout of a work-group's local memory: the kernel's own variables, and then its `local` arguments.
pub(crate) struct LocalMemory<'a> {
    kernel: &'a Kernel,
    size: usize,
}

impl<'a> LocalMemory<'a> {
    pub(crate) fn of(kernel: &'a Kernel) -> Self {
        Self { kernel, size: kernel.local_size }
    }

    /// Reserves `size` bytes for a `local` argument, and returns their offset.
    pub(crate) fn add(&mut self, size: usize) -> usize {
        let offset = self.size.min(Argument::MAX_LOCAL_BYTES).next_multiple_of(abi::MAX_ALIGNMENT);
        self.size = offset.saturating_add(size).max(self.size);
        offset
    }

    pub(crate) fn size(self) -> Result<usize, Error> {
        if self.size > Argument::MAX_LOCAL_BYTES {
            return Err(Error::InvalidLaunch(format!(
                "{} needs more than the limit of 16 MiB of local memory",
                self.kernel.name
            )));
        }
        Ok(self.size)
    }
}
