//! Kernel arguments, and their validation against the kernel's parameters.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use clforge_catalog::image::{Layout, Sampler};
use clforge_catalog::{ParameterKind, abi};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

/// A buffer or an image that the caller owns, and that a kernel on this CPU accesses in place.
pub trait SharedMemory: Send + Sync {
    /// The memory's bytes. They need not be aligned for the vector types through which the kernel accesses them.
    fn cells(&self) -> &[AtomicU8];

    /// The layout of an image, or `None` for a buffer.
    fn layout(&self) -> Option<&Layout>;
}

impl fmt::Debug for dyn SharedMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes at {:p}", self.cells().len(), self.cells().as_ptr())
    }
}

impl PartialEq for dyn SharedMemory {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.cells(), other.cells()) && self.layout() == other.layout()
    }
}

/// The value of one kernel parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Argument {
    /// A scalar, vector or struct.
    Value(#[serde(with = "serde_bytes")] Vec<u8>),
    /// A buffer with these contents. It ends as near to an inaccessible page as its alignment allows.
    Buffer {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        /// The alignment in bytes: a power of two, at most 128.
        alignment: usize,
        read_back: bool,
    },
    /// A buffer of this many bytes, which is filled with [`Argument::UNSET`] and is read back.
    Output(usize),
    /// A buffer of this many zero bytes, which is not read back. It may be larger than [`Argument::MAX_BYTES`].
    Zeros(usize),
    /// A pointer to `size` bytes at `offset` in the buffer of another argument, as a sub-buffer or one buffer that is passed
    /// twice gives.
    Within {
        argument: usize,
        offset: usize,
        size: usize,
    },
    /// A buffer of `count` consecutive integers, which start at `first` and wrap around. Each has 4 bytes if `wide`,
    /// and otherwise 2. If `is_padded`, every fourth place of the `count` is padding, and repeats the next integer.
    Counting {
        first: u32,
        count: usize,
        wide: bool,
        is_padded: bool,
    },
    /// A buffer that holds `times` copies of `bytes`. Only the first copy is read back.
    Tiled {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        times: usize,
    },
    /// The buffer for `printf`, with room for this many bytes. It follows the kernel's own arguments, and is read back
    /// for [`printed_text`](crate::printed_text). Without one, `printf` fails.
    PrintBuffer(usize),
    /// A null `global` or `constant` pointer.
    Null,
    /// This many bytes of local memory.
    Local(usize),
    /// An image. `pixels` is all the memory that `layout` describes, padding included.
    Image {
        layout: Layout,
        #[serde(with = "serde_bytes")]
        pixels: Vec<u8>,
        read_back: bool,
    },
    Sampler(Sampler),
    /// The caller's own memory, which is neither copied nor read back. It cannot be sent to another process.
    #[serde(skip)]
    Shared(Arc<dyn SharedMemory>),
}

impl Argument {
    /// The maximum size in bytes of a buffer or an image.
    pub const MAX_BYTES: usize = 1 << 30;
    /// The maximum size in bytes of a work-group's local memory.
    pub const MAX_LOCAL_BYTES: usize = 1 << 24;
    /// The byte that fills uninitialised memory.
    pub const UNSET: u8 = 0xcd;

    /// A buffer that the kernel only reads.
    pub fn input(bytes: Vec<u8>) -> Self {
        Self::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: false }
    }

    /// The size and the alignment of the memory that the runtime must provide for the argument, if it needs any.
    pub(crate) fn extent(&self) -> Option<(usize, usize)> {
        Some(match *self {
            Self::Buffer { ref bytes, alignment, .. } => (bytes.len(), alignment),
            Self::PrintBuffer(size) => (size.saturating_add(size_of::<abi::PrintBuffer>()), 8),
            Self::Output(size) | Self::Zeros(size) => (size, abi::MAX_ALIGNMENT),
            Self::Tiled { ref bytes, times } => {
                (bytes.len().saturating_mul(times), abi::MAX_ALIGNMENT)
            }
            Self::Counting { count, wide, .. } => {
                (count.saturating_mul(if wide { 4 } else { 2 }), abi::MAX_ALIGNMENT)
            }
            Self::Image { ref pixels, .. } => (pixels.len(), 1),
            Self::Value(_)
            | Self::Null
            | Self::Within { .. }
            | Self::Local(_)
            | Self::Sampler(_)
            | Self::Shared(_) => {
                return None;
            }
        })
    }

    pub(crate) fn is_read_back(&self) -> bool {
        matches!(
            self,
            Self::Output(_)
                | Self::PrintBuffer(_)
                | Self::Tiled { .. }
                | Self::Buffer { read_back: true, .. }
                | Self::Image { read_back: true, .. }
        )
    }

    pub(crate) fn tile_size(&self) -> Option<usize> {
        if let Self::Tiled { bytes, times: 1.. } = self { Some(bytes.len()) } else { None }
    }

    /// Writes the argument's initial contents to `memory`, whose size is given by [`Self::extent`].
    pub(crate) fn write_to(&self, memory: &mut [u8]) {
        #[multiversion(targets("x86_64+avx2"))]
        fn count<const SIZE: usize>(memory: &mut [u8], first: u32, is_padded: bool) {
            let padding = u32::from(is_padded);
            for (index, slot) in memory.as_chunks_mut::<SIZE>().0.iter_mut().enumerate() {
                let number = first.wrapping_add(index as u32 - index as u32 / 4 * padding);
                slot.copy_from_slice(&number.to_le_bytes()[..SIZE]);
            }
        }
        match *self {
            Self::Buffer { ref bytes, .. } | Self::Image { pixels: ref bytes, .. } => {
                memory.copy_from_slice(bytes)
            }
            Self::Counting { first, wide: true, is_padded, .. } => {
                count::<4>(memory, first, is_padded)
            }
            Self::Counting { first, is_padded, .. } => count::<2>(memory, first, is_padded),
            Self::Tiled { ref bytes, .. } => {
                memory.chunks_mut(bytes.len().max(1)).for_each(|tile| tile.copy_from_slice(bytes))
            }
            Self::PrintBuffer(size) => {
                memory.fill(0);
                start_print_buffer(memory, size);
            }
            Self::Zeros(_) => memory.fill(0),
            _ => memory.fill(Self::UNSET),
        }
    }

    /// The kind of parameter that the argument fits, or `None` for the print buffer.
    pub(super) fn kind(&self) -> Option<ParameterKind> {
        Some(match self {
            Self::Value(bytes) => ParameterKind::Value(bytes.len()),
            Self::Buffer { .. }
            | Self::Output(_)
            | Self::Counting { .. }
            | Self::Tiled { .. }
            | Self::Zeros(_)
            | Self::Within { .. }
            | Self::Null => ParameterKind::Buffer,
            Self::Local(_) => ParameterKind::Local,
            Self::Image { layout, .. } => ParameterKind::Image(layout.shape),
            Self::Sampler(_) => ParameterKind::Sampler,
            Self::Shared(memory) => memory
                .layout()
                .map_or(ParameterKind::Buffer, |layout| ParameterKind::Image(layout.shape)),
            Self::PrintBuffer(_) => return None,
        })
    }

    /// Why the argument is not valid for a parameter of the `wanted` kind, or `None` if it is valid.
    pub(super) fn problem(&self, wanted: ParameterKind) -> Option<String> {
        use ParameterKind as Kind;
        let is_large = self.extent().is_some_and(|(size, _)| size > Self::MAX_BYTES);
        if is_large && !matches!(self, Self::Zeros(_)) {
            return Some("it is larger than the limit of 1 GiB".into());
        }
        Some(match (self.kind(), wanted) {
            (Some(given), _) if given == wanted => return self.inconsistency(),
            (Some(Kind::Value(given)), Kind::Value(size)) => {
                format!("it takes {size} bytes and was given {given}")
            }
            (Some(Kind::Image(given)), Kind::Image(_)) => {
                format!("it was given an {}_t", given.name())
            }
            (Some(Kind::Value(_)), _) => "it was given a value".into(),
            (Some(Kind::Buffer), _) => "it was given a buffer".into(),
            (Some(Kind::Local), _) => "it was given local memory".into(),
            (Some(Kind::Image(_)), _) => "it was given an image".into(),
            (Some(Kind::Sampler), _) => "it was given a sampler".into(),
            (None, _) => "it was given the print buffer".into(),
        })
    }

    /// Why the argument is invalid for any parameter, as with a bad alignment or image size, or `None` if it is valid.
    fn inconsistency(&self) -> Option<String> {
        let (layout, size, may_be_larger) = match self {
            Self::Buffer { alignment, .. } => {
                let is_possible = alignment.is_power_of_two() && *alignment <= abi::MAX_ALIGNMENT;
                return (!is_possible).then(|| format!("{alignment} is not a possible alignment"));
            }
            Self::Image { layout, pixels, .. } => (layout, pixels.len(), false),
            Self::Shared(memory) => (memory.layout()?, memory.cells().len(), true),
            _ => return None,
        };
        layout.validate().err().or_else(|| {
            let fits = size == layout.size() || (may_be_larger && size > layout.size());
            (!fits).then(|| format!("the image takes {} bytes and was given {size}", layout.size()))
        })
    }
}

/// Writes the header of a print buffer that has `room` bytes for records, into memory that is all zeros.
pub(crate) fn start_print_buffer(memory: &mut [u8], room: usize) {
    let header = abi::PrintBuffer { capacity: room as u64, used: 0, lost_calls: 0 };
    memory[..size_of_val(&header)].copy_from_slice(bytemuck::bytes_of(&header));
}
