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
