//! Widens loads and stores. A lane that is not running touches none of the kernel's memory.

use clforge_catalog::{Extension, Target};
use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::{Kind, Type, Value};

use super::shape::Shape;
use super::values::Values;

/// One way to build an access. For a load, it returns the lanes.
type Way<'a, 'c> = &'a dyn Fn() -> Option<Value<'c>>;

/// One load or store in all the lanes of a mask, or with none, in every lane.
pub(super) struct Access<'a, 'c> {
    pub(super) values: &'a Values<'a, 'c>,
    pub(super) target: &'a Target,
    pub(super) old: Value<'c>,
    pub(super) mask: Option<Value<'c>>,
    /// Makes a variable of the new function.
    pub(super) variable: &'a dyn Fn(Type<'c>) -> Value<'c>,
    /// Room for a pointer in each lane, and then for the function's largest value in each.
    pub(super) scratch: Value<'c>,
}

impl<'c> Access<'_, 'c> {
    /// Builds the access. For a load, it returns the lanes.
    pub(super) fn build(&self) -> Option<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (build, (pointer, ty)) = (values.build, old.accessed());
        let (wide, stored) = (
            values.wide(ty),
            (old.opcode() == Some(LLVMStore)).then(|| values.all(old.operand(0))),
        );
        if !values.shapes.is_consecutive(old) {
            return self.scattered(stored);
        }
        let every_lane = build.integer(values.shapes.width, u64::MAX);
        let running =
            mask.map_or(every_lane, |mask| build.cast(LLVMBitCast, mask, every_lane.ty()));
        let (is_full, is_linear) =
            (build.compare(LLVMIntEQ, running, every_lane), values.is_linear(pointer));
        let at_once = || self.transfer(wide, values.first(pointer), stored);
        let in_a_loop = || self.in_a_loop(running, stored);
        let least_bits = if self.target.has(Extension::Avx512) { 8 } else { 32 };
        let can_mask =
            self.target.has(Extension::Avx2) && ty.bits().is_some_and(|bits| bits >= least_bits);
        let Some(mask) = mask.filter(|_| can_mask) else {
            return self.either(build.binary(LLVMAnd, is_full, is_linear), &at_once, &in_a_loop);
        };
        let masked = || self.masked(mask, stored);
        // AMD's CPUs are slow at a masked store.
        let linear =
            || if stored.is_some() { self.either(is_full, &at_once, &masked) } else { masked() };
        self.either(is_linear, &linear, &in_a_loop)
    }

    /// Builds two ways to make the access.
    fn either(
        &self,
        is_usual: Value<'c>,
        usual: Way<'_, 'c>,
        other: Way<'_, 'c>,
    ) -> Option<Value<'c>> {
        let (build, wide) = (self.values.build, self.values.wide(self.old.accessed().1));
        if is_usual == self.values.yes() {
            return usual();
        }
        let ([yes, no, end], result) = ([(); 3].map(|()| build.block()), (self.variable)(wide));
        build.branch(self.values.usually(is_usual), yes, no);
        for (block, way) in [(yes, usual), (no, other)] {
            build.enter(block);
            way().map(|lanes| build.store(lanes, result));
            build.jump(end);
        }
        build.enter(end);
        (self.old.opcode() == Some(LLVMLoad)).then(|| build.load(wide, result))
    }

    fn masked(&self, mask: Value<'c>, stored: Option<Value<'c>>) -> Option<Value<'c>> {
        let (values, (pointer, ty)) = (self.values, self.old.accessed());
        let (wide, first) = (values.wide(ty), values.first(pointer));
        let letter = if ty.element().kind() == Kind::LLVMIntegerTypeKind { 'i' } else { 'f' };
        let (mask, suffix) =
            (values.mask_for(mask, wide), format!("v{}{letter}{}.p0", wide.lanes()?, wide.bits()?));
        let Some(stored) = stored else {
            return Some(values.build.call(
                &format!("llvm.masked.load.{suffix}"),
                wide,
                &[first, mask, wide.poison()],
            ));
        };
        values.build.call(
            &format!("llvm.masked.store.{suffix}"),
            self.old.ty(),
            &[stored, first, mask],
        );
        None
    }

    /// Stores a value if there is one, and otherwise loads one.
    fn transfer(
        &self,
        ty: Type<'c>,
        pointer: Value<'c>,
        stored: Option<Value<'c>>,
    ) -> Option<Value<'c>> {
        let (build, layout) = (self.values.build, self.values.shapes.layout);
        let alignment = self.old.alignment().min(layout.bits(self.old.accessed().1.element()) / 8);
        let access = stored
            .map_or_else(|| build.load(ty, pointer), |x| build.store(x, pointer))
            .aligned(alignment);
        stored.is_none().then_some(access)
    }

    /// Takes the lanes in order, with no branch: those that are not running use the scratch memory.
    fn scattered(&self, stored: Option<Value<'c>>) -> Option<Value<'c>> {
        let Self { values, old, mask, scratch, .. } = *self;
        let (build, width, (pointer, ty)) = (values.build, values.shapes.width, old.accessed());
        let pointers = values.blend(mask, values.all(pointer), values.spread(scratch));
        let address = |lane| match (mask, values.shapes.get(pointer)) {
            (None, Shape::Uniform | Shape::Linear(_)) => values.at(pointer, lane),
            _ => build.lane(pointers, lane),
        };
        let bits = values.shapes.layout.bits(ty);
        // A short vector that fits in a number moves as one.
        let unit = if ty.lanes().is_some() && [8, 16, 32, 64].contains(&bits) {
            ty.element().with_bits(bits)
        } else {
            ty
        };
        if let Some(stored) =
            stored.map(|stored| build.cast(LLVMBitCast, stored, values.wide(unit)))
        {
            for lane in 0..width {
                let piece = match unit.lanes() {
                    Some(count) => build.shuffle(
                        stored,
                        stored.ty().poison(),
                        lane * count..(lane + 1) * count,
                    ),
                    None => build.lane(stored, lane),
                };
                self.transfer(unit, address(lane), Some(piece));
            }
            return None;
        }
        let pieces = (0..width).filter_map(|lane| self.transfer(unit, address(lane), None));
        let lanes = match unit.lanes() {
            Some(_) => values.join(pieces.collect()),
            None => pieces.zip(0..).fold(values.wide(unit).poison(), |all, (piece, lane)| {
                build.with_lane(all, lane, piece)
            }),
        };
        Some(build.cast(LLVMBitCast, lanes, values.wide(ty)))
    }

    /// Builds the access as a loop over the running lanes, which is short code for what seldom happens. `running` has
    /// a bit for each lane, and is not 0.
    fn in_a_loop(&self, running: Value<'c>, stored: Option<Value<'c>>) -> Option<Value<'c>> {
        let Self { values, old, scratch, .. } = *self;
        let (build, (pointer, ty)) = (values.build, old.accessed());
        let (wide, data) =
            (values.wide(ty), build.offset(scratch, 8 * values.shapes.width as usize));
        let running = build.resize(running, 64, false);
        let (word, rest) = (running.ty(), (self.variable)(running.ty()));
        build.store(running, rest);
        build.store(values.all(pointer), scratch).aligned(8);
        stored.map(|stored| self.transfer(wide, data, Some(stored)));
        let [each, end] = [(); 2].map(|()| build.block());
        build.jump(each);

        build.enter(each);
        let bits = build.load(word, rest);
        let lane = build.call("llvm.cttz.i64", word, &[bits, values.yes()]);
        let slot = |array, size: u32| {
            build.advance(array, build.binary(LLVMMul, lane, word.constant(size.into())))
        };
        let (address, slot) = (
            build.load(pointer.ty(), slot(scratch, 8)),
            slot(data, values.shapes.layout.bits(ty) / 8),
        );
        let (from, to) = if stored.is_some() { (slot, address) } else { (address, slot) };
        self.transfer(ty, to, self.transfer(ty, from, None));
        let bits = build.binary(LLVMAnd, bits, build.binary(LLVMSub, bits, word.constant(1)));
        build.store(bits, rest);
        build.branch(build.compare(LLVMIntNE, bits, word.zero()), each, end);

        build.enter(end);
        stored.map_or_else(|| self.transfer(wide, data, None), |_| None)
    }
}
