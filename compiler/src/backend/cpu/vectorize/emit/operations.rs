//! Widens the instructions that compute on scalars.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::*;
use clforge_ir::{Type, Value, signature};

use super::lanes::Mask;
use super::shuffles;
use super::values::Values;
use crate::backend::cpu::vectorize::kind::Kind;
use crate::backend::cpu::vectorize::shape::{Proviso, Shape};

fn one(ty: Type<'_>) -> Value<'_> {
    if ty.is_integer() { ty.constant(1) } else { ty.real(1.0) }
}

impl<'c> Values<'_, 'c> {
    /// The parts of the result of an instruction whose operands are not all uniform.
    pub(super) fn compute(&self, old: Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        match (self.shapes.get(old), self.shapes.rule(old)) {
            (Shape::Uniform | Shape::Linear(_), _) => vec![self.in_lane(old, 0)],
            (Shape::Likely(stride), Some((_, Proviso::AllFit))) => {
                let all = self.build.freeze(self.in_all_lanes(old, mask));
                let first = self.build.lane(all, 0);
                let fit = self.build.compare(LLVMIntEQ, all, self.lanes.ramp(first, stride));
                vec![first, self.lanes.is_full(Some(fit)), all]
            }
            (Shape::Likely(stride), _) => {
                let first = self.in_lane(old, 0);
                vec![first, self.stays_linear(old, first, stride), self.in_all_lanes(old, mask)]
            }
            (Shape::Varying, _) => {
                vec![self.compare_lane_numbers(old).unwrap_or_else(|| self.in_all_lanes(old, mask))]
            }
        }
    }

    /// Compares a 64-bit id with a uniform value in 32 bits: `id < n` becomes `lane < n - first_id`, with saturation.
    fn compare_lane_numbers(&self, old: Value<'c>) -> Option<Value<'c>> {
        let (build, width) = (self.build, self.shapes.width);
        let &[a, b] = &old.operands()[..] else { return None };
        (old.is(&[LLVMICmp]) && a.ty() == self.lanes.index(0).ty()).then_some(())?;
        let (id, bound) = if self.shapes.is_uniform(b) { (a, b) } else { (b, a) };
        (self.shapes.get(id) == Shape::Linear(1) && self.shapes.is_uniform(bound)).then_some(())?;
        let (first, bound) = (self.first(id), self.first(bound));
        let call = |name: &str, x, y| build.call(&format!("llvm.{name}.i64"), a.ty(), &[x, y]);
        let (predicate, distance) = match old.predicate() {
            predicate @ (LLVMIntEQ | LLVMIntNE) => (
                predicate,
                call("umin", build.binary(LLVMSub, bound, first), self.lanes.index(width)),
            ),
            _ if !self.ids.contains(&id) => return None,
            predicate => {
                let (predicate, is_signed) = match predicate {
                    LLVMIntULT => (LLVMIntSLT, false),
                    LLVMIntULE => (LLVMIntSLE, false),
                    LLVMIntUGT => (LLVMIntSGT, false),
                    LLVMIntUGE => (LLVMIntSGE, false),
                    signed => (signed, true),
                };
                let last = build.binary(LLVMAdd, first, self.lanes.index(width));
                let bound = call(if is_signed { "smin" } else { "umin" }, bound, last);
                let before = build.binary(LLVMAdd, first, a.ty().ones());
                (predicate, build.binary(LLVMSub, call("smax", bound, before), first))
            }
        };
        let distance = self.lanes.splat(build.resize(distance, 32, true));
        let lanes = distance.ty().element().constants((0..width).map(i64::from));
        Some(if id == a {
            build.compare(predicate, lanes, distance)
        } else {
            build.compare(predicate, distance, lanes)
        })
    }

    /// The result in one lane, if the operands are linear. That lane may not be running, so nothing may be poison.
    fn in_lane(&self, old: Value<'c>, lane: u32) -> Value<'c> {
        let at_lane = |each| self.linear_at(each, self.lanes.index(lane));
        let operands = Vec::from_iter(old.operands().into_iter().map(at_lane));
        match old.opcode() {
            Some(LLVMCall) => {
                self.build.call(&old.callee().unwrap_or_default(), old.ty(), &operands[..2])
            }
            Some(LLVMOr) if old.is_disjoint() => {
                self.build.binary(LLVMAdd, operands[0], operands[1])
            }
            _ => self.build.operate(old, old.ty(), &operands),
        }
    }

    fn stays_linear(&self, old: Value<'c>, first: Value<'c>, stride: i64) -> Value<'c> {
        let (build, last_lane, operands) = (self.build, self.shapes.width - 1, old.operands());
        let mut tests = Vec::from_iter(operands.iter().map(|&operand| self.is_linear(operand)));
        let proviso = self.shapes.rule(old).map_or(Proviso::Always, |(_, proviso)| proviso);
        // An extension of a value with no stride has none.
        if proviso != Proviso::Always && !(stride == 0 && old.is(&[LLVMSExt, LLVMZExt])) {
            let distance = build.binary(LLVMSub, self.in_lane(old, last_lane), first);
            let span = old.ty().constant((stride * i64::from(last_lane)) as u64);
            tests.push(build.compare(LLVMIntEQ, distance, span));
        }
        if let Proviso::EndsFitInOrder { signed } = proviso {
            let operand = operands[usize::from(self.shapes.get(operands[0]).stride() == Some(0))];
            let [low, high] = if stride > 0 { [0, last_lane] } else { [last_lane, 0] }
                .map(|lane| self.linear_at(operand, self.lanes.index(lane)));
            tests.push(build.compare(if signed { LLVMIntSLT } else { LLVMIntULT }, low, high));
        }
        tests.into_iter().fold(self.lanes.yes(), |all, test| self.lanes.both(all, test))
    }

    /// An operand whose lanes that are not running neither trap nor send a builtin down its slow path.
    fn harmless(&self, operand: Value<'c>, mask: Mask<'c>) -> Value<'c> {
        match self.shapes.is_uniform(operand) {
            true => self.all(operand),
            false => {
                self.lanes.or_else(mask, self.build.freeze(self.all(operand)), one(operand.ty()))
            }
        }
    }

    pub(super) fn in_all_lanes(&self, old: Value<'c>, mask: Mask<'c>) -> Value<'c> {
        let (build, width) = (self.build, self.shapes.width);
        let result = old.ty().vector(width);
        let new = match self.shapes.flow.kind(old) {
            Kind::Division => return self.divide(old, mask),
            Kind::Builtin(variant) => return self.call_variant(old, variant, mask),
            &Kind::Intrinsic { stem, has_flag } => {
                let (start, symbol) = (format!("llvm.{stem}"), old.callee().unwrap_or_default());
                let types = symbol[start.len()..].replace('.', &format!(".v{width}"));
                let mut operands = old.arguments();
                let flag = operands.pop_if(|_| has_flag);
                let operands =
                    Vec::from_iter(operands.into_iter().map(|each| self.all(each)).chain(flag));
                build.call(&(start + &types), result, &operands)
            }
            _ => {
                let may_stay = |index: usize| {
                    old.is(&[LLVMGetElementPtr]) || old.is(&[LLVMSelect]) && index == 0
                };
                let operand = |(index, each)| match may_stay(index) && self.shapes.is_uniform(each)
                {
                    true => self.first(each),
                    false => self.all(each),
                };
                let operands = Vec::from_iter(old.operands().into_iter().enumerate().map(operand));
                build.operate(old, result, &operands)
            }
        };
        new.with_fast_math_flags_of(old)
    }

    fn call_variant(&self, old: Value<'c>, symbol: &str, mask: Mask<'c>) -> Value<'c> {
        let variant = self.shapes.layout.0.get_function(symbol).expect("the variants are linked");
        let operands =
            Vec::from_iter(old.arguments().into_iter().map(|it| self.harmless(it, mask)));
        let step = signature(variant).result().lanes().unwrap_or(1);
        shuffles::in_slices(self.build, &operands, step, |slices| {
            self.build.call_function(variant, &slices).with_callee_convention()
        })
    }

    /// Few CPUs divide vectors of integers. But the quotient of two 32-bit integers, rounded to a double and then
    /// truncated, is exact.
    fn divide(&self, old: Value<'c>, mask: Mask<'c>) -> Value<'c> {
        let build = self.build;
        let (a, b) = (build.freeze(self.all(old.operand(0))), self.harmless(old.operand(1), mask));
        // In a lane that is not running, the least number may meet a uniform divisor of -1.
        let natively =
            || vec![build.operate(old, a.ty(), &[self.lanes.or_else(mask, a, one(old.ty())), b])];
        let in_doubles = |[a, b]: [Value<'c>; 2], is_signed: bool| {
            let (to, back) =
                if is_signed { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
            let [x, y] = [a, b]
                .map(|it| build.cast(to, it, build.types().double().vector(self.shapes.width)));
            let quotient = build.cast(back, build.binary(LLVMFDiv, x, y), a.ty());
            match old.is(&[LLVMSRem, LLVMURem]) {
                true => build.binary(LLVMSub, a, build.binary(LLVMMul, quotient, b)),
                false => quotient,
            }
        };
        match old.ty().bits() {
            Some(8..=32) if !old.operand(1).is_constant() => {
                in_doubles([a, b], old.is(&[LLVMSDiv, LLVMSRem]))
            }
            Some(64) if !old.operand(1).is_constant() => {
                let both = self.lanes.or_else(mask, build.binary(LLVMOr, a, b), old.ty().zero());
                let are_small = build.compare(LLVMIntULT, both, a.ty().constant(1 << 31));
                let narrow = || in_doubles([a, b].map(|it| build.resize(it, 32, false)), true);
                let small = || vec![build.resize(narrow(), 64, false)];
                self.lanes.either(self.lanes.is_full(Some(are_small)), &small, &natively)[0]
            }
            _ => natively()[0],
        }
    }

    /// What `markers::LOWER_BOUND` gives.
    pub(super) fn lower_bound(&self, old: Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        let of_all = || {
            let greatest = old.ty().constant(i64::MAX as u64);
            let running = self.lanes.or_else(mask, self.build.freeze(self.all(old)), greatest);
            vec![self.lanes.reduce("smin", running)]
        };
        let Some(stride) = self.shapes.get(old).stride() else { return of_all() };
        let lane = self.lanes.index(if stride < 0 { self.shapes.width - 1 } else { 0 });
        self.lanes.either(self.is_linear(old), &|| vec![self.linear_at(old, lane)], &of_all)
    }
}
