//! Logs the steps whose results may differ between devices, and lets an answer take the place of each.

use std::collections::HashSet;

use clforge_catalog::image::Access;
use clforge_catalog::{Family, Mangling, Numeric, Overload, Scalar, Space, Type};
use clforge_ir::abi::{align, numeric_type, resize};
use clforge_ir::{byte_offset, freeze, replace_uses};
use inkwell::AddressSpace;
use inkwell::IntPredicate::EQ;
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode::{FDiv, Load, SDiv, SRem, Trunc, UDiv, URem, ZExt};
use inkwell::values::{AnyValue, BasicValue, BasicValueEnum, FastMathFlags, InstructionValue};

use super::emit::Emitter;
use super::{Site, Step, builtin_of, callee_of, operand};
use crate::Error;
use crate::passes::reproducible::{conversion_of, source_type, unfused};

/// The work-item functions that a mirrored run answers otherwise.
const IDS: [&str; 5] = [
    "get_global_id",
    "get_local_id",
    "get_group_id",
    "get_global_linear_id",
    "get_local_linear_id",
];

/// Whether a builtin's results follow from its operands, and from an image that the kernel cannot change.
fn is_replayable(overload: &Overload) -> bool {
    use Family::*;
    match (overload.family, &overload.parameters[..]) {
        _ if overload.is_own() => false,
        (Math | FastMath | Common | Geometric | Integer | Relational | Shuffle | Convert, _) => {
            true
        }
        (Image, [Type::Image(_, access), _, ..]) => {
            overload.result == Type::Void || *access == Access::ReadOnly
        }
        _ => false,
    }
}

/// Whether the instruction reads an element of a constant table that a compiler can name.
pub(super) fn is_constant_load(instruction: InstructionValue) -> bool {
    let constant = AddressSpace::from(Space::Constant as u16);
    instruction.get_opcode() == Load
        && matches!(operand(instruction, 0), Ok(BasicValueEnum::PointerValue(from))
            if from.is_const() && from.get_type().get_address_space() == constant)
}

/// Notes an integer division by zero, whose value is each device's own.
pub(super) fn check_divisor<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    place: &str,
) -> Result<(), Error> {
    if !matches!(instruction.get_opcode(), SDiv | UDiv | SRem | URem) {
        return Ok(());
    }
    let divisor = operand(instruction, 1)?;
    let Some(ty) = source_type(divisor.get_type()).filter(|_| !divisor.is_const()) else {
        return Ok(());
    };
    emitter.builder.position_before(&instruction);
    let (mark, builder) = (emitter.mark_plain(place, Step::IntegerDivide)?, &emitter.builder);
    for lane in 0..ty.width.lanes() {
        let lane = freeze(builder, resize(builder, divisor, lane, 1)?).into_int_value();
        let is_zero = builder.build_int_compare(EQ, lane, lane.get_type().const_zero(), "")?;
        emitter.call("divide", &[mark, emitter.unsigned(is_zero.into())?])?;
    }
    Ok(())
}

/// Gives whether the instruction is logged or mirrored. `constant_loads` are those of [`is_constant_load`].
pub(super) fn follow<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: InstructionValue<'c>,
    place: &str,
    constant_loads: &HashSet<InstructionValue<'c>>,
) -> Result<bool, Error> {
    let result = BasicValueEnum::try_from(instruction.as_any_value_enum()).ok();
    let real =
        result.and_then(|value| source_type(value.get_type())).filter(|ty| ty.scalar.is_float());
    let is_contraction =
        callee_of(instruction).is_some_and(|symbol| symbol.starts_with("llvm.fmuladd."));
    let (overload, cast) = (builtin_of(instruction), conversion_of(instruction));
    let (step, count) = match (overload, cast, real) {
        (Some(overload), ..) if IDS.contains(&overload.name.as_str()) => {
            return mirror(emitter, instruction, overload).map(|()| true);
        }
        (Some(overload), ..) if is_replayable(overload) => {
            (Step::Builtin(overload.symbol(Mangling::Spir)), overload.parameters.len())
        }
        (_, Some(cast), _) => (Step::Cast(cast.symbol(Mangling::Spir)), 1),
        (.., Some(ty)) if instruction.get_opcode() == FDiv => {
            (Step::Divide(ty.scalar, ty.width.lanes()), 2)
        }
        (.., Some(ty)) if is_contraction => (Step::Contraction(ty.scalar, ty.width.lanes()), 3),
        _ => return Ok(false),
    };
    let Some(next) = instruction.get_next_instruction() else { return Ok(false) };
    let has_image = overload.is_some_and(|overload| overload.family == Family::Image);
    let image = has_image.then(|| emitter.image(instruction)).transpose()?;
    emitter.builder.position_before(&next);
    let operands: Vec<_> = instruction
        .get_operands()
        .take(count)
        .flatten()
        .filter_map(|operand| operand.value())
        .collect();
    let is_known = |operand: &BasicValueEnum<'c>| {
        operand.is_const()
            || operand.as_instruction_value().is_some_and(|load| constant_loads.contains(&load))
    };
    let mut site = Site {
        place: place.into(),
        constants: operands.iter().map(is_known).collect(),
        is_relaxed: instruction
            .get_fast_math_flags()
            .is_ok_and(|flags| flags.contains(FastMathFlags::ApproxFunc)),
        words: [0; 2],
        step,
    };

    let mut words = Words { emitter, used: 0 };
    let mut stored = None;
    for (index, &operand) in operands.iter().enumerate() {
        match overload.map(|overload| overload.parameters[index]) {
            Some(ty @ Type::Pointer(_)) => {
                stored = ty.element().map(|ty| (operand.into_pointer_value(), ty))
            }
            Some(Type::Sampler) => {
                _ = words.push(words.emitter.address(operand.into_pointer_value())?.into())?
            }
            Some(Type::Image(..)) => _ = words.push(image.map_or(operand, Into::into))?,
            _ => _ = words.push(operand)?,
        }
    }
    let (builder, first_result) = (&emitter.builder, words.used);
    // What comes to use the instruction's own result must not be replaced with the others.
    let own = result.map(|value| freeze(builder, value));
    let mut results = Vec::from_iter(own);
    if let (Step::Contraction(..), Some(value)) = (&site.step, result) {
        let fma = Intrinsic::find("llvm.fma")
            .and_then(|fma| fma.get_declaration(emitter.module, &[value.get_type()]));
        let fma = fma.ok_or_else(|| clforge_ir::Error("LLVM has no fma".into()))?;
        let fused = builder.build_call(
            fma,
            &Vec::from_iter(operands.iter().map(|&operand| operand.into())),
            "",
        )?;
        results = fused
            .try_as_basic_value()
            .basic()
            .into_iter()
            .chain([unfused(builder, &operands)?])
            .collect();
    }
    if let Some((pointer, ty)) = stored {
        results.push(builder.build_load(
            numeric_type(emitter.module.get_context(), ty),
            pointer,
            "",
        )?);
    }
    let places = results.iter().map(|&value| words.push(value)).collect::<Result<Vec<_>, _>>()?;
    site.words = [first_result, words.used - first_result];

    let (counts, step) = (site.words.map(|count| emitter.number(count)), site.step.clone());
    let mark = emitter.mark(site)?;
    emitter.call("call", &[mark, emitter.address(emitter.words)?, counts[0], counts[1]])?;
    let words = Words { emitter, used: 0 };
    let answers =
        places.into_iter().map(|place| words.read(place)).collect::<Result<Vec<_>, _>>()?;
    if let (Some((pointer, _)), Some(&answer)) = (stored, answers.last()) {
        emitter.builder.build_store(pointer, answer)?;
    }
    let (Some(result), Some(own)) = (result, own.and_then(|own| own.as_instruction_value())) else {
        return Ok(true);
    };
    let answer = match step {
        Step::Contraction(scalar, _) => {
            let fuses = emitter.is_set(emitter.call("fuses", &[emitter.number(scalar.size())])?)?;
            emitter.builder.build_select(fuses, answers[0], answers[1], "")?
        }
        _ => answers[0],
    };
    replace_uses(result, answer);
    own.set_operand(0, result);
    Ok(true)
}

fn mirror<'c>(
    emitter: &Emitter<'_, 'c>,
    call: InstructionValue<'c>,
    overload: &Overload,
) -> Result<(), Error> {
    emitter.builder.position_before(&call);
    let operands = call.get_operands().take(overload.parameters.len()).flatten();
    let operands: Vec<_> =
        operands.filter_map(|operand| Some(operand.value()?.into_int_value())).collect();
    replace_uses(call, emitter.call(&overload.name, &operands)?);
    Ok(())
}

/// The words of one step, one for each lane.
struct Words<'e, 'a, 'c> {
    emitter: &'e Emitter<'a, 'c>,
    used: usize,
}

impl<'c> Words<'_, '_, 'c> {
    /// The type itself, the integers of its size, and its words.
    fn types(&self, ty: Numeric) -> [BasicTypeEnum<'c>; 3] {
        [ty.scalar, ty.scalar.unsigned(), Scalar::ULong]
            .map(|scalar| numeric_type(self.emitter.module.get_context(), ty.with(scalar)))
    }

    /// Gives what [`Self::read`] takes.
    fn push(&mut self, value: BasicValueEnum<'c>) -> Result<(usize, Numeric), Error> {
        let ty = source_type(value.get_type());
        let ty = ty.ok_or_else(|| {
            Error::Unsupported(format!("OpenCL C has no type {}", value.get_type()))
        })?;
        let (Emitter { builder, words, .. }, [_, bits, wide]) = (self.emitter, self.types(ty));
        let lanes = builder.build_cast(
            ZExt,
            builder.build_bit_cast(freeze(builder, value), bits, "")?,
            wide,
            "",
        )?;
        let store = builder
            .build_store(byte_offset(builder, *words, self.emitter.number(8 * self.used)), lanes)?;
        store.set_alignment(8).map_err(|error| clforge_ir::Error(error.to_string()))?;
        self.used += ty.width.lanes();
        Ok((self.used - ty.width.lanes(), ty))
    }

    fn read(&self, (first, ty): (usize, Numeric)) -> Result<BasicValueEnum<'c>, Error> {
        let (Emitter { builder, words, .. }, [own, bits, wide]) = (self.emitter, self.types(ty));
        let lanes = builder.build_load(
            wide,
            byte_offset(builder, *words, self.emitter.number(8 * first)),
            "",
        )?;
        align(lanes, 8)?;
        Ok(builder.build_bit_cast(builder.build_cast(Trunc, lanes, bits, "")?, own, "")?)
    }
}
