//! Rules for RISC-V with F, D and V.

use clforge_catalog::{Primitive, Target, Width};

use super::Backend;
use crate::Step;

pub(super) const BACKEND: Backend = Backend { rule, operations: None };

/// `Round` keeps its portable body: in cold code LLVM would call libm's `truncf` for it.
fn rule(_: &Target, primitive: Primitive, _: Width) -> Option<Vec<Step>> {
    matches!(primitive, Primitive::Fma(_)).then(|| vec![Step::Fma])
}
