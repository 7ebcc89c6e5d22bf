//! What the compiler hands to the runtime.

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
    /// The name in the source.
    pub name: String,
    /// The parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The bytes that the kernel's own `local` variables take.
    pub local_size: usize,
    /// Whether its program calls printf.
    pub prints: bool,
    /// The value of `reqd_work_group_size`.
    pub required_group_size: Option<[u64; 3]>,
    /// The stack that a launch takes on a CPU. It is all zero for a GPU.
    #[serde(default)]
    pub stack: StackUse,
}

/// The bytes of stack that a launch takes on each thread. The loops over work-groups and the library's slow paths
/// take some KiB more.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StackUse {
    /// The frames of the deepest chain of calls. Only machine code has them, so for IR this is 0.
    pub fixed: u64,
    /// What each work-item of a group keeps while it waits at a barrier. It is 0 if the kernel never waits.
    pub per_work_item: u64,
}

impl StackUse {
    /// The most work-items in a group that needs no more than `bytes`. It is 0 if even one needs more.
    pub fn items_within(self, bytes: u64) -> u64 {
        let spare = bytes.checked_sub(self.fixed);
        spare.map_or(0, |spare| spare.checked_div(self.per_work_item).unwrap_or(u64::MAX))
    }

    /// The bytes that a group of one work-item takes.
    pub fn of_one_item(self) -> u64 {
        self.fixed.saturating_add(self.per_work_item)
    }
}

/// One parameter of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// What the launch must supply.
    pub kind: ParameterKind,
    /// The type as the source spells it.
    pub type_name: String,
}

/// What a kernel parameter takes.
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
