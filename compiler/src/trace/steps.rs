//! Logs the steps whose results may differ between devices, and lets an answer take the place of each.

use std::collections::HashSet;

use clforge_catalog::image::Access;
use clforge_catalog::{Family, Mangling, Overload, Space, Type};
use clforge_ir::Opcode::*;
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::Value;
use clforge_ir::abi::source_type;

use super::emit::Emitter;
use super::{Site, Step, builtin_of};
use crate::Error;
use crate::passes::reproducible::{conversion_of, unfused};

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
        (CrMath, _) => true,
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
pub(super) fn is_constant_load(instruction: Value) -> bool {
    instruction.is(&[LLVMLoad])
        && instruction.operand(0).is_constant()
        && instruction.operand(0).ty().points_into(Space::Constant as u32)
}

/// Notes an integer division by zero, whose value is each device's own.
pub(super) fn check_divisor<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    place: &str,
) {
    if !instruction.is(&[LLVMSDiv, LLVMUDiv, LLVMSRem, LLVMURem]) {
        return;
    }
    let divisor = instruction.operand(1);
    let Some(ty) = source_type(divisor.ty()).filter(|_| !divisor.is_constant()) else { return };
    emitter.build.move_before(instruction);
    let (mark, build) = (emitter.mark_plain(place, Step::IntegerDivide), &emitter.build);
    for lane in 0..ty.width.lanes() as u32 {
        let lane = build.freeze(build.lane(divisor, lane));
        emitter.call(
            "divide",
            &[mark, emitter.unsigned(build.compare(LLVMIntEQ, lane, lane.ty().zero()))],
        );
    }
}

/// Logs or mirrors an instruction if it is a step, and returns whether it is. `constant_loads` are those of
/// [`is_constant_load`].
pub(super) fn follow<'c>(
    emitter: &mut Emitter<'_, 'c>,
    instruction: Value<'c>,
    place: &str,
    constant_loads: &HashSet<Value<'c>>,
) -> Result<bool, Error> {
    let real = source_type(instruction.ty()).filter(|ty| ty.scalar.is_float());
    let is_contraction =
        instruction.callee().is_some_and(|symbol| symbol.starts_with("llvm.fmuladd."));
    let (overload, cast) = (builtin_of(instruction), conversion_of(instruction));
    let (step, count) = match (overload, cast, real) {
        (Some(overload), ..) if IDS.contains(&overload.name.as_str()) => {
            emitter.build.move_before(instruction);
            instruction.replace(emitter.call(&overload.name, &instruction.arguments()));
            return Ok(true);
        }
        (Some(overload), ..) if is_replayable(overload) => {
            (Step::Builtin(overload.symbol(Mangling::Spir)), overload.parameters.len())
        }
        (_, Some(cast), _) => (Step::Cast(cast.symbol(Mangling::Spir)), 1),
        (.., Some(ty)) if instruction.is(&[LLVMFDiv]) => {
            (Step::Divide(ty.scalar, ty.width.lanes()), 2)
        }
        (.., Some(ty)) if is_contraction => (Step::Contraction(ty.scalar, ty.width.lanes()), 3),
        _ => return Ok(false),
    };
    let Some(next) = instruction.next_instruction() else { return Ok(false) };
    let has_image = overload.is_some_and(|overload| overload.family == Family::Image);
    let image = has_image.then(|| emitter.image(instruction));
    emitter.build.move_before(next);
    let operands = &instruction.operands()[..count];

    let (build, mut words, mut stored) = (&emitter.build, Words { emitter, used: 0 }, None);
    for (index, &operand) in operands.iter().enumerate() {
        match overload.map(|overload| overload.parameters[index]) {
            Some(ty @ Type::Pointer(_)) => stored = ty.element().map(|ty| (operand, ty)),
            Some(Type::Sampler) => _ = words.push(build.address(operand))?,
            Some(Type::Image(..)) => _ = words.push(image.unwrap_or(operand))?,
            _ => _ = words.push(operand)?,
        }
    }
    let first_result = words.used;
    // The log reads the instruction's result through this copy, which must not be replaced with the other uses.
    let own = (!instruction.ty().is_void()).then(|| build.freeze(instruction));
    let mut results = Vec::from_iter(own);
    if is_contraction {
        let fused = build.call(
            &format!("llvm.fma.{}", instruction.ty().suffix()),
            instruction.ty(),
            operands,
        );
        results = vec![fused, unfused(build, operands)];
    }
    results.extend(stored.map(|(pointer, ty)| build.load(build.types().numeric(ty), pointer)));
    let places = results.iter().map(|&value| words.push(value)).collect::<Result<Vec<_>, _>>()?;
    let counts = [first_result, words.used - first_result];

    let mark = emitter.mark(Site {
        place: place.into(),
        constants: operands
            .iter()
            .map(|operand| operand.is_constant() || constant_loads.contains(operand))
            .collect(),
        is_relaxed: instruction.allows_approximation(),
        words: counts,
        flags: 0,
        step: step.clone(),
    });
    let (build, [operand_words, result_words]) =
        (&emitter.build, counts.map(|count| emitter.number(count)));
    emitter.call("call", &[mark, build.address(emitter.words), operand_words, result_words]);
    let answers = Vec::from_iter(
        places.into_iter().zip(results).map(|(first, result)| read(emitter, first, result.ty())),
    );
    if let (Some((pointer, _)), Some(&answer)) = (stored, answers.last()) {
        build.store(answer, pointer);
    }
    let Some(own) = own else { return Ok(true) };
    instruction.replace(match step {
        Step::Contraction(scalar, _) => {
            let fuses = emitter.is_set(emitter.call("fuses", &[emitter.number(scalar.size())]));
            build.select(fuses, answers[0], answers[1])
        }
        _ => answers[0],
    });
    own.set_operand(0, instruction);
    Ok(true)
}

/// Writes the words of one step, one for each lane.
struct Words<'e, 'a, 'c> {
    emitter: &'e Emitter<'a, 'c>,
    used: usize,
}

impl<'c> Words<'_, '_, 'c> {
    /// Stores a value, and returns the index of its first word.
    fn push(&mut self, value: Value<'c>) -> Result<usize, Error> {
        let ty = source_type(value.ty())
            .ok_or_else(|| Error::Unsupported(format!("OpenCL C has no type {}", value.ty())))?;
        let (Emitter { build, words, .. }, first) = (self.emitter, self.used);
        let bits =
            build.cast(LLVMBitCast, build.freeze(value), value.ty().with_bits(ty.scalar.bits()));
        build.store(build.resize(bits, 64, false), build.offset(*words, 8 * first)).aligned(8);
        self.used += ty.width.lanes();
        Ok(first)
    }
}

/// Loads a value of this type from the step's words, from the index `first` on.
fn read<'c>(emitter: &Emitter<'_, 'c>, first: usize, ty: clforge_ir::Type<'c>) -> Value<'c> {
    let build = &emitter.build;
    let lanes = build.load(ty.with_bits(64), build.offset(emitter.words, 8 * first)).aligned(8);
    build.cast(LLVMBitCast, build.resize(lanes, ty.bits().unwrap_or(64), false), ty)
}
