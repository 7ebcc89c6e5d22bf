//! Checks each access of memory against the object that its pointer comes from.

use std::collections::HashSet;

use clforge_catalog::{Family, Overload, Space, Type};
use clforge_ir::abi::resize;
use inkwell::IntPredicate::ULT;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    BasicValueEnum, InstructionOpcode, InstructionValue, IntValue, PointerValue,
};

use super::control::{TRACE_SCRATCH_BYTES, TRACE_UNKNOWN};
use super::emit::Emitter;
use super::{Site, Step, builtin_of, callee_of};
use crate::{Error, ffi};

/// What one instruction does through one of its operands. The other indices are of operands too.
#[derive(Clone, Copy, Default)]
struct Access {
    pointer: u32,
    is_write: bool,
    /// Of one element.
    size: usize,
    /// With the bytes that one unit of it stands for.
    offset: Option<(u32, usize)>,
    count: Option<u32>,
    stride: Option<u32>,
}

fn operand(instruction: InstructionValue<'_>, index: u32) -> Result<BasicValueEnum<'_>, Error> {
    let value = instruction.get_operand(index).and_then(|operand| operand.value());
    value.ok_or_else(|| {
        Error::Mismatch(format!(
            "a call of {} lacks an operand",
            callee_of(instruction).unwrap_or_default()
        ))
    })
}

fn site(place: &str, is_write: bool) -> Site {
    let step = if is_write { Step::Write } else { Step::Read };
    Site { place: place.into(), step, constants: Vec::new(), is_relaxed: false, words: [0; 2] }
}

pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    place: &str,
) -> Result<(), Error> {
    let bytes = |pointer, is_write| Access {
        pointer,
        is_write,
        size: 1,
        count: Some(2),
        ..Access::default()
    };
    let of_type = |pointer, is_write, ty: BasicTypeEnum| Access {
        pointer,
        is_write,
        size: emitter.machine.size_of(&ty),
        ..Access::default()
    };
    let callee = callee_of(instruction).unwrap_or_default();
    let accesses = match (instruction.get_opcode(), builtin_of(instruction)) {
        (InstructionOpcode::Load, _) => {
            Vec::from_iter(instruction.get_type().try_into().map(|ty| of_type(0, false, ty)))
        }
        (InstructionOpcode::Store, _) => {
            vec![of_type(1, true, operand(instruction, 0)?.get_type())]
        }
        (_, Some(overload)) if overload.family == Family::Image => {
            return pixel(emitter, instruction, overload, place);
        }
        (_, Some(overload)) => of_builtin(overload),
        _ if callee.starts_with("llvm.memset.") => vec![bytes(0, true)],
        _ if callee.starts_with("llvm.memcpy.") || callee.starts_with("llvm.memmove.") => {
            vec![bytes(1, false), bytes(0, true)]
        }
        _ => Vec::new(),
    };
    let mut accesses =
        accesses.into_iter().filter(|access| access.size <= TRACE_SCRATCH_BYTES as usize);
    accesses.try_for_each(|access| guard(emitter, instruction, access, place))
}

fn of_builtin(overload: &Overload) -> Vec<Access> {
    let pointers = (0..).zip(&overload.parameters).filter(|(_, ty)| matches!(ty, Type::Pointer(_)));
    let access = |(pointer, ty): (u32, &Type)| {
        let plain =
            Access { pointer, is_write: true, size: ty.element()?.size(), ..Access::default() };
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
                Access { is_write: pointer == 0, count: Some(2), stride, ..plain }
            }
            _ => Access { is_write: !overload.name.starts_with("atomic_load"), ..plain },
        })
    };
    pointers.filter_map(access).collect()
}

/// The arguments and variables that a pointer may come from, and whatever else it may.
fn roots(pointer: PointerValue<'_>) -> Vec<PointerValue<'_>> {
    let (mut pending, mut seen, mut found) = (vec![pointer], HashSet::new(), Vec::new());
    while let Some(next) = pending.pop() {
        let sources = ffi::pointer_sources(next);
        if sources.is_empty() && !next.is_null() && !next.is_undef() {
            found.push(next);
        }
        pending.extend(sources.into_iter().filter(|&source| seen.insert(source)));
    }
    found
}

/// The index, the address and the length of the object that holds `address`, or else of the first that might have.
fn bounds<'c>(
    emitter: &mut Emitter<'_, 'c>,
    pointer: PointerValue<'c>,
    address: IntValue<'c>,
) -> Result<[IntValue<'c>; 3], Error> {
    let anywhere =
        [emitter.number(TRACE_UNKNOWN as usize), emitter.number(0), emitter.word.const_all_ones()];
    let objects: Option<Vec<_>> =
        roots(pointer).into_iter().map(|root| Some((root, emitter.object(root)?))).collect();
    let mut chosen = None::<[IntValue; 3]>;
    for (root, object) in objects.unwrap_or_default() {
        let mut own =
            [emitter.number(object.index as usize), emitter.address(root)?, object.length];
        if let Some(earlier) = chosen {
            let builder = &emitter.builder;
            let is_inside = builder.build_int_compare(
                ULT,
                builder.build_int_sub(address, own[1], "")?,
                own[2],
                "",
            )?;
            for (value, other) in own.iter_mut().zip(earlier) {
                *value = builder.build_select(is_inside, *value, other, "")?.into_int_value();
            }
        }
        chosen = Some(own);
    }
    Ok(chosen.unwrap_or(anywhere))
}

/// An access that would stray goes to the scratch memory, or gets a count of 0.
fn guard<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    access: Access,
    place: &str,
) -> Result<(), Error> {
    emitter.builder.position_before(&instruction);
    let mark = emitter.mark(site(place, access.is_write))?;
    let word_at = |index: Option<u32>| match index {
        Some(index) => Ok(emitter.builder.build_int_z_extend_or_bit_cast(
            operand(instruction, index)?.into_int_value(),
            emitter.word,
            "",
        )?),
        None => Ok::<_, Error>(emitter.number(1)),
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
    let [object, base, length] = bounds(emitter, pointer, address)?;
    let [size, is_write] =
        [access.size, access.is_write.into()].map(|number| emitter.number(number));
    let detour = emitter
        .call("access", &[mark, object, base, length, address, size, count, stride, is_write])?;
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

/// With no sampler, a pixel outside the image is undefined. The library keeps such an access from doing harm.
fn pixel<'c>(
    emitter: &mut Emitter<'_, 'c>,
    call: InstructionValue<'c>,
    overload: &Overload,
    place: &str,
) -> Result<(), Error> {
    let is_write = overload.result == Type::Void;
    let names_no_level = overload.parameters.len() == 2 + usize::from(is_write);
    let [Type::Image(shape, _), Type::Numeric(_), ..] = overload.parameters[..] else {
        return Ok(());
    };
    if !names_no_level || overload.is_own() {
        return Ok(());
    }
    emitter.builder.position_before(&call);
    let (mark, mut at) = (emitter.mark(site(place, is_write))?, [emitter.number(0); 3]);
    let axes = (0..shape.dimensions()).chain(shape.is_array().then_some(2));
    for (lane, axis) in axes.enumerate() {
        let coordinate = resize(&emitter.builder, operand(call, 1)?, lane, 1)?.into_int_value();
        at[axis] = emitter.builder.build_int_s_extend(coordinate, emitter.word, "")?;
    }
    let image =
        emitter.call("find", &[emitter.address(operand(call, 0)?.into_pointer_value())?])?;
    emitter
        .call("pixel", &[mark, image, at[0], at[1], at[2], emitter.number(is_write.into())])
        .map(drop)
}
