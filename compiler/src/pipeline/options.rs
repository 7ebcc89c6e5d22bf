//! How to compile.

pub use clforge_catalog::Inlining;
use clforge_catalog::Target;
use serde::{Deserialize, Serialize};

use crate::{Error, backend};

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

impl Emit {
    /// Whether the output is LLVM IR, so that no code generator runs.
    pub(crate) fn is_ir(self) -> bool {
        matches!(self, Self::Ir | Self::Bitcode)
    }
}

/// How to compile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Options {
    /// Whose ABI the library has.
    pub target: &'static Target,
    /// Whose instructions to generate: the target's, those of a narrower one of its family, or for a model of a
    /// GPU, a CPU's.
    pub isa: &'static Target,
    /// Whether builtins become part of the kernel.
    pub inlining: Inlining,
    /// The form of the output.
    pub emit: Emit,
    /// Whether the launch entries flush subnormal operands and results to zero, as a program that is linked with
    /// `-ffast-math` does. It is for checking the library in that state, and only x86 and AArch64 have it.
    pub flush_subnormals: bool,
    /// If set, [`compile`](crate::compile) runs only so many passes, and its output is the IR after them, as text.
    /// [`Self::stopping_after`] sets it.
    pub pass_limit: Option<usize>,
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
            pass_limit: None,
        }
    }

    /// The names of the passes that run under these options, in order.
    pub fn pass_names(&self) -> Vec<&'static str> {
        backend::of(self.target).passes(self).iter().map(|pass| pass.name).collect()
    }

    /// Makes the output the IR after the pass of this name. Fails if the target's back end has no such pass.
    pub fn stopping_after(self, pass: &str) -> Result<Self, Error> {
        Ok(Self { pass_limit: Some(self.position_of(pass)? + 1), ..self })
    }

    pub(super) fn position_of(&self, pass: &str) -> Result<usize, Error> {
        let known = self.pass_names();
        let position = known.iter().position(|&name| name == pass);
        position.ok_or_else(|| Error::UnknownPass {
            target: self.target.name,
            name: pass.into(),
            known,
        })
    }
}
