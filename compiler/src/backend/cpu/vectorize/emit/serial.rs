//! Runs one instruction lane by lane, in the order of the work-items.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::Value;

use super::lanes::Mask;
use super::values::Values;

impl<'c> Values<'_, 'c> {
    /// Builds a copy of an instruction for every lane. Its result must be a scalar, a short vector or nothing.
    pub(super) fn unrolled(&self, old: Value<'c>) -> Vec<Value<'c>> {
        let operands = Vec::from_iter(old.operands().into_iter().map(|each| self.picker(each)));
        let copy = |lane| {
            let operands = operands.iter().map(|pick| pick(self.lanes.index(lane)));
            self.build.copy(old, &Vec::from_iter(operands))
        };
        let copies = Vec::from_iter((0..self.lanes.width).map(copy));
        if old.ty().is_void() { Vec::new() } else { self.lanes.collect(copies) }
    }

    /// Runs an instruction for each lane of a mask. An update of `local` memory is so cheap that a loop would double its
    /// cost, so a full mask gets copies.
    pub(super) fn in_order(&self, old: Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        let in_a_loop = || self.serially(old, mask);
        if !(old.is(&[LLVMAtomicRMW]) && old.is_within_thread()) {
            return in_a_loop();
        }
        self.lanes.either(self.lanes.is_full(mask), &|| self.unrolled(old), &in_a_loop)
    }

    /// Builds a loop that runs an instruction for each lane of a mask, and returns the parts of its result.
    pub(super) fn serially(&self, old: Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        let (build, lanes) = (self.build, self.lanes);
        let operands =
            Vec::from_iter(old.operands().into_iter().map(|each| self.picker_for_loop(each)));
        let (running, [each, end]) = (lanes.bits(mask), [(); 2].map(|()| build.block()));
        let before = build.jump(each).block();

        build.enter(each);
        let left = build.phi(running.ty());
        let earlier = Vec::from_iter(lanes.types(old.ty()).into_iter().map(|ty| build.phi(ty)));
        let lane = lanes.lowest(left);
        let result = build.copy(old, &Vec::from_iter(operands.iter().map(|pick| pick(lane))));
        let mut parts = Vec::new();
        if !earlier.is_empty() {
            // An `insertelement` at a variable index would go through memory.
            let indices = lanes.ramp(build.integer(32, 0), 1);
            let is_own =
                build.compare(LLVMIntEQ, indices, lanes.splat(build.resize(lane, 32, false)));
            parts = lanes.blend(is_own, old.ty(), [&lanes.spread(result), &earlier]);
        }
        let rest = build.binary(LLVMAnd, left, build.binary(LLVMSub, left, left.ty().constant(1)));
        build.branch(build.compare(LLVMIntNE, rest, rest.ty().zero()), each, end);
        let starts = earlier.iter().map(|phi| phi.ty().zero()).chain([running]);
        for ((&phi, start), &next) in
            earlier.iter().chain([&left]).zip(starts).zip(parts.iter().chain([&rest]))
        {
            phi.add_edge(start, before);
            phi.add_edge(next, each);
        }
        build.enter(end);
        parts
    }
}
