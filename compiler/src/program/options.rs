//! How to compile.

use clforge_catalog::Target;
use serde::{Deserialize, Serialize};

/// How a kernel comes to its builtins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inlining {
    /// They become part of it, and scalar kernels are vectorised across work-items.
    On,
    /// Each is a real call of a wrapper, which makes a real call of the target-ABI function.
    Off,
    /// The linked module first goes through LLVM's own `-O2`, as it would with stock tools.
    Stock,
    /// There is no wrapper: clang compiles a real call of the target-ABI function.
    Direct,
}

impl Inlining {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::On, Self::Off, Self::Stock, Self::Direct];

    /// The word on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::On => "on",
            Self::Off => "off",
            Self::Stock => "stock",
            Self::Direct => "direct",
        }
    }
}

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
}

impl Options {
    /// An optimised object for `target`.
    pub fn new(target: &'static Target) -> Self {
        Self { target, isa: target, inlining: Inlining::On, emit: Emit::Object }
    }
}
