//! Builds the coroutine that runs one work-item of a kernel with barriers.

use clforge_catalog::abi;
use clforge_ir::Opcode::{LLVMAnd, LLVMSub};
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{Builder, Function, Module, Types, add_function, attributes, declare, parameters};

use crate::backend::cpu::stack;

/// How the name of a coroutine ends.
pub(super) const SUFFIX: &str = ".start";
/// The name of the block through which a coroutine returns, when it suspends and when it ends.
pub(super) const EXIT: &str = "left";
/// The parameter that points to the scheduler's record of the coroutine.
pub(super) const MEMBER_PARAMETER: usize = 2;

/// Adds a `start_function` for the library's scheduler, around `step`, which runs one work-item.
///
/// Given no frame, the function returns the size that one needs. Otherwise it runs up to the first barrier, and returns
/// its handle: LLVM takes the frame for fresh memory, and would drop the stores to one that does not escape.
pub(crate) fn add<'c>(module: &Module<'c>, kernel: &str, step: Function<'c>) -> Function<'c> {
    let types = Types::of(module);
    let (pointer, word, void) = (types.pointer(0), types.integer(64), types.void());
    let start = add_function(module, &format!("{kernel}{SUFFIX}"), word.function(&[pointer; 5]));
    ["presplitcoroutine", "noinline", "nounwind"]
        .into_iter()
        .for_each(|name| attributes(start).add(name));
    let [arguments, item, _, local_memory, frame] =
        std::array::from_fn(|index| parameters(start)[index]);

    let (build, null) = (Builder::in_new_block(start, ""), pointer.zero());
    let [size, run, exit] = ["size", "run", EXIT].map(|name| build.block().named(name));
    let id = build.call(
        "llvm.coro.id",
        types.token(),
        &[build.integer(32, abi::MAX_ALIGNMENT as u64), null, null, null],
    );
    build.branch(build.compare(LLVMIntEQ, frame, null), size, run);

    build.enter(size);
    let [bytes, alignment] =
        ["llvm.coro.size.i64", "llvm.coro.align.i64"].map(|name| build.call(name, word, &[]));
    let marker = declare(module, &stack::frame_marker(kernel), void.function(&[word; 2]));
    attributes(marker).add("nounwind");
    build.call_function(marker, &[bytes, alignment]);
    // -(-bytes & -alignment) is the size, rounded up to the alignment.
    let negate = |x| build.binary(LLVMSub, word.zero(), x);
    let mask = negate(alignment);
    build.ret(Some(negate(build.binary(LLVMAnd, negate(bytes), mask))));

    build.enter(run);
    let handle = build.call("llvm.coro.begin", pointer, &[id, frame]);
    build.call_function(step, &[arguments, item, local_memory]);
    build.jump(exit);

    build.enter(exit);
    build.call("llvm.coro.end", void, &[handle, build.integer(1, 0), types.token().zero()]);
    build.ret(Some(build.address(handle)));
    start
}
