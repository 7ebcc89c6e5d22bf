//! Checks each access of memory against the object that its pointer comes from.

use std::mem::offset_of;

use clforge_catalog::{Family, Overload, Scalar, Space, Type};
use clforge_ir::Opcode::*;
use clforge_ir::Ordering::LLVMAtomicOrderingNotAtomic;
use clforge_ir::abi::source_type;
use clforge_ir::{Value, parameter_attributes};

use super::control::{TRACE_SCRATCH_BYTES, TRACE_UNSHARED, trace_item};
use super::emit::Emitter;
use super::{Step, Use, builtin_of, sanitize};

/// What one instruction does through one of its operands. The other indices are of operands too.
#[derive(Clone, Copy, Default)]
pub(super) struct Access {
    pub(super) pointer: usize,
    pub(super) is_write: bool,
    pub(super) is_atomic: bool,
    /// Whether all the work-items of a group make it together.
    is_collective: bool,
    /// The bytes of one element.
    pub(super) size: usize,
    /// A power of two, or 0 if the access needs none.
    alignment: usize,
    /// The operand that offsets the pointer, and the bytes that one unit of it stands for.
    offset: Option<(usize, usize)>,
    count: Option<usize>,
    pub(super) stride: Option<usize>,
    /// The type of its lanes, if it has one.
    lane: Option<Scalar>,
}

/// An access that the sanitizer has checked. The values are the fields of `trace_item`.
pub(super) struct Checked<'c> {
    pub(super) access: Access,
    pub(super) mark: Value<'c>,
    pub(super) shadow: Value<'c>,
    pub(super) origin: Value<'c>,
    pub(super) is_output: Value<'c>,
    pub(super) may_be_output: bool,
    pub(super) may_race: bool,
}

/// The accesses that an instruction makes.
pub(super) fn of<'c>(emitter: &Emitter<'_, 'c>, instruction: Value<'c>) -> Vec<Access> {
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
        lane: source_type(ty).map(|ty| ty.scalar),
        ..Access::default()
    };
    let callee = instruction.callee().unwrap_or_default();
    match (instruction.opcode(), builtin_of(instruction)) {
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
    }
}

/// Checks the accesses of an instruction. The result is empty unless the kernel is sanitized.
pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    accesses: &[Access],
    place: &str,
) -> Vec<Checked<'c>> {
    if instruction.is(&[LLVMGetElementPtr]) && emitter.state.is_some() {
        // The sanitized kernel is optimised, and an address that is out of bounds must keep its value.
        instruction.drop_flags();
    }
    let checked =
        Vec::from_iter(accesses.iter().filter_map(|&it| guard(emitter, instruction, it, place)));
    if instruction.is(&[LLVMLoad, LLVMStore]) && !accesses[0].is_atomic {
        // A misaligned access is reported, and must not crash.
        instruction.aligned(1);
    }
    checked
}

impl Access {
    /// The indices of the operands that decide which memory it is of.
    pub(super) fn address_operands(&self) -> impl Iterator<Item = usize> + use<> {
        [Some(self.pointer), self.offset.map(|(index, _)| index), self.count, self.stride]
            .into_iter()
            .flatten()
    }

    /// A power of two that divides its size and its address.
    fn unit(self, instruction: Value) -> usize {
        let is_of_bytes = self.count.is_some() && self.alignment == 0;
        let [size, alignment] = match self.count.filter(|_| is_of_bytes) {
            Some(count) => [
                instruction.operand(count).number(),
                parameter_attributes(instruction, self.pointer).number("align"),
            ]
            .map(|bytes| bytes.unwrap_or(1) as usize),
            None => [self.size, self.alignment],
        };
        1 << (size | alignment.max(1)).trailing_zeros()
    }

    pub(super) fn step(self, instruction: Value) -> Step {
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
        if overload.name == "wait_group_events" {
            return Some(Access {
                pointer,
                size: 8,
                alignment: 8,
                count: Some(0),
                ..Access::default()
            });
        }
        let element = ty.element()?;
        let (size, lane) = (element.size(), Some(element.scalar));
        let plain =
            Access { pointer, is_write: true, size, alignment: size, lane, ..Access::default() };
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

/// The indices by which a pointer picks an element of an array within a struct or another array, each with the array's
/// length. An overrun of those may stay inside the object. Without the sanitizer, only `s.a[i]` of a variable counts.
fn inner_indices<'c>(
    emitter: &mut Emitter<'_, 'c>,
    mut pointer: Value<'c>,
) -> Vec<(Value<'c>, u64)> {
    let whole = emitter.only_object(pointer).and_then(|(object, _)| object.ty);
    let mut found = Vec::new();
    while let (true, &[base, first, index]) =
        (pointer.is(&[LLVMGetElementPtr]), &pointer.operands()[..])
        && first.number() == Some(0)
    {
        let array = pointer.indexed_type();
        let counts = match emitter.state {
            Some(_) => whole != Some(array),
            None => whole.is_some_and(|whole| has_member(whole, array)),
        };
        // An array of one element at the end of a struct may stand for a longer one.
        found.extend(
            array
                .array_length()
                .filter(|&length| counts && length > 1)
                .map(|length| (index, length)),
        );
        pointer = base;
    }
    found
}

/// Builds the check of one access. One that would stray goes to the scratch memory, or gets a count of 0.
fn guard<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    access: Access,
    place: &str,
) -> Option<Checked<'c>> {
    let (pointer, step) = (instruction.operand(access.pointer), access.step(instruction));
    let flags = sanitize::flags_of(instruction, &step);
    let only = emitter.only_object(pointer);
    let is_in = |space: Space| pointer.ty().points_into(space as u32);
    let may_race = !is_in(Space::Private)
        && !is_in(Space::Constant)
        && only.is_none_or(|(it, _)| it.number & TRACE_UNSHARED == 0);
    if may_race {
        emitter.note_use(pointer, Use::of(flags, access.unit(instruction), access.lane));
    }
    let indices = if instruction.is(&[LLVMLoad, LLVMStore]) {
        inner_indices(emitter, pointer)
    } else {
        Vec::new()
    };

    emitter.build.move_before(instruction);
    let mark = emitter.mark_access(place, step, flags);
    let word_at = |index: Option<usize>| {
        index.map_or(emitter.number(1), |index| emitter.unsigned(instruction.operand(index)))
    };
    let (count, stride) = (word_at(access.count), word_at(access.stride));
    let start = emitter.build.address(pointer);
    let address = access.offset.map_or(start, |(index, unit)| {
        let offset = emitter.build.binary(LLVMMul, word_at(Some(index)), emitter.number(unit));
        emitter.build.binary(LLVMAdd, start, offset)
    });
    let [object, base, length, shadow] = emitter.bounds(instruction, pointer, address);
    let [size, alignment, is_write, how] =
        [access.size, access.alignment.max(1), access.is_write.into(), flags as usize]
            .map(|number| emitter.number(number));
    let detour = match emitter.state {
        None => emitter.call(
            "access",
            &[mark, object, base, length, address, size, count, stride, alignment, is_write],
        ),
        Some(_) => {
            let is_simple = access.count.is_none()
                && only.is_some_and(|(_, start)| emitter.shadow_of(start).is_some());
            let operands =
                [mark, object, base, length, shadow, address, size, count, stride, alignment, how];
            emitter
                .call_for_item(if is_simple { "shadowed_private" } else { "shadowed" }, &operands)
        }
    };
    for (index, length) in indices {
        emitter.call(
            "member",
            &[mark, object, emitter.signed(index), emitter.number(length as usize), detour],
        );
    }
    let build = &emitter.build;
    match access.count {
        Some(index) => {
            let count = instruction.operand(index);
            instruction
                .set_operand(index, build.select(emitter.is_set(detour), count.ty().zero(), count));
        }
        None if access.size > TRACE_SCRATCH_BYTES as usize => emitter.return_unless(
            build.select(emitter.is_set(detour), emitter.number(0), emitter.number(1)),
            instruction,
        ),
        None => {
            let moved =
                build.cast(LLVMIntToPtr, build.binary(LLVMAdd, start, detour), pointer.ty());
            instruction.set_operand(access.pointer, moved);
        }
    }
    let [_, item] = emitter.state?;
    let [shadow, origin, is_output] = [
        offset_of!(trace_item, shadow),
        offset_of!(trace_item, origin),
        offset_of!(trace_item, is_output),
    ]
    .map(|offset| build.load(emitter.word, build.offset(item, offset)));
    let may_be_output = may_race && !is_in(Space::Local);
    Some(Checked { access, mark, shadow, origin, is_output, may_be_output, may_race })
}
