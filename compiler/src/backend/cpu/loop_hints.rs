//! Builds the metadata that tells LLVM's optimiser what to do with a loop.

use clforge_ir::{Metadata, Module, Types, Value};

/// The property that keeps LLVM's loop vectoriser from a loop.
pub(super) const IS_VECTORIZED: &str = "llvm.loop.isvectorized";

/// One property of a loop, such as `llvm.loop.unroll.count` with its number.
pub(super) fn property<'c>(module: &Module<'c>, name: &str, number: Option<usize>) -> Metadata<'c> {
    let number =
        number.map(|it| Metadata::constant(Types::of(module).integer(32).constant(it as u64)));
    Metadata::node(
        module,
        &Vec::from_iter([Metadata::string(module, name)].into_iter().chain(number)),
    )
}

/// Marks the latch of a loop over work-items, which LLVM is not to unroll: three copies of a kernel take far longer to
/// compile than they save. Its loop vectoriser gets the loop only if `may_vectorize`.
pub(super) fn mark_work_item_loop<'c>(module: &Module<'c>, latch: Value<'c>, may_vectorize: bool) {
    let mut properties = vec![property(module, "llvm.loop.unroll.disable", None)];
    properties.extend((!may_vectorize).then(|| property(module, IS_VECTORIZED, Some(1))));
    latch.set_metadata("llvm.loop", Metadata::loop_id(module, &properties));
}
