//! What to run, and whether it suits the kernel.

use clforge_catalog::image::{Layout, Sampler};
use clforge_catalog::{Kernel, ParameterKind, abi};
use serde::{Deserialize, Serialize};

use crate::{Error, KERNEL_STACK};

/// The index space of a launch. Sizes past `dimensions` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct NdRange {
    pub dimensions: usize,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// `None` leaves the size to the runtime. A size need not divide the global one.
    pub local: Option<[u64; 3]>,
}

impl NdRange {
    /// The most work-items in a work-group.
    pub const MAX_GROUP_SIZE: u64 = 4096;
    /// The most work-items in a launch.
    pub const MAX_ITEMS: u64 = 1 << 40;

    /// `items` work-items in one dimension.
    pub const fn linear(items: u64) -> Self {
        Self { dimensions: 1, offset: [0; 3], global: [items, 1, 1], local: None }
    }

    /// In the first dimension, a local size that does not divide the global one gives way to the next below it
    /// that does.
    #[must_use]
    pub fn with_even_rows(mut self) -> Self {
        if let Some([size, ..]) = &mut self.local {
            let sizes = 1..=Self::MAX_GROUP_SIZE.min(*size);
            *size = sizes.rev().find(|&size| self.global[0].is_multiple_of(size)).unwrap_or(1);
        }
        self
    }

    /// The local size that the runtime picks, of at most `most` work-items. Long rows vectorise best, and a size
    /// that divides keeps the groups uniform, as OpenCL 1.2 needs.
    pub fn even_group(&self, most: u64) -> [u64; 3] {
        let divides = |&size: &u64| self.global[0].is_multiple_of(size);
        [(1..=most.min(1024)).rfind(divides).unwrap_or(1), 1, 1]
    }

    fn used(&self, values: [u64; 3], unused: u64) -> [u64; 3] {
        std::array::from_fn(|d| if d < self.dimensions { values[d] } else { unused })
    }

    /// Whether the work-groups are larger than the runtime allows.
    pub fn group_is_too_large(&self) -> bool {
        self.local.is_some_and(|local| product(self.used(local, 1)) > Self::MAX_GROUP_SIZE)
    }

    /// The range as `kernel` will see it, and its number of work-groups.
    pub(crate) fn resolve(&self, kernel: &Kernel) -> Result<(abi::Range, u64), Error> {
        let Kernel { name, required_group_size: required, stack, .. } = kernel;
        let most = stack.items_within(KERNEL_STACK);
        let local = self.local.or(*required).unwrap_or_else(|| self.even_group(most));
        let (range, groups) = Self { local: Some(local), ..*self }.resolve_for(name, *required)?;
        if product(range.local_size) > most {
            return Err(Error::Fault(format!(
                "the private memory of {name} overflows the stack of {} MiB, which has room for {most} work-items in a group",
                KERNEL_STACK >> 20
            )));
        }
        Ok((range, groups))
    }

    /// The same from a kernel's name and the local size that it requires.
    pub(crate) fn resolve_for(
        &self,
        name: &str,
        required: Option<[u64; 3]>,
    ) -> Result<(abi::Range, u64), Error> {
        let invalid = |message: String| Err(Error::InvalidLaunch(message));
        if !(1..=3).contains(&self.dimensions) {
            return invalid(format!("a range has 1 to 3 dimensions, not {}", self.dimensions));
        }
        let (global_size, global_offset) = (self.used(self.global, 1), self.used(self.offset, 0));
        if !(1..=Self::MAX_ITEMS).contains(&product(global_size)) {
            return invalid(format!(
                "the global size {global_size:?} is not between 1 and 2^40 work-items"
            ));
        }
        if (0..3).any(|d| global_offset[d].checked_add(global_size[d]).is_none()) {
            return invalid(format!("the global offset {global_offset:?} takes ids past 2^64"));
        }
        let chosen = || self.even_group(Self::MAX_GROUP_SIZE);
        let local_size = self.used(self.local.or(required).unwrap_or_else(chosen), 1);
        if !(1..=Self::MAX_GROUP_SIZE).contains(&product(local_size)) {
            return invalid(format!(
                "the local size {local_size:?} is not between 1 and {} work-items",
                Self::MAX_GROUP_SIZE
            ));
        }
        if let Some(required) = required.filter(|&required| required != local_size) {
            return invalid(format!(
                "{name} requires the local size {required:?}, not {local_size:?}"
            ));
        }
        let groups = (0..3).map(|d| global_size[d].div_ceil(local_size[d])).product();
        Ok((
            abi::Range {
                dimensions: self.dimensions as u64,
                global_offset,
                global_size,
                local_size,
                local_memory_size: 0,
                print_buffer: 0,
            },
            groups,
        ))
    }
}

fn product(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

/// The value of one kernel parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Argument {
    /// A scalar, vector or struct.
    Value(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Memory that ends as near to an unreadable page as its alignment allows.
    Buffer {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        /// A power of two, at most 128.
        alignment: usize,
        read_back: bool,
    },
    /// A buffer of this many bytes, which starts unset and is read back.
    Output(usize),
    /// A buffer of `count` integers that rise from `first` and wrap around. They have 4 bytes each if
    /// `wide`, and otherwise 2.
    Counting {
        first: u32,
        count: usize,
        wide: bool,
    },
    /// A buffer of these bytes so many times over. The first of them are read back.
    Tiled {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        times: usize,
    },
    /// The print buffer, with room for this many bytes. It follows the kernel's own arguments, and is read
    /// back for [`printed_text`](crate::printed_text). Without one, printf fails.
    Printed(usize),
    /// A null `global` or `constant` pointer.
    Null,
    /// This many bytes of local memory.
    Local(usize),
    /// `pixels` is all the memory that the layout describes, padding included.
    Image {
        layout: Layout,
        #[serde(with = "serde_bytes")]
        pixels: Vec<u8>,
        read_back: bool,
    },
    Sampler(Sampler),
}

impl Argument {
    /// The most bytes in a buffer or an image.
    pub const MAX_BYTES: usize = 1 << 30;
    /// The most bytes of local memory in a work-group.
    pub const MAX_LOCAL_BYTES: usize = 1 << 24;
    /// What fills memory that nothing has written.
    pub const UNSET: u8 = 0xcd;

    /// A buffer that the kernel only reads.
    pub fn input(bytes: Vec<u8>) -> Self {
        Self::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: false }
    }

    /// For memory that the kernel gets the address of: its size and its alignment.
    pub(crate) fn extent(&self) -> Option<(usize, usize)> {
        Some(match *self {
            Self::Buffer { ref bytes, alignment, .. } => (bytes.len(), alignment),
            Self::Printed(size) => (size.saturating_add(size_of::<abi::PrintBuffer>()), 8),
            Self::Output(size) => (size, abi::MAX_ALIGNMENT),
            Self::Tiled { ref bytes, times } => {
                (bytes.len().saturating_mul(times), abi::MAX_ALIGNMENT)
            }
            Self::Counting { count, wide, .. } => {
                (count.saturating_mul(if wide { 4 } else { 2 }), abi::MAX_ALIGNMENT)
            }
            Self::Image { ref pixels, .. } => (pixels.len(), 1),
            _ => return None,
        })
    }

    pub(crate) fn is_read_back(&self) -> bool {
        matches!(
            self,
            Self::Output(_)
                | Self::Printed(_)
                | Self::Tiled { .. }
                | Self::Buffer { read_back: true, .. }
                | Self::Image { read_back: true, .. }
        )
    }

    pub(crate) fn tile_size(&self) -> Option<usize> {
        if let Self::Tiled { bytes, times: 1.. } = self { Some(bytes.len()) } else { None }
    }

    /// Gives such memory its first contents.
    pub(crate) fn write_to(&self, memory: &mut [u8]) {
        fn count<const SIZE: usize>(memory: &mut [u8], number: impl Fn(u32) -> [u8; SIZE]) {
            memory
                .as_chunks_mut()
                .0
                .iter_mut()
                .enumerate()
                .for_each(|(index, bytes)| *bytes = number(index as u32));
        }
        match *self {
            Self::Buffer { ref bytes, .. } | Self::Image { pixels: ref bytes, .. } => {
                memory.copy_from_slice(bytes)
            }
            Self::Counting { first, wide: true, .. } => {
                count(memory, |index| first.wrapping_add(index).to_le_bytes())
            }
            Self::Counting { first, .. } => {
                count(memory, |index| (first.wrapping_add(index) as u16).to_le_bytes())
            }
            Self::Tiled { ref bytes, .. } => {
                memory.chunks_mut(bytes.len().max(1)).for_each(|tile| tile.copy_from_slice(bytes))
            }
            Self::Printed(size) => {
                let header = abi::PrintBuffer { capacity: size as u64, used: 0, lost_calls: 0 };
                memory.fill(0);
                memory[..size_of_val(&header)].copy_from_slice(bytemuck::bytes_of(&header));
            }
            _ => memory.fill(Self::UNSET),
        }
    }

    fn problem(&self, kind: ParameterKind) -> Option<String> {
        Some(match (self, kind) {
            (Self::Value(bytes), ParameterKind::Value(size)) if bytes.len() != size => {
                format!("it takes {size} bytes and was given {}", bytes.len())
            }
            _ if self.extent().is_some_and(|(size, _)| size > Self::MAX_BYTES) => {
                "it is larger than the limit of 1 GiB".into()
            }
            (Self::Buffer { alignment, .. }, _)
                if !alignment.is_power_of_two() || *alignment > abi::MAX_ALIGNMENT =>
            {
                format!("{alignment} is not a possible alignment")
            }
            (Self::Image { layout, pixels, .. }, ParameterKind::Image(shape)) => {
                match layout.validate() {
                    _ if layout.shape != shape => {
                        format!("it was given an {}_t", layout.shape.name())
                    }
                    Err(problem) => problem,
                    Ok(()) if pixels.len() == layout.size() => return None,
                    Ok(()) => format!(
                        "the image takes {} bytes and was given {}",
                        layout.size(),
                        pixels.len()
                    ),
                }
            }
            (Self::Value(_), ParameterKind::Value(_))
            | (
                Self::Buffer { .. }
                | Self::Output(_)
                | Self::Counting { .. }
                | Self::Tiled { .. }
                | Self::Null,
                ParameterKind::Buffer,
            )
            | (Self::Local(_), ParameterKind::Local)
            | (Self::Sampler(_), ParameterKind::Sampler) => return None,
            (Self::Value(_), _) => "it was given a value".into(),
            (
                Self::Buffer { .. }
                | Self::Output(_)
                | Self::Counting { .. }
                | Self::Tiled { .. }
                | Self::Null,
                _,
            ) => "it was given a buffer".into(),
            (Self::Printed(_), _) => "it was given the print buffer".into(),
            (Self::Local(_), _) => "it was given local memory".into(),
            (Self::Image { .. }, _) => "it was given an image".into(),
            (Self::Sampler(_), _) => "it was given a sampler".into(),
        })
    }
}

/// One run of one kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Launch {
    pub kernel: String,
    pub range: NdRange,
    pub arguments: Vec<Argument>,
}

impl Launch {
    /// The kernel to run, if the arguments suit it.
    pub(crate) fn kernel_in<'k>(&self, kernels: &'k [Kernel]) -> Result<&'k Kernel, Error> {
        let invalid = |message: String| Err(Error::InvalidLaunch(message));
        let name = &self.kernel;
        let Some(kernel) = kernels.iter().find(|kernel| kernel.name == *name) else {
            return invalid(format!("the program has no kernel `{name}`"));
        };
        let prints = matches!(self.arguments.last(), Some(&Argument::Printed(size)) if size <= Argument::MAX_BYTES);
        if kernel.parameters.len() + usize::from(prints) != self.arguments.len() {
            return invalid(format!(
                "{name} takes {} arguments and was given {}",
                kernel.parameters.len(),
                self.arguments.len()
            ));
        }
        for (index, (argument, parameter)) in
            self.arguments.iter().zip(&kernel.parameters).enumerate()
        {
            if let Some(problem) = argument.problem(parameter.kind) {
                return invalid(format!(
                    "argument {index} of {name} has the type {}, but {problem}",
                    parameter.type_name
                ));
            }
        }
        Ok(kernel)
    }
}
