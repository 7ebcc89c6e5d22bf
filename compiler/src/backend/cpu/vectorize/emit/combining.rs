//! Combines the lanes of a vector: for atomic updates of one address, and for the work-group functions.

use clforge_ir::Exchange::*;
use clforge_ir::Opcode::*;
use clforge_ir::Value;

use super::lanes::{Lanes, Mask};
use super::values::Values;
use crate::backend::cpu::vectorize::markers::Combination;

impl<'c> Lanes<'_, 'c> {
    /// Combines `start` and then all the lanes of a vector, in order.
    fn total(self, combination: Combination, start: Value<'c>, x: Value<'c>) -> Value<'c> {
        match combination {
            Combination::FAdd => {
                let symbol = format!("llvm.vector.reduce.fadd.{}", x.ty().suffix());
                self.build.call(&symbol, start.ty(), &[start, x])
            }
            _ => combination.apply(self.build, start, self.reduce(combination.name(), x)),
        }
    }

    /// For each lane of a vector, the combination of `start` and the lanes before it. Also returns that of all.
    fn prefix(self, combination: Combination, start: Value<'c>, x: Value<'c>) -> [Value<'c>; 2] {
        let build = self.build;
        if combination == Combination::FAdd {
            return (0..self.width).fold([x.ty().poison(), start], |[all, sum], lane| {
                [
                    build.with_lane(all, lane, sum),
                    combination.apply(build, sum, build.lane(x, lane)),
                ]
            });
        }
        let shifted = |x, by: u32| {
            let sources = (0..self.width).map(|lane| lane.checked_sub(by).unwrap_or(self.width));
            build.shuffle(x, self.splat(combination.identity(start.ty())), sources)
        };
        let within = (0..self.width.ilog2())
            .fold(x, |sums, round| combination.apply(build, sums, shifted(sums, 1 << round)));
        let before = combination.apply(build, self.splat(start), shifted(within, 1));
        [before, combination.apply(build, start, build.lane(within, self.width - 1))]
    }
}

impl<'c> Values<'_, 'c> {
    /// The lanes of a scalar, with the identity in those that are not running.
    fn operands_for(&self, combination: Combination, old: Value<'c>, mask: Mask<'c>) -> Value<'c> {
        self.lanes.or_else(mask, self.all(old), combination.identity(old.ty()))
    }

    /// Builds `markers::total`, given the result of the earlier vectors.
    pub(in super::super) fn total(
        &self,
        combination: Combination,
        start: Value<'c>,
        old: Value<'c>,
        mask: Mask<'c>,
    ) -> Value<'c> {
        match combination {
            Combination::Last => self.picker(old)(self.lanes.last(mask)),
            _ => self.lanes.total(combination, start, self.operands_for(combination, old, mask)),
        }
    }

    /// Builds `markers::prefix`, given the result of the earlier vectors. Also returns the result for the next one.
    pub(in super::super) fn prefix(
        &self,
        combination: Combination,
        start: Value<'c>,
        old: Value<'c>,
        mask: Mask<'c>,
    ) -> [Value<'c>; 2] {
        self.lanes.prefix(combination, start, self.operands_for(combination, old, mask))
    }

    /// Makes one atomic update for all lanes that update one integer, as if no other thread had come between them. `None`
    /// for any other instruction.
    pub(super) fn combine_updates(&self, old: Value<'c>, mask: Mask<'c>) -> Option<Vec<Value<'c>>> {
        (old.is(&[LLVMAtomicRMW]) && self.shapes.is_uniform(old.operand(0))).then_some(())?;
        let combination = match old.exchange() {
            LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub => Combination::Add,
            LLVMAtomicRMWBinOpAnd => Combination::And,
            LLVMAtomicRMWBinOpOr => Combination::Or,
            LLVMAtomicRMWBinOpXor => Combination::Xor,
            LLVMAtomicRMWBinOpMax => Combination::SMax,
            LLVMAtomicRMWBinOpMin => Combination::SMin,
            LLVMAtomicRMWBinOpUMax => Combination::UMax,
            LLVMAtomicRMWBinOpUMin => Combination::UMin,
            _ => return None,
        };
        let (identity, operand) = (
            old.ty().bits().filter(|&it| it <= 64).map(|_| combination.identity(old.ty()))?,
            old.operand(1),
        );
        let before = self.build.copy(
            old,
            &[self.first(old.operand(0)), self.total(combination, identity, operand, mask)],
        );
        Some(vec![match old.exchange() {
            LLVMAtomicRMWBinOpSub => self.build.binary(
                LLVMSub,
                self.lanes.splat(before),
                self.prefix(combination, identity, operand, mask)[0],
            ),
            _ => self.prefix(combination, before, operand, mask)[0],
        }])
    }
}
