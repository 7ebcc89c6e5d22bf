//! Checks each access of memory against the object that its pointer comes from.

use clforge_catalog::{Family, Overload, Space, Type};
use clforge_ir::Opcode::*;
use clforge_ir::Ordering::LLVMAtomicOrderingNotAtomic;
use clforge_ir::Value;

use super::control::{TRACE_SCRATCH_BYTES, TRACE_UNSHARED};
use super::emit::Emitter;
use super::{Step, builtin_of};

/// What one instruction does through one of its operands. The other indices are of operands too.
#[derive(Clone, Copy, Default)]
struct Access {
    pointer: usize,
    is_write: bool,
    is_atomic: bool,
    /// Whether all the work-items of a group make it together.
    is_collective: bool,
    /// The bytes of one element.
    size: usize,
    /// A power of two, or 0 if the access needs none.
    alignment: usize,
    /// The operand that offsets the pointer, and the bytes that one unit of it stands for.
    offset: Option<(usize, usize)>,
    count: Option<usize>,
    stride: Option<usize>,
}

/// Checks each access that an instruction makes. With `logs_events`, the kernel can also tell which of its writes
/// change nothing.
pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    place: &str,
    logs_events: bool,
) {
    let bytes = |pointer, is_write| Access {
        pointer,
        is_write,
        size: 1,
        count: Some(2),
        ..Access::default()
    };
    let is_load_or_store = instruction.is(&[LLVMLoad, LLVMStore]);
    let is_atomic = instruction.is(&[LLVMAtomicRMW, LLVMAtomicCmpXchg])
        || (is_load_or_store && instruction.ordering() != LLVMAtomicOrderingNotAtomic);
    let of_type = |pointer, is_write, ty| Access {
        pointer,
        is_write,
        is_atomic,
        size: emitter.machine.size_of(ty),
        alignment: instruction.alignment() as usize,
        ..Access::default()
    };
    let callee = instruction.callee().unwrap_or_default();
    let accesses = match (instruction.opcode(), builtin_of(instruction)) {
        (Some(LLVMLoad), _) => vec![of_type(0, false, instruction.ty())],
        (Some(LLVMStore), _) => vec![of_type(1, true, instruction.operand(0).ty())],
        (Some(LLVMAtomicRMW | LLVMAtomicCmpXchg), _) => {
            vec![of_type(0, true, instruction.operand(1).ty())]
        }
        (_, Some(overload)) => of_builtin(overload),
        _ if callee.starts_with("llvm.memset.") => vec![bytes(0, true)],
        _ if callee.starts_with("llvm.memcpy.") || callee.starts_with("llvm.memmove.") => {
            vec![bytes(1, false), bytes(0, true)]
        }
        _ => Vec::new(),
    };
    for access in accesses.into_iter().filter(|each| each.size <= TRACE_SCRATCH_BYTES as usize) {
        let pointer = instruction.operand(access.pointer);
        let object = emitter.only_object(pointer);
        let is_unshared = object.is_some_and(|(object, _)| object.number & TRACE_UNSHARED != 0);
        if is_load_or_store {
            check_member(emitter, instruction, access, place);
        }
        guard(emitter, instruction, access, place);
        if is_load_or_store && !is_atomic {
            // A misaligned access is reported, and must not crash.
            instruction.aligned(1);
        }
        if logs_events && access.step(instruction) == Step::Write && !is_unshared {
            instruction.next_instruction().inspect(|&at| emitter.build.move_before(at));
            emitter.call("written", &[]);
        }
    }
}

impl Access {
    fn step(self, instruction: Value) -> Step {
        // A compare-and-exchange of C11's also gives what it read through its second pointer.
        let compares = instruction.callee().is_some_and(|name| name.contains("compare_exchange"));
        let is_observed = compares || instruction.is_used();
        match self {
            Self { is_atomic: true, is_write, .. } => {
                let commutes_as = builtin_of(instruction).and_then(commutes_as).map(Into::into);
                Step::Atomic { is_write, is_observed, commutes_as }
            }
            Self { is_collective: true, is_write, .. } => Step::Copy { is_write },
            Self { is_write: true, .. } => Step::Write,
            _ => Step::Read,
        }
    }
}

/// The integer operation of an atomic builtin, if it is one that commutes.
fn commutes_as(overload: &Overload) -> Option<&'static str> {
    let is_integer = overload.result.numeric().is_some_and(|ty| !ty.scalar.is_float());
    let operation = |word| match word {
        "add" | "sub" | "inc" | "dec" => Some("add"),
        _ => ["min", "max", "and", "or", "xor"].into_iter().find(|&each| each == word),
    };
    overload.name.split('_').find_map(operation).filter(|_| is_integer)
}

fn of_builtin(overload: &Overload) -> Vec<Access> {
    let pointers = (0..).zip(&overload.parameters).filter(|(_, ty)| matches!(ty, Type::Pointer(_)));
    let access = |(pointer, ty): (usize, &Type)| {
        let size = ty.element()?.size();
        let plain = Access { pointer, is_write: true, size, alignment: size, ..Access::default() };
        Some(match (overload.memory_access(), overload.family) {
            (Some(access), _) => Access {
                is_write: access.store,
                size: plain.size * access.value.width.lanes(),
                offset: Some((pointer - 1, plain.size * access.stride())),
                ..plain
            },
            _ if overload.name == "prefetch" => return None,
            (_, Family::AsyncCopy) => {
                let is_global = matches!(ty, Type::Pointer(to) if to.space == Space::Global);
                let stride = (is_global && overload.name.contains("strided")).then_some(3);
                let is_write = pointer == 0;
                Access { is_write, is_collective: true, count: Some(2), stride, ..plain }
            }
            (_, Family::Atomic) if pointer == 0 && overload.name != "atomic_init" => {
                let is_write = !overload.name.starts_with("atomic_load");
                Access { is_write, is_atomic: true, ..plain }
            }
            _ => plain,
        })
    };
    pointers.filter_map(access).collect()
}

/// Whether `whole` has a struct with a member of the type `array`.
fn has_member<'c>(whole: clforge_ir::Type<'c>, array: clforge_ir::Type<'c>) -> bool {
    match whole.array_length() {
        Some(_) => has_member(whole.member(), array),
        None => whole.fields().into_iter().any(|field| field == array || has_member(field, array)),
    }
}

/// An overrun of an array in a variable's struct may stay inside the variable, so `s.a[i]` has its index checked too.
fn check_member<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    access: Access,
    place: &str,
) {
    let pointer = instruction.operand(access.pointer);
    let (true, &[_, first, index], Some((object, _))) =
        (pointer.is(&[LLVMGetElementPtr]), &pointer.operands()[..], emitter.only_object(pointer))
    else {
        return;
    };
    let array = pointer.indexed_type();
    // An array of one element at the end of a struct may stand for a longer one.
    if let Some(length @ 2..) = array.array_length()
        && first.number() == Some(0)
        && object.ty.is_some_and(|whole| has_member(whole, array))
    {
        emitter.build.move_before(instruction);
        let mark = emitter.mark_plain(place, access.step(instruction));
        let [object, length] =
            [object.number as usize, length as usize].map(|number| emitter.number(number));
        emitter.call("member", &[mark, object, emitter.signed(index), length]);
    }
}

/// Builds the check of one access. One that would stray goes to the scratch memory, or gets a count of 0.
fn guard<'c>(emitter: &mut Emitter<'_, 'c>, instruction: Value<'c>, access: Access, place: &str) {
    emitter.build.move_before(instruction);
    let mark = emitter.mark_plain(place, access.step(instruction));
    let word_at = |index: Option<usize>| {
        index.map_or(emitter.number(1), |index| emitter.unsigned(instruction.operand(index)))
    };
    let (pointer, count, stride) =
        (instruction.operand(access.pointer), word_at(access.count), word_at(access.stride));
    let start = emitter.build.address(pointer);
    let address = access.offset.map_or(start, |(index, unit)| {
        let offset = emitter.build.binary(LLVMMul, word_at(Some(index)), emitter.number(unit));
        emitter.build.binary(LLVMAdd, start, offset)
    });
    let [object, base, length] = emitter.bounds(instruction, pointer, address);
    let [size, alignment, is_write] =
        [access.size, access.alignment.max(1), access.is_write.into()]
            .map(|number| emitter.number(number));
    let operands = [mark, object, base, length, address, size, count, stride, alignment, is_write];
    let (build, detour) = (&emitter.build, emitter.call("access", &operands));
    match access.count {
        Some(index) => {
            let count = instruction.operand(index);
            instruction
                .set_operand(index, build.select(emitter.is_set(detour), count.ty().zero(), count));
        }
        None => {
            let moved =
                build.cast(LLVMIntToPtr, build.binary(LLVMAdd, start, detour), pointer.ty());
            instruction.set_operand(access.pointer, moved);
        }
    }
}
