//! The ways to call a builtin.

use serde::{Deserialize, Serialize};

use crate::Target;

/// How a kernel comes to its builtins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inlining {
    /// The builtins become part of the kernel, and scalar kernels are vectorised across work-items.
    On,
    /// Each builtin is a real call of a wrapper, which makes a real call of the target-ABI function.
    Off,
    /// The commands `clang` and `llvm-link` compile the kernel, link the library, optimise and generate code.
    Stock,
    /// There is no wrapper: clang compiles a real call of the target-ABI function.
    Direct,
}

impl Inlining {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::On, Self::Off, Self::Stock, Self::Direct];

    /// Whether kernels for `target` can be compiled this way.
    pub fn suits(self, target: &Target) -> bool {
        match self {
            Self::On | Self::Off => true,
            Self::Stock => target.capabilities.stock_clang.is_some(),
            Self::Direct => target.capabilities.has_direct_calls,
        }
    }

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
