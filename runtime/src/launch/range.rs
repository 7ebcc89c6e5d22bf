//! The index space of a launch, and the work-groups that it divides into.

use clforge_catalog::{Kernel, abi};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The stack size of a thread that runs kernels, whose private arrays live there. Only touched pages take memory.
pub(crate) const STACK_SIZE: usize = KERNEL_STACK as usize + (1 << 20);

/// The limit in bytes on a kernel's [`StackUse`](clforge_catalog::StackUse) on a CPU. A thread has 1 MiB more, for the
/// runtime, the loops over work-groups and the library's slow paths.
pub const KERNEL_STACK: u64 = 64 << 20;

/// The index space of a launch. Sizes past `dimensions` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct NdRange {
    pub dimensions: usize,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// The local size, which need not divide the global size. With `None`, the runtime chooses it.
    pub local: Option<[u64; 3]>,
}

impl NdRange {
    /// The maximum number of work-items in a work-group.
    pub const MAX_GROUP_SIZE: u64 = 4096;
    /// The maximum number of work-items in a launch.
    pub const MAX_ITEMS: u64 = 1 << 40;

    /// A one-dimensional range of `items` work-items.
    pub const fn linear(items: u64) -> Self {
        Self { dimensions: 1, offset: [0; 3], global: [items, 1, 1], local: None }
    }

    /// Reduces the local size in the first dimension, if necessary, until it divides the global size.
    #[must_use]
    pub fn with_uniform_rows(mut self) -> Self {
        if let Some([size, ..]) = &mut self.local {
            let sizes = 1..=Self::MAX_GROUP_SIZE.min(*size);
            *size = sizes.rev().find(|&size| self.global[0].is_multiple_of(size)).unwrap_or(1);
        }
        self
    }

    /// The default local size, with at most `most` work-items. It is long in the first dimension, which vectorises
    /// best, and it divides the global size, as OpenCL 1.2 requires uniform work-groups.
    pub fn uniform_group(&self, most: u64) -> [u64; 3] {
        let divides = |&size: &u64| self.global[0].is_multiple_of(size);
        [(1..=most.min(1024)).rfind(divides).unwrap_or(1), 1, 1]
    }

    fn used(&self, values: [u64; 3], unused: u64) -> [u64; 3] {
        std::array::from_fn(|d| if d < self.dimensions { values[d] } else { unused })
    }

    /// The number of work-items.
    pub fn items(&self) -> u64 {
        product(self.used(self.global, 1))
    }

    /// Whether the work-groups are larger than the runtime allows.
    pub fn group_is_too_large(&self) -> bool {
        self.local.is_some_and(|local| product(self.used(local, 1)) > Self::MAX_GROUP_SIZE)
    }

    /// Validates the range, and returns it as `kernel` will see it, with its number of work-groups.
    pub(crate) fn resolve(&self, kernel: &Kernel) -> Result<(abi::Range, u64), Error> {
        let Kernel { name, required_group_size: required, stack, .. } = kernel;
        let most = stack.items_within(KERNEL_STACK);
        let local = self.local.or(*required).unwrap_or_else(|| self.uniform_group(most));
        let (range, groups) = Self { local: Some(local), ..*self }.resolve_for(name, *required)?;
        if product(range.local_size) > most {
            return Err(Error::Fault(format!(
                "the private memory of {name} overflows the stack of {} MiB, which has room for {most} work-items in a group",
                KERNEL_STACK >> 20
            )));
        }
        Ok((range, groups))
    }

    /// Validates the range as [`Self::resolve`] does, but ignores the kernel's use of the stack.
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
        let chosen = || self.uniform_group(Self::MAX_GROUP_SIZE);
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
