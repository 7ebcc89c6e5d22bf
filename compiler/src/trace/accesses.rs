//! Checks each access of memory against the object that its pointer comes from.

use clforge_catalog::{Family, Overload, Space, Type};
use inkwell::AtomicOrdering::NotAtomic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode::{AtomicCmpXchg, AtomicRMW, Load, Store};
use inkwell::values::{InstructionOpcode, InstructionValue, IntValue};

use super::control::{TRACE_SCRATCH_BYTES, TRACE_UNSHARED};
use super::emit::Emitter;
use super::{Step, builtin_of, callee_of, operand};
use crate::Error;

/// What one instruction does through one of its operands. The other indices are of operands too.
#[derive(Clone, Copy, Default)]
struct Access {
    pointer: u32,
    is_write: bool,
    is_atomic: bool,
    /// Whether all the work-items of a group make it together.
    is_collective: bool,
    /// Of one element.
    size: usize,
    /// A power of two, or 0 if the access needs none.
    alignment: usize,
    /// With the bytes that one unit of it stands for.
    offset: Option<(u32, usize)>,
    count: Option<u32>,
    stride: Option<u32>,
}

/// With `logs_events`, the kernel can also tell which of its writes change nothing.
pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    place: &str,
    logs_events: bool,
) -> Result<(), Error> {
    let bytes = |pointer, is_write| Access {
        pointer,
        is_write,
        size: 1,
        count: Some(2),
        ..Access::default()
    };
    let opcode = instruction.get_opcode();
    let is_atomic = matches!(opcode, AtomicRMW | AtomicCmpXchg)
        || (matches!(opcode, Load | Store)
            && instruction.get_atomic_ordering().is_ok_and(|ordering| ordering != NotAtomic));
    let of_type = |pointer, is_write, ty: BasicTypeEnum| Access {
        pointer,
        is_write,
        is_atomic,
        size: emitter.machine.size_of(&ty),
        alignment: instruction.get_alignment().unwrap_or(0) as usize,
        ..Access::default()
    };
    let callee = callee_of(instruction).unwrap_or_default();
    let accesses = match (opcode, builtin_of(instruction)) {
        (Load, _) => {
            Vec::from_iter(instruction.get_type().try_into().map(|ty| of_type(0, false, ty)))
        }
        (Store, _) => vec![of_type(1, true, operand(instruction, 0)?.get_type())],
        (AtomicRMW | AtomicCmpXchg, _) => {
            vec![of_type(0, true, operand(instruction, 1)?.get_type())]
        }
        (_, Some(overload)) => of_builtin(overload),
        _ if callee.starts_with("llvm.memset.") => vec![bytes(0, true)],
        _ if callee.starts_with("llvm.memcpy.") || callee.starts_with("llvm.memmove.") => {
            vec![bytes(1, false), bytes(0, true)]
        }
        _ => Vec::new(),
    };
    for access in accesses.into_iter().filter(|each| each.size <= TRACE_SCRATCH_BYTES as usize) {
        let pointer = operand(instruction, access.pointer)?.into_pointer_value();
        let object = emitter.only_object(pointer);
        let is_unshared = object.is_some_and(|(object, _)| object.number & TRACE_UNSHARED != 0);
        if matches!(opcode, Load | Store) {
            check_member(emitter, instruction, access, place)?;
        }
        guard(emitter, instruction, access, place)?;
        if matches!(opcode, Load | Store) && !is_atomic {
            // A misaligned access is reported, and must not crash.
            instruction.set_alignment(1).map_err(|error| clforge_ir::Error(error.to_string()))?;
        }
        if logs_events && access.step(instruction) == Step::Write && !is_unshared {
            instruction.get_next_instruction().inspect(|at| emitter.builder.position_before(at));
            emitter.call("written", &[])?;
        }
    }
    Ok(())
}

impl Access {
    fn step(self, instruction: InstructionValue) -> Step {
        // A compare-and-exchange of C11's also gives what it read through its second pointer.
        let compares = callee_of(instruction).is_some_and(|name| name.contains("compare_exchange"));
        let is_observed = compares || instruction.get_first_use().is_some();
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
    let access = |(pointer, ty): (u32, &Type)| {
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
fn has_member<'c>(whole: BasicTypeEnum<'c>, array: BasicTypeEnum<'c>) -> bool {
    match whole {
        BasicTypeEnum::ArrayType(ty) => has_member(ty.get_element_type(), array),
        BasicTypeEnum::StructType(ty) => {
            ty.get_field_types_iter().any(|field| field == array || has_member(field, array))
        }
        _ => false,
    }
}

/// An overrun of an array in a variable's struct may stay inside the variable, so `s.a[i]` has its index checked too.
fn check_member<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    access: Access,
    place: &str,
) -> Result<(), Error> {
    let pointer = operand(instruction, access.pointer)?.into_pointer_value();
    let subscript = pointer.as_instruction().filter(|each| {
        each.get_opcode() == InstructionOpcode::GetElementPtr && each.get_num_operands() == 3
    });
    let (Some(subscript), Some((object, _))) = (subscript, emitter.only_object(pointer)) else {
        return Ok(());
    };
    let Ok(ty @ BasicTypeEnum::ArrayType(array)) = subscript.get_gep_source_element_type() else {
        return Ok(());
    };
    let first = IntValue::try_from(operand(subscript, 1)?);
    // An array of one element at the end of a struct may stand for a longer one.
    if array.len() > 1
        && first.is_ok_and(|first| first.is_null())
        && object.ty.is_some_and(|whole| has_member(whole, ty))
    {
        emitter.builder.position_before(&instruction);
        let mark = emitter.mark_plain(place, access.step(instruction))?;
        let [object, length] = [object.number, array.len()].map(|n| emitter.number(n as usize));
        emitter.call("member", &[mark, object, emitter.signed(operand(subscript, 2)?)?, length])?;
    }
    Ok(())
}

/// An access that would stray goes to the scratch memory, or gets a count of 0.
fn guard<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    access: Access,
    place: &str,
) -> Result<(), Error> {
    emitter.builder.position_before(&instruction);
    let mark = emitter.mark_plain(place, access.step(instruction))?;
    let word_at = |index: Option<u32>| match index {
        Some(index) => emitter.unsigned(operand(instruction, index)?),
        None => Ok(emitter.number(1)),
    };
    let (pointer, count, stride) = (
        operand(instruction, access.pointer)?.into_pointer_value(),
        word_at(access.count)?,
        word_at(access.stride)?,
    );
    let start = emitter.address(pointer)?;
    let address = match access.offset {
        Some((index, unit)) => {
            let offset =
                emitter.builder.build_int_mul(word_at(Some(index))?, emitter.number(unit), "")?;
            emitter.builder.build_int_add(start, offset, "")?
        }
        None => start,
    };
    let [object, base, length] = emitter.bounds(instruction, pointer, address)?;
    let [size, alignment, is_write] =
        [access.size, access.alignment.max(1), access.is_write.into()]
            .map(|number| emitter.number(number));
    let operands = [mark, object, base, length, address, size, count, stride, alignment, is_write];
    let detour = emitter.call("access", &operands)?;
    let builder = &emitter.builder;
    match access.count {
        Some(index) => {
            let count = operand(instruction, index)?.into_int_value();
            instruction.set_operand(
                index,
                builder.build_select(
                    emitter.is_set(detour)?,
                    count.get_type().const_zero(),
                    count,
                    "",
                )?,
            )
        }
        None => {
            let moved = builder.build_int_to_ptr(
                builder.build_int_add(start, detour, "")?,
                pointer.get_type(),
                "",
            )?;
            instruction.set_operand(access.pointer, moved)
        }
    };
    Ok(())
}
