//! Computes the shadow of the result of an instruction that does not access memory.

use clforge_catalog::{Family, Overload};
use clforge_ir::Opcode::*;
use clforge_ir::Value;

use super::values::{Sanitizer, Shadow, shadow_type};
use crate::trace::{Consumer, builtin_of};

/// The operands of a builtin whose bits it only moves to its result.
fn moved_operands(overload: &Overload) -> usize {
    let name = overload.name.as_str();
    match overload.family {
        Family::Relational if name.ends_with("select") => 2,
        Family::Shuffle => overload.parameters.len() - 1,
        Family::SubGroup if name.contains("shuffle") => overload.parameters.len() - 1,
        Family::WorkGroup | Family::SubGroup => usize::from(name.contains("broadcast")),
        _ => 0,
    }
}

impl<'c> Sanitizer<'_, '_, 'c> {
    /// Builds the shadow of an instruction, after it. `None` says that the result is initialised.
    pub(super) fn operate(
        &mut self,
        instruction: Value<'c>,
        operands: &[Value<'c>],
        place: &str,
    ) -> Option<Shadow<'c>> {
        let shadows = Vec::from_iter(operands.iter().filter_map(|&operand| self.of(operand)));
        if shadows.is_empty() || instruction.is(&[LLVMPHI, LLVMAlloca]) {
            return None;
        }
        if instruction.callee().is_some_and(|callee| callee == "printf") {
            self.require_all(operands, Consumer::Print, place);
            return None;
        }
        if let Some(overload) = builtin_of(instruction) {
            return self.call(instruction, overload, operands, place);
        }
        let (build, ty) = (&self.emitter.build, shadow_type(instruction.ty())?);
        let own = |index: usize| self.or_clean(operands[index]).bits;
        let [and, or] = [LLVMAnd, LLVMOr].map(|opcode| move |a, b| build.binary(opcode, a, b));
        // What an index, a condition or a distance lacks, the whole result does.
        let with = |bits, index: usize| {
            let of_operand = self.combine(ty, self.of(operands[index]).as_slice());
            of_operand.map_or(bits, |shadow| or(bits, shadow.bits))
        };
        let bits = match instruction.opcode()? {
            LLVMFreeze => own(0),
            LLVMBitCast => build.cast(LLVMBitCast, own(0), ty),
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast => {
                build.resize(own(0), ty.bits()?, instruction.is(&[LLVMSExt]))
            }
            LLVMXor | LLVMAdd | LLVMSub => or(own(0), own(1)),
            // A bit that is known to be 0 decides a conjunction, and one that is 1 a disjunction.
            opcode @ (LLVMAnd | LLVMOr) => {
                let flip = if opcode == LLVMOr { ty.ones() } else { ty.zero() };
                let is_open = |at: usize| {
                    or(build.binary(LLVMXor, build.freeze(operands[at]), flip), own(at))
                };
                and(or(own(0), own(1)), and(is_open(0), is_open(1)))
            }
            LLVMMul => {
                let may_count = |at: usize| self.by_lane(or(build.freeze(operands[at]), own(at)));
                build.select(
                    and(may_count(0), may_count(1)),
                    self.combine(ty, &shadows)?.bits,
                    ty.zero(),
                )
            }
            opcode @ (LLVMShl | LLVMLShr | LLVMAShr) => {
                with(build.binary(opcode, own(0), operands[1]), 1)
            }
            LLVMSelect => with(build.select(operands[0], own(1), own(2)), 0),
            LLVMExtractElement => with(build.move_lanes(instruction, &[own(0)]), 1),
            LLVMInsertElement => with(build.move_lanes(instruction, &[own(0), own(1)]), 2),
            LLVMShuffleVector => {
                let lanes = (0..ty.lanes()?).map(|lane| instruction.shuffled_lane(lane));
                let is_given =
                    ty.element().constants(lanes.clone().map(|it| -i64::from(it.is_some())));
                and(build.shuffle(own(0), own(1), lanes.map(Option::unwrap_or_default)), is_given)
            }
            _ => return self.combine(ty, &shadows),
        };
        // An index or a distance that is out of range gives poison, which must not decide a report.
        Some(Shadow { bits: build.freeze(bits), origin: self.origin_among(&shadows) })
    }

    fn call(
        &mut self,
        call: Value<'c>,
        overload: &Overload,
        operands: &[Value<'c>],
        place: &str,
    ) -> Option<Shadow<'c>> {
        let (moved, others) = operands[..operands.len() - 1].split_at(moved_operands(overload));
        let is_collective = matches!(overload.family, Family::WorkGroup | Family::SubGroup);
        if is_collective {
            self.require_all(others, Consumer::GroupFunction, place);
        }
        let ty = shadow_type(call.ty())?;
        let mut shadows =
            Vec::from_iter(others.iter().filter_map(|&it| self.of(it)).filter(|_| !is_collective));
        if overload.family == Family::Geometric {
            shadows = Vec::from_iter(self.combine(ty.element(), &shadows));
        }
        let of_others = self.combine(ty, &shadows);
        if moved.iter().all(|&operand| self.of(operand).is_none()) {
            return of_others;
        }
        // The builtin moves the shadows just as it does the values.
        let build = &self.emitter.build;
        shadows.extend(moved.iter().map(|&operand| self.or_clean(operand)));
        let disguised =
            moved.iter().map(|&it| build.cast(LLVMBitCast, self.or_clean(it).bits, it.ty()));
        let arguments = Vec::from_iter(disguised.chain(others.iter().copied()));
        let copy =
            build.call_function(call.called_function()?, &arguments).with_callee_convention();
        let bits = build.cast(LLVMBitCast, copy, ty);
        let bits = of_others.map_or(bits, |shadow| build.binary(LLVMOr, bits, shadow.bits));
        Some(Shadow { bits, origin: self.origin_among(&shadows) })
    }
}
