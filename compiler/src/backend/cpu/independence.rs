//! Tells LLVM's loop vectoriser that the iterations of a work-item loop are independent, where that is safe.
//!
//! The loop's ID names a group of parallel accesses, and the pass puts the loads and stores into that group:
//!
//! ```llvm
//! store float %y, ptr %p   ; becomes
//! store float %y, ptr %p, !llvm.access.group !1
//! ```

use std::collections::HashSet;

use clforge_catalog::Width;
use clforge_ir::Opcode::{LLVMAlloca, LLVMLoad, LLVMStore};
use clforge_ir::Ordering::LLVMAtomicOrderingNotAtomic;
use clforge_ir::{Metadata, Module, Types, Value, instructions};

use super::launch::{LOOP_HEADER, work_item_loops};
use crate::pipeline::Pass;

/// The most instructions in a loop that LLVM may vectorise. Its time grows with the square of a chain of operations.
const MAX_INSTRUCTIONS: usize = 20_000;
/// The property that tells a work-item loop from the kernel's own loops. Its operand is the access group.
const WORK_ITEMS: &str = "clforge.work_items";

pub(super) const PASS: Pass = Pass::infallible("mark-independent", |c| {
    work_item_loops(&c.module).for_each(|function| mark(&c.module, &instructions(function)));
});

/// Marks a scalar work-item loop, given the branch that goes on to the next work-item. With a `width`, LLVM's
/// vectoriser takes that many work-items at once, and otherwise it chooses. A loop that it leaves alone is not
/// unrolled: three copies of a kernel take far longer to compile than they save.
pub(super) fn mark_work_item_loop<'c>(module: &Module<'c>, latch: Value<'c>, width: Option<Width>) {
    let group = Metadata::access_group(module);
    let mut properties = vec![
        property(module, WORK_ITEMS, &[group]),
        property(module, "llvm.loop.parallel_accesses", &[group]),
        property(module, "llvm.loop.unroll.runtime.disable", &[]),
    ];
    if let Some(width) = width {
        properties.push(property(
            module,
            "llvm.loop.vectorize.width",
            &[number(module, width.lanes())],
        ));
        properties.push(property(module, "llvm.loop.interleave.count", &[number(module, 1)]));
    }
    latch.set_metadata("llvm.loop", Metadata::loop_id(module, &properties));
}

/// Marks a loop that LLVM is neither to vectorise nor to unroll.
pub(super) fn mark_finished<'c>(module: &Module<'c>, latch: Value<'c>) {
    let properties = [
        property(module, "llvm.loop.isvectorized", &[number(module, 1)]),
        property(module, "llvm.loop.unroll.disable", &[]),
    ];
    latch.set_metadata("llvm.loop", Metadata::loop_id(module, &properties));
}

fn property<'c>(module: &Module<'c>, name: &str, operands: &[Metadata<'c>]) -> Metadata<'c> {
    Metadata::node(module, &[&[Metadata::string(module, name)], operands].concat())
}

fn number<'c>(module: &Module<'c>, number: usize) -> Metadata<'c> {
    Metadata::constant(Types::of(module).integer(32).constant(number as u64))
}

/// The access group of a work-item loop, if `instruction` is its latch.
fn access_group(instruction: Value<'_>) -> Option<Metadata<'_>> {
    instruction.metadata_operands("llvm.loop").into_iter().find_map(|property| {
        match property.operands()[..] {
            [name, group] if name.text().is_some_and(|name| name == WORK_ITEMS) => Some(group),
            _ => None,
        }
    })
}

/// Marks the accesses among a function's instructions if that is safe, and otherwise leaves them to LLVM's own analysis.
/// Calls stay unmarked, as a callee could bring private memory when it is inlined.
fn mark<'c>(module: &Module<'c>, body: &[Value<'c>]) {
    for (latch, group) in body.iter().filter_map(|&each| Some((each, access_group(each)?))) {
        if body.len() > MAX_INSTRUCTIONS {
            mark_finished(module, latch);
        } else if body.iter().all(|&each| allows_the_mark(each)) {
            body.iter()
                .filter(|&&each| is_access(each))
                .for_each(|access| access.set_metadata("llvm.access.group", group));
        }
    }
}

fn is_access(instruction: Value) -> bool {
    instruction.is(&[LLVMLoad, LLVMStore])
}

/// All the iterations share the function's private memory, so accesses to that are not independent. And with the mark,
/// the vectoriser forgets the dependences within a work-item too: it moves strided accesses past each other, and widens
/// volatile and atomic ones. So no access may follow a store.
fn allows_the_mark(instruction: Value) -> bool {
    let is_plain =
        || !instruction.is_volatile() && instruction.ordering() == LLVMAtomicOrderingNotAtomic;
    match instruction.opcode() {
        Some(LLVMAlloca) => false,
        Some(LLVMLoad) => is_plain(),
        Some(LLVMStore) => is_plain() && is_last_access(instruction),
        _ => true,
    }
}

/// Whether the work-item makes no access after this one. The search ends where the next work-item begins.
fn is_last_access(store: Value) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(store.next_instruction()), HashSet::new());
    while let Some(instruction) = pending.pop() {
        if is_access(instruction) {
            return false;
        }
        pending.extend(instruction.next_instruction());
        let onward = instruction
            .successors()
            .into_iter()
            .filter(|&block| block.name() != LOOP_HEADER && seen.insert(block));
        pending.extend(onward.filter_map(|block| block.instructions().first().copied()));
    }
    true
}
