//! Computes each `OpSpecConstantOp` on numbers, now that its operands are known.
//!
//! LLVM has no constant expression for most of them, and the length of an array must be a plain number. Operations on
//! addresses are left to the reader.

use half::f16;
use rspirv::spirv::Op;

use super::definitions::Definitions;
use crate::spirv_words::{Instruction, Words};

pub(super) fn fold_constants(module: &mut Words) {
    let mut known = Definitions::of(module);
    for instruction in std::mem::take(&mut module.instructions) {
        let is_folded =
            instruction.op == Op::SpecConstantOp && fold(&mut known, &instruction).is_some();
        module.instructions.append(&mut known.added);
        module.instructions.extend((!is_folded).then_some(instruction));
    }
    module.set_bound(known.bound);
}

fn fold(known: &mut Definitions, instruction: &Instruction) -> Option<()> {
    let [ty, id, op, ref operands @ ..] = instruction.words[..] else { return None };
    let (op, (to_bits, count)) = (Op::from_u32(op)?, known.shape(ty)?);
    let lanes = match (op, operands) {
        (Op::CompositeExtract, &[whole, ref indices @ ..]) => extract(known, whole, indices)?,
        (Op::CompositeInsert, &[part, vector, index]) => {
            let mut lanes = known.lanes(vector)?;
            *lanes.get_mut(index as usize)? = *known.lanes(part)?.first()?;
            lanes
        }
        (Op::VectorShuffle, &[first, second, ref indices @ ..]) => {
            let both = [known.lanes(first)?, known.lanes(second)?].concat();
            indices.iter().map(|&index| both.get(index as usize).copied().unwrap_or(0)).collect()
        }
        (_, &[first, ..]) => {
            let (bits, first_count) = known.shape(known.of_value(first)?)?;
            let values =
                operands.iter().map(|&each| known.lanes(each)).collect::<Option<Vec<_>>>()?;
            if op == Op::Bitcast && first_count != count {
                return None;
            }
            // The condition of a selection between vectors may be a scalar.
            let at = |lane: usize, index: usize| {
                values.get(index).and_then(|all| all.get(lane).or(all.first()))
            };
            let lane = |lane| {
                compute(op, [0, 1, 2].map(|index| *at(lane, index).unwrap_or(&0)), bits, to_bits)
            };
            (0..count as usize).map(lane).collect::<Option<_>>()?
        }
        _ => return None,
    };
    known.define_constant(ty, id, &lanes)
}

fn extract(known: &Definitions, whole: u32, indices: &[u32]) -> Option<Vec<u64>> {
    match (indices, known.lanes(whole)) {
        ([], lanes) => lanes,
        (&[index], Some(lanes)) => Some(vec![*lanes.get(index as usize)?]),
        (&[index, ref rest @ ..], _) => match known.definition(whole)? {
            (Op::ConstantComposite | Op::SpecConstantComposite, [_, _, parts @ ..]) => {
                extract(known, *parts.get(index as usize)?, rest)
            }
            _ => None,
        },
    }
}

/// One lane of the result, of which the low `to_bits` count. The first operand has `bits`. What SPIR-V leaves undefined
/// gives some value.
fn compute(op: Op, [a, b, c]: [u64; 3], bits: u32, to_bits: u32) -> Option<u64> {
    let [signed_a, signed_b] = [a, b].map(|each| (each << (64 - bits)) as i64 >> (64 - bits));
    let [x, y] = [a, b].map(|each| match bits {
        16 => f16::from_bits(each as u16).to_f64(),
        32 => f32::from_bits(each as u32).into(),
        _ => f64::from_bits(each),
    });
    // A double has so many more bits that the second rounding of a sum, product or quotient changes nothing.
    let real = |value: f64| match to_bits {
        16 => f16::from_f64_const(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let remainder = signed_a.checked_rem(signed_b).unwrap_or(0);
    Some(match op {
        Op::UConvert | Op::Bitcast => a,
        Op::SConvert => signed_a as u64,
        Op::FConvert => real(x),
        Op::ConvertFToS => x as i64 as u64,
        Op::ConvertFToU => x as u64,
        Op::ConvertSToF if to_bits == 32 => real((signed_a as f32).into()),
        Op::ConvertUToF if to_bits == 32 => real((a as f32).into()),
        Op::ConvertSToF => real(signed_a as f64),
        Op::ConvertUToF => real(a as f64),
        Op::QuantizeToF16 => match f16::from_f32(x as f32) {
            half if half.is_finite() && !half.is_normal() => real(0_f64.copysign(x)),
            half => real(half.into()),
        },
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::SDiv => signed_a.checked_div(signed_b).unwrap_or(0) as u64,
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SMod if remainder != 0 && (remainder ^ signed_b) < 0 => (remainder + signed_b) as u64,
        Op::SRem | Op::SMod => remainder as u64,
        Op::ShiftLeftLogical => a.wrapping_shl(b as u32),
        Op::ShiftRightLogical => a.wrapping_shr(b as u32),
        Op::ShiftRightArithmetic => signed_a.wrapping_shr(b as u32) as u64,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::Select if a == 0 => c,
        Op::Select => b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        Op::FNegate => real(-x),
        Op::FAdd => real(x + y),
        Op::FSub => real(x - y),
        Op::FMul => real(x * y),
        Op::FDiv => real(x / y),
        Op::FRem => real(x % y),
        Op::FMod if x % y != 0.0 && (x < 0.0) != (y < 0.0) => real(x % y + y),
        Op::FMod => real((x % y).copysign(y)),
        _ => return None,
    })
}
