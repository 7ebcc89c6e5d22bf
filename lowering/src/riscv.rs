//! Rules for RISC-V with F, D and V.

use clforge_catalog::Primitive;

use crate::Step;

/// `Round` keeps its portable body: in cold code LLVM would call libm's `truncf` for it.
pub(crate) fn rule(primitive: Primitive) -> Option<Vec<Step>> {
    matches!(primitive, Primitive::Fma(_)).then(|| vec![Step::Fma])
}
