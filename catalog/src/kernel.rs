//! The types that describe a compiled program, which the compiler hands to the runtime.

use serde::{Deserialize, Serialize};

use crate::image::Shape;

/// A compiled program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    /// An ELF object, or the other form of output that was asked for.
    pub code: Vec<u8>,
    /// The kernels, in source order.
    pub kernels: Vec<Kernel>,
}

/// The interface of one compiled kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// The kernel's name in the source.
    pub name: String,
    /// The parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The size in bytes of the `local` variables that the kernel itself declares.
    pub local_size: usize,
    /// Whether the program that contains the kernel calls `printf`.
    pub prints: bool,
    /// The value of `reqd_work_group_size`.
    pub required_group_size: Option<[u64; 3]>,
    /// The stack space that a launch needs on a CPU. Both sizes are zero for a GPU.
    #[serde(default)]
    pub stack: StackUse,
    /// What the work-item vectoriser made of the kernel. `None` if it did not run, as on a GPU.
    #[serde(default)]
    pub vectorization: Option<Vectorization>,
    /// Whether the kernel is known to have no use for work-groups, so that the local size cannot change its results. It
    /// then has no local memory and no barrier, and asks for no id or size of a work-group.
    #[serde(default)]
    pub ignores_groups: bool,
}

/// Whether a kernel's work-items run in the lanes of a vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vectorization {
    /// They do.
    Vector {
        /// The number of work-items in a vector.
        width: u32,
        /// The dimension along which they are neighbours.
        dimension: usize,
    },
    /// They run one after another.
    Scalar {
        /// Why, as a clause such as "its private memory is too large".
        reason: String,
        /// The `FILE:LINE:COLUMN` of the cause, if the program has lines.
        place: Option<String>,
    },
}

impl Kernel {
    /// The line of a build log that says whether the kernel was vectorised.
    pub fn remark(&self) -> Option<String> {
        let name = &self.name;
        Some(match self.vectorization.as_ref()? {
            Vectorization::Vector { width, dimension } => format!(
                "remark: kernel {name} is vectorised, {width} work-items wide along dimension {dimension}\n"
            ),
            Vectorization::Scalar { reason, place } => {
                let place = place.as_ref().map_or(String::new(), |place| format!("{place}: "));
                format!("{place}remark: kernel {name} stays scalar: {reason}\n")
            }
        })
    }
}

/// The stack space in bytes that a launch needs on each thread. The loops over work-groups and the library's slow paths
/// need a few KiB more.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StackUse {
    /// The total frame size of the deepest call chain. Frame sizes are known only for machine code, so this is 0 for
    /// IR.
    pub fixed: u64,
    /// The state that each work-item of a work-group saves across a barrier. It is 0 if the kernel has no barrier.
    pub per_work_item: u64,
}

impl StackUse {
    /// The size of the largest work-group that fits in `bytes` of stack, or 0 if not even one work-item fits.
    pub fn items_within(self, bytes: u64) -> u64 {
        let spare = bytes.checked_sub(self.fixed);
        spare.map_or(0, |spare| spare.checked_div(self.per_work_item).unwrap_or(u64::MAX))
    }

    /// The stack space in bytes for a work-group of one work-item.
    pub fn of_one_item(self) -> u64 {
        self.fixed.saturating_add(self.per_work_item)
    }
}

/// One parameter of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// The kind of argument that a launch must supply.
    pub kind: ParameterKind,
    /// The type as the source spells it.
    pub type_name: String,
}

/// The kind of argument that a kernel parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ParameterKind {
    /// A scalar, vector or struct of this many bytes.
    Value(usize),
    /// A `global` or `constant` pointer.
    Buffer,
    /// A `local` pointer.
    Local,
    /// An image.
    Image(Shape),
    /// A sampler.
    Sampler,
}
