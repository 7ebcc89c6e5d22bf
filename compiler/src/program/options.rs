//! How to compile.

pub use clforge_catalog::Inlining;
use clforge_catalog::Target;
use serde::{Deserialize, Serialize};

/// The form of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Emit {
    /// ELF, or for NVIDIA what its driver loads, which is PTX.
    Object,
    Assembly,
    Ir,
    Bitcode,
}

/// How to compile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Options {
    /// Whose ABI the library has.
    pub target: &'static Target,
    /// Whose instructions to generate: the target's, those of a narrower one of its family, or for a model of a
    /// GPU, a processor's.
    pub isa: &'static Target,
    /// Whether builtins become part of the kernel.
    pub inlining: Inlining,
    /// The form of the output.
    pub emit: Emit,
    /// Whether the launch entries flush subnormal operands and results to zero, as a program that is linked with
    /// `-ffast-math` does. It is for checking the library in that state, and only x86 and AArch64 have it.
    pub flush_subnormals: bool,
}

impl Options {
    /// An optimised object for `target`.
    pub fn new(target: &'static Target) -> Self {
        Self {
            target,
            isa: target,
            inlining: Inlining::On,
            emit: Emit::Object,
            flush_subnormals: false,
        }
    }
}
