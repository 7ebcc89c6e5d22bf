//! Widens the instructions that only compute.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntSLT, LLVMIntULT};
use clforge_ir::{Kind as TypeKind, Type, Value};

use super::kind::Kind;
use super::shape::{Proviso, Shape};
use super::values::Values;

fn one(ty: Type<'_>) -> Value<'_> {
    if ty.kind() == TypeKind::LLVMIntegerTypeKind { ty.constant(1) } else { ty.real(1.0) }
}

impl<'c> Values<'_, 'c> {
    /// The parts of the result of an instruction whose operands are not all uniform.
    pub(super) fn compute(&self, old: Value<'c>, mask: Option<Value<'c>>) -> Vec<Value<'c>> {
        match self.shapes.get(old) {
            Shape::Uniform | Shape::Linear(_) => vec![self.in_lane(old, 0)],
            Shape::Likely(stride) => {
                let first = self.in_lane(old, 0);
                vec![first, self.stays_linear(old, first, stride), self.in_all_lanes(old, mask)]
            }
            Shape::Varying => vec![self.in_all_lanes(old, mask)],
        }
    }

    /// The result in one lane, if the operands are linear. That lane may not be running, so nothing may be poison.
    fn in_lane(&self, old: Value<'c>, lane: u32) -> Value<'c> {
        let operands = Vec::from_iter(old.operands().into_iter().map(|each| self.at(each, lane)));
        match old.opcode() {
            Some(LLVMCall) => {
                self.build.call(&old.callee().unwrap_or_default(), old.ty(), &operands[..2])
            }
            Some(LLVMOr) => self.build.binary(LLVMAdd, operands[0], operands[1]),
            _ => self.build.operate(old, old.ty(), &operands),
        }
    }

    fn stays_linear(&self, old: Value<'c>, first: Value<'c>, stride: i64) -> Value<'c> {
        let (build, last_lane, operands) = (self.build, self.shapes.width - 1, old.operands());
        let mut tests = Vec::from_iter(operands.iter().map(|&operand| self.is_linear(operand)));
        let proviso = self.shapes.rule(old).map_or(Proviso::Always, |(_, proviso)| proviso);
        if proviso != Proviso::Always {
            let distance = build.binary(LLVMSub, self.in_lane(old, last_lane), first);
            let span = old.ty().constant((stride * i64::from(last_lane)) as u64);
            tests.push(build.compare(LLVMIntEQ, distance, span));
        }
        if let Proviso::EndsFitInOrder { signed } = proviso {
            let operand = operands[usize::from(self.shapes.is_uniform(operands[0]))];
            let [low, high] = if stride > 0 { [0, last_lane] } else { [last_lane, 0] }
                .map(|lane| self.at(operand, lane));
            tests.push(build.compare(if signed { LLVMIntSLT } else { LLVMIntULT }, low, high));
        }
        tests.into_iter().fold(self.yes(), |all, test| build.binary(LLVMAnd, all, test))
    }

    pub(super) fn in_all_lanes(&self, old: Value<'c>, mask: Option<Value<'c>>) -> Value<'c> {
        let (build, result, mut operands) = (self.build, self.wide(old.ty()), old.operands());
        if old.opcode() == Some(LLVMCall) {
            operands.pop();
        }
        // A lane that is not running must neither trap nor send a builtin down its slow path.
        let harmless = |operand: Value<'c>| match operand.is_constant() {
            true => self.all(operand),
            false => {
                self.blend(mask, build.freeze(self.all(operand)), self.spread(one(operand.ty())))
            }
        };
        let new = match &self.kinds[&old] {
            Kind::Rearrangement => return self.rearrange(old),
            Kind::Division => build.operate(
                old,
                result,
                &[build.freeze(self.all(operands[0])), harmless(operands[1])],
            ),
            Kind::Builtin(variant) => {
                return build
                    .call(variant, result, &Vec::from_iter(operands.into_iter().map(harmless)))
                    .with_callee_convention();
            }
            &Kind::Intrinsic { stem, has_flag } => {
                let (start, symbol) = (format!("llvm.{stem}"), old.callee().unwrap_or_default());
                let types = symbol[start.len()..].replace('.', &format!(".v{}", self.shapes.width));
                let flag = operands.pop_if(|_| has_flag);
                let operands =
                    Vec::from_iter(operands.into_iter().map(|each| self.all(each)).chain(flag));
                build.call(&(start + &types), result, &operands)
            }
            _ => {
                let may_stay = |index: usize| match old.opcode() {
                    Some(LLVMGetElementPtr) => true,
                    opcode => opcode == Some(LLVMSelect) && index == 0,
                };
                let operand = |(index, each)| {
                    if may_stay(index) && self.shapes.is_uniform(each) {
                        self.first(each)
                    } else {
                        self.all(each)
                    }
                };
                build.operate(
                    old,
                    result,
                    &Vec::from_iter(operands.into_iter().enumerate().map(operand)),
                )
            }
        };
        new.with_fast_math_flags_of(old)
    }

    fn rearrange(&self, old: Value<'c>) -> Value<'c> {
        let (build, width, source) = (self.build, self.shapes.width, old.operand(0));
        let (result, component) =
            (self.wide(old.ty()), |of, index| self.component(of, index, old.block()));
        match (old.opcode(), source.ty().lanes()) {
            (Some(LLVMExtractElement), _) => {
                component(source, old.operand(1).number().unwrap_or(0) as u32)
            }
            (Some(LLVMInsertElement), Some(count)) => {
                let joined = self.join((0..count).map(|index| component(old, index)).collect());
                let order = (0..count * width).map(|lane| lane % count * width + lane / count);
                build.shuffle(joined, joined.ty().poison(), order)
            }
            // Shifts pack the components into a number with no shuffle.
            (_, Some(count))
                if old.ty()
                    == old.ty().element().with_bits(count * source.ty().bits().unwrap_or(0)) =>
            {
                let bits = source.ty().bits().unwrap_or(0);
                (0..count).fold(result.zero(), |packed, index| {
                    let field = build.cast(
                        LLVMBitCast,
                        build.freeze(component(source, index)),
                        result.with_bits(bits),
                    );
                    let field = build.resize(field, count * bits, false);
                    build.binary(
                        LLVMOr,
                        packed,
                        build.binary(LLVMShl, field, result.constant((index * bits).into())),
                    )
                })
            }
            _ => build.cast(LLVMBitCast, self.all(source), result),
        }
    }
}
