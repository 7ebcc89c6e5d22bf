//! Tells the sanitizer of barriers, fences, the orders and scopes of atomic operations, and asynchronous copies.

use clforge_catalog::{Family, Overload, Type};
use clforge_ir::Opcode::*;
use clforge_ir::Value;

use super::Sanitizer;
use crate::trace::control::*;
use crate::trace::{Step, builtin_of};

/// The values of OpenCL C's `memory_order` and `memory_scope`.
const RELAXED: u64 = 0;
const ACQUIRE: u64 = 2;
const RELEASE: u64 = 3;
const DEVICE_SCOPES: [u64; 2] = [2, 3];

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// The flags for a call's order and scope. One that is not a constant counts as the strongest.
fn of_order(call: Value, overload: &Overload) -> u32 {
    let given = |ty| call.operand(overload.parameters.iter().position(|&it| it == ty)?).number();
    let order = given(Type::MemoryOrder);
    flag(!matches!(order, Some(RELAXED | RELEASE)), TRACE_ACQUIRES)
        | flag(!matches!(order, Some(RELAXED | ACQUIRE)), TRACE_RELEASES)
        | flag(
            given(Type::MemoryScope).is_some_and(|it| !DEVICE_SCOPES.contains(&it)),
            TRACE_IN_GROUP,
        )
}

/// The flags of the site at which an instruction makes an access.
pub(in crate::trace) fn flags_of(instruction: Value, step: &Step) -> u32 {
    let (is_write, is_observed) = match *step {
        Step::Atomic { is_write, is_observed, .. } => (is_write, is_observed),
        Step::Copy { is_write } => return TRACE_COPIES | flag(is_write, TRACE_WRITES),
        _ => return flag(*step == Step::Write, TRACE_WRITES),
    };
    let own = match builtin_of(instruction) {
        None => {
            TRACE_ACQUIRES
                | TRACE_RELEASES
                | flag(instruction.is(&[LLVMAtomicCmpXchg]), TRACE_COMPARES)
        }
        Some(overload) => {
            let name = &overload.name;
            let is_c11 =
                ["fetch", "load", "store", "exchange", "flag"].iter().any(|it| name.contains(it));
            // In OpenCL C 1.x, the exchanges are what takes a lock and gives it up.
            let legacy =
                TRACE_LEGACY | TRACE_ACQUIRES | flag(name.contains("xchg"), TRACE_RELEASES);
            flag(name.contains("cmpxchg") || name.contains("compare"), TRACE_COMPARES)
                | if is_c11 { of_order(instruction, overload) } else { legacy }
        }
    };
    own | TRACE_ATOMIC | flag(is_write, TRACE_WRITES) | flag(is_observed, TRACE_OBSERVES)
}

impl<'c> Sanitizer<'_, '_, 'c> {
    /// Builds a hash of some integers.
    pub(super) fn hash(&self, values: impl Iterator<Item = Value<'c>>) -> Value<'c> {
        let (emitter, build) = (&*self.emitter, &self.emitter.build);
        values.fold(emitter.number(0), |hash, value| {
            let mixed = build.binary(LLVMXor, hash, emitter.unsigned(value));
            let product = build.binary(LLVMMul, mixed, emitter.number(0x9e37_79b9_7f4a_7c15));
            build.binary(LLVMXor, product, build.binary(LLVMLShr, product, emitter.number(32)))
        })
    }

    /// Starts an asynchronous copy before its accesses are checked, and builds its event.
    pub(super) fn start_copy(&mut self, call: Value<'c>, place: &str) -> Value<'c> {
        self.emitter.build.move_before(call);
        let mark = self.emitter.mark_plain(place, Step::Copy { is_write: true });
        let build = &self.emitter.build;
        let word = |it: Value<'c>| if it.ty().is_pointer() { build.address(it) } else { it };
        let words = Vec::from_iter(call.arguments().into_iter().map(word));
        let operands = [mark, self.hash(words.iter().copied()), words[words.len() - 1]];
        build.cast(LLVMIntToPtr, self.emitter.call_for_item("start_copy", &operands), call.ty())
    }

    /// Follows a barrier, a wait or a fence, which `next` comes after.
    pub(super) fn synchronize(
        &mut self,
        call: Value<'c>,
        next: Value<'c>,
        overload: &Overload,
        place: &str,
    ) {
        if overload.name == "wait_group_events" {
            self.emitter.build.move_before(call);
            let mark = self.emitter.mark_plain(place, Step::Barrier);
            let emitter = &*self.emitter;
            let (count, list) =
                (emitter.unsigned(call.operand(0)), emitter.build.address(call.operand(1)));
            emitter.call_with_state("await", &[mark, count, list]);
            emitter.build.move_before(next);
            emitter.call_with_state("finish_copies", &[]);
            return;
        }
        let (function, how) = match overload.name.as_str() {
            "barrier" | "work_group_barrier" => ("fence_group", None),
            "sub_group_barrier" => ("fence_sub_group", None),
            "mem_fence" => ("fence", Some(TRACE_ACQUIRES | TRACE_RELEASES)),
            "read_mem_fence" => ("fence", Some(TRACE_ACQUIRES)),
            "write_mem_fence" => ("fence", Some(TRACE_RELEASES)),
            "atomic_work_item_fence" => ("fence", Some(of_order(call, overload))),
            _ => return,
        };
        self.emitter.build.move_before(next);
        let mark =
            (function == "fence_group").then(|| self.emitter.mark_plain(place, Step::Barrier));
        let emitter = &*self.emitter;
        let how = how.map(|how| emitter.number(how as usize));
        let operands = [emitter.unsigned(call.operand(0))].into_iter().chain(how).chain(mark);
        emitter.call_for_item(function, &Vec::from_iter(operands));
    }
}

/// Whether a builtin starts an asynchronous copy.
pub(super) fn is_copy(overload: &Overload) -> bool {
    overload.family == Family::AsyncCopy && overload.result == Type::Event
}
