//! Checks that the work-items of a group come to each barrier together, and ends loops after a stray access.

use std::collections::HashSet;

use clforge_catalog::Family;
use clforge_ir::{Function, Value, blocks};

use super::emit::Emitter;
use super::{Step, builtin_of};

/// Whether an instruction calls one of the wave functions of `clforge_shader.h`. A CPU's wave is a sub-group.
pub(super) fn calls_a_wave(instruction: Value) -> bool {
    instruction.callee().is_some_and(|symbol| symbol.contains("clforge_wave_"))
}

/// Whether an instruction waits for the whole work-group.
fn is_barrier(instruction: Value) -> bool {
    builtin_of(instruction).is_some_and(|overload| {
        overload.family == Family::WorkGroup
            || matches!(
                overload.name.as_str(),
                "barrier" | "work_group_barrier" | "wait_group_events"
            )
    })
}

pub(super) fn check_wait<'c>(emitter: &mut Emitter<'_, 'c>, call: Value<'c>, place: &str) {
    let Some(next) = call.next_instruction().filter(|_| is_barrier(call)) else { return };
    emitter.build.move_before(call);
    let mark = emitter.mark_plain(place, Step::Barrier);
    let barrier = emitter.call("arrive", &[mark]);
    emitter.return_unless(barrier, call);
    emitter.build.move_before(next);
    emitter.call("leave", &[barrier]);
}

/// The branches that lead to their own block or an earlier one. Every loop has one.
pub(super) fn backward_branches(kernel: Function<'_>) -> Vec<Value<'_>> {
    let mut earlier = HashSet::new();
    let branches = blocks(kernel).into_iter().filter_map(|block| {
        earlier.insert(block);
        block
            .terminator()
            .filter(|branch| branch.successors().iter().any(|target| earlier.contains(target)))
    });
    branches.collect()
}

/// Makes a loop end after a stray access. A stray read gives a value that the kernel does not expect, so a loop that
/// would crash may run for ever instead.
pub(super) fn limit_loop<'c>(emitter: &Emitter<'_, 'c>, branch: Value<'c>) {
    emitter.build.move_before(branch);
    emitter.return_unless(emitter.call("may_iterate", &[]), branch);
}
