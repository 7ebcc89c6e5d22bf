//! One launch to trace or to compare, from a case file's test or from the command line.

use std::ops::Range;

use clforge_catalog::image::Access;
use clforge_catalog::{Kernel, Space};
use clforge_compiler::Interface;
use clforge_runtime::{Argument, Launch, NdRange};

use crate::view::View;

/// The size of the printf buffer, which is the least that OpenCL's full profile allows.
pub const PRINT_BUFFER_BYTES: usize = 1 << 20;

/// The default work-group size, which every device supports.
const USUAL_GROUP_SIZE: u64 = 64;

/// One launch to trace or to compare, with what messages need to know of it.
pub struct Work {
    /// The name that messages use for the launch.
    pub name: String,
    /// The interface of its kernel.
    pub kernel: Kernel,
    /// The range, which always has a local size unless the caller removes it.
    pub range: NdRange,
    /// The kernel's own arguments.
    pub arguments: Vec<Argument>,
    /// The name that messages use for each argument.
    pub labels: Vec<String>,
    /// The arguments that the kernel may write.
    pub views: Vec<View>,
    /// What the kernel may do with the memory of each argument.
    pub access: Vec<Access>,
    /// For each argument, the bytes of its buffer that nothing has written, in increasing order.
    pub unwritten: Vec<Vec<Range<usize>>>,
    /// Whether its arguments and outputs may hold [relative pointers](clforge_catalog::relative_pointer).
    pub has_pointers: bool,
}

/// The name that messages use for a kernel's argument, as in "argument 0 (out)".
pub fn label(interface: &Interface, index: usize) -> String {
    let name = interface.declared[index].name.as_ref().map(|name| format!(" ({name})"));
    format!("argument {index}{}", name.unwrap_or_default())
}

impl Work {
    /// Describes a launch. If the range has no local size, one is chosen here, as each runtime would otherwise choose
    /// its own.
    pub fn new(
        name: String,
        interface: &Interface,
        mut range: NdRange,
        arguments: Vec<Argument>,
        views: Vec<View>,
    ) -> Self {
        if range.local.is_none() {
            let usual =
                NdRange { local: Some([USUAL_GROUP_SIZE, 1, 1]), ..range }.with_uniform_rows();
            range.local = interface.kernel.required_group_size.or(usual.local);
        }
        for unused in range.dimensions..3 {
            (range.offset[unused], range.global[unused]) = (0, 1);
            range.local.iter_mut().for_each(|local| local[unused] = 1);
        }
        let labels = (0..arguments.len()).map(|index| label(interface, index)).collect();
        let is_constant = |space| space == Space::Constant as u64;
        let access = interface
            .declared
            .iter()
            .map(|it| if is_constant(it.space) { Access::ReadOnly } else { Access::ReadWrite })
            .collect();
        let mut unwritten = vec![Vec::new(); arguments.len()];
        for view in views.iter().filter(|view| view.is_unset) {
            if let Argument::Buffer { bytes, .. } = &arguments[view.index] {
                unwritten[view.index].push(0..bytes.len());
            }
        }
        Self {
            name,
            kernel: interface.kernel.clone(),
            range,
            arguments,
            labels,
            views,
            access,
            unwritten,
            has_pointers: false,
        }
    }

    /// The launch, with the byte `filling` in each output that has no initial contents. The arguments in `more` follow
    /// the kernel's own.
    pub fn launch(&self, filling: u8, more: Vec<Argument>) -> Launch {
        let mut arguments = self.arguments.clone();
        for view in self.views.iter().filter(|view| view.is_unset) {
            if let Argument::Buffer { bytes, .. } | Argument::Image { pixels: bytes, .. } =
                &mut arguments[view.index]
            {
                bytes.fill(filling);
            }
        }
        arguments.extend(more);
        arguments.extend(self.kernel.prints.then_some(Argument::PrintBuffer(PRINT_BUFFER_BYTES)));
        Launch {
            has_pointers: self.has_pointers,
            ..Launch::new(&self.kernel.name, self.range, arguments)
        }
    }

    /// The number of work-items.
    pub fn items(&self) -> u64 {
        self.range.global.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    fn position(&self, item: u64) -> [u64; 3] {
        let [x, y, _] = self.range.global;
        [item % x, item / x % y, item / x / y]
    }

    /// The global id of the work-item with this linear id.
    pub fn global_id(&self, item: u64) -> Vec<u64> {
        self.position(item)
            .iter()
            .zip(self.range.offset)
            .map(|(at, offset)| at + offset)
            .take(self.range.dimensions)
            .collect()
    }

    /// The number of work-groups in each dimension.
    pub(crate) fn groups(&self) -> [u64; 3] {
        let local = self.range.local.unwrap_or([1; 3]);
        std::array::from_fn(|d| self.range.global[d].div_ceil(local[d].max(1)))
    }

    /// The linear global id of the work-item with this linear group id and local linear id.
    pub(crate) fn item_of(&self, mut group: u64, mut id: u64) -> u64 {
        let (local, groups, mut at) = (self.range.local.unwrap_or([1; 3]), self.groups(), [0; 3]);
        for d in 0..3 {
            let start = group % groups[d] * local[d];
            let size = local[d].min(self.range.global[d] - start);
            (at[d], group, id) = (start + id % size, group / groups[d], id / size);
        }
        (0..3).rfold(0, |item, d| item * self.range.global[d] + at[d])
    }

    /// The linear ids of all the work-items in the same group as `item`.
    pub fn group_of(&self, item: u64) -> impl Iterator<Item = u64> + use<> {
        let (at, local, global) =
            (self.position(item), self.range.local.unwrap_or([1; 3]), self.range.global);
        let span = move |d: usize| {
            at[d] / local[d] * local[d]..global[d].min((at[d] / local[d] + 1) * local[d])
        };
        span(2).flat_map(move |z| {
            span(1).flat_map(move |y| span(0).map(move |x| (z * global[1] + y) * global[0] + x))
        })
    }
}
