//! Keeps a bug of LLVM 22 from moving a masked load past a store.
//!
//! InstCombine folds a `select` of a masked load with the same mask into one load, and puts that where the `select` was:
//!
//! ```llvm
//! %old = call @llvm.masked.load(ptr %p, %mask, poison)
//! store %new, ptr %p
//! %x = select %mask, %old, %other   ; wrongly becomes
//! %x = call @llvm.masked.load(ptr %p, %mask, %other)
//! ```
//!
//! The work-item vectoriser freezes its masked loads, which hides the pattern. LLVM's loop vectoriser would make the pattern
//! from a loop with a store and a conditional load, so the pass `avoid-masked-loads` keeps it from such loops.

use std::collections::HashSet;

use clforge_ir::Opcode::{LLVMCall, LLVMStore};
use clforge_ir::{Builder, Cycle, Metadata, Module, Type, Value, cycles};

use super::loop_hints;
use crate::pipeline::Pass;

pub(super) const AVOID: Pass = Pass::infallible("avoid-masked-loads", |c| {
    c.module.get_functions().flat_map(cycles).for_each(|cycle| protect(&c.module, &cycle));
});

/// Builds a masked load whose other lanes are unspecified.
pub(super) fn build<'c>(
    build: &Builder<'c>,
    ty: Type<'c>,
    pointer: Value<'c>,
    mask: Value<'c>,
) -> Value<'c> {
    let symbol = format!("llvm.masked.load.{}.p0", ty.suffix());
    build.freeze(build.call(&symbol, ty, &[pointer, mask, ty.poison()]))
}

/// Any branch within a loop counts, as the optimiser may yet sink a load behind it, and so does any call that it may inline.
fn protect<'c>(module: &Module<'c>, cycle: &Cycle<'c>) {
    let blocks = HashSet::<_>::from_iter(cycle.blocks.iter().copied());
    let branches = Vec::from_iter(cycle.blocks.iter().filter_map(|block| block.terminator()));
    let forks = |branch: &Value<'c>| {
        branch.successors().iter().filter(|to| blocks.contains(to)).count() > 1
    };
    let body = Vec::from_iter(cycle.blocks.iter().flat_map(|block| block.instructions()));
    let may_be_inlined = |each: &Value| {
        each.is(&[LLVMCall])
            && each.called_function().is_some_and(|it| {
                clforge_ir::is_defined(it) && !clforge_ir::attributes(it).has("noinline")
            })
    };
    let forks_and_stores = branches.iter().any(forks) && body.iter().any(|it| it.is(&[LLVMStore]));
    if !forks_and_stores && !body.iter().any(may_be_inlined) {
        return;
    }
    for latch in
        branches.into_iter().filter(|branch| branch.successors().contains(&cycle.blocks[0]))
    {
        let mut properties =
            Vec::from_iter(latch.metadata_operands("llvm.loop").into_iter().skip(1));
        properties.push(loop_hints::property(module, loop_hints::IS_VECTORIZED, Some(1)));
        latch.set_metadata("llvm.loop", Metadata::loop_id(module, &properties));
    }
}
