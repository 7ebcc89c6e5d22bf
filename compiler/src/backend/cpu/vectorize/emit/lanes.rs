//! Builds values that have a lane for each work-item, and the masks that say which lanes are running.
//!
//! A varying value has parts. A scalar has one, which is a vector. A short vector has those that its [`Packing`] gives
//! it, and a struct or an array has those of all its members.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{Builder, Type, Value};

use crate::backend::cpu::vector_unit::VectorUnit;
use crate::backend::cpu::vectorize::kind::is_aggregate;
use crate::backend::cpu::vectorize::shape::Shape;

/// How vector code holds a short vector of the kernel, such as a `float4`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Packing {
    /// One vector for each component, with a lane for each work-item.
    ByComponent,
    /// One short vector for each work-item. Their operations are independent, so each hides the others' latency.
    ByWorkItem,
}

/// A vector of `i1` with the lanes that are running. `None` stands for all. Code never runs with an empty mask.
pub(in super::super) type Mask<'c> = Option<Value<'c>>;

#[derive(Clone, Copy)]
pub(in super::super) struct Lanes<'a, 'c> {
    pub(in super::super) build: &'a Builder<'c>,
    pub(in super::super) width: u32,
    pub(in super::super) packing: Packing,
}

pub(super) fn members(ty: Type<'_>) -> Vec<Type<'_>> {
    ty.array_length().map_or_else(|| ty.fields(), |length| vec![ty.member(); length as usize])
}

impl<'c> Lanes<'_, 'c> {
    pub(super) fn yes(self) -> Value<'c> {
        self.build.integer(1, 1)
    }

    /// The `i64` that stands for a lane.
    pub(super) fn index(self, lane: u32) -> Value<'c> {
        self.build.integer(64, lane.into())
    }

    /// The types of the parts of a varying value.
    pub(in super::super) fn types(self, ty: Type<'c>) -> Vec<Type<'c>> {
        match (ty.lanes(), self.packing) {
            _ if ty.is_void() => Vec::new(),
            _ if is_aggregate(ty) => {
                members(ty).into_iter().flat_map(|it| self.types(it)).collect()
            }
            (Some(_), Packing::ByWorkItem) => vec![ty; self.width as usize],
            (count, _) => vec![ty.element().vector(self.width); count.unwrap_or(1) as usize],
        }
    }

    pub(in super::super) fn types_in_shape(self, ty: Type<'c>, shape: Shape) -> Vec<Type<'c>> {
        match shape {
            Shape::Uniform | Shape::Linear(_) => vec![ty],
            Shape::Likely(_) => vec![ty, self.yes().ty(), ty.vector(self.width)],
            Shape::Varying => self.types(ty),
        }
    }

    /// Divides the parts of a struct or an array among its members.
    pub(super) fn of_members<'p>(
        self,
        mut parts: &'p [Value<'c>],
        ty: Type<'c>,
    ) -> Vec<(Type<'c>, &'p [Value<'c>])> {
        let take = |member| {
            let own;
            (own, parts) = parts.split_at(self.types(member).len());
            (member, own)
        };
        members(ty).into_iter().map(take).collect()
    }

    /// Repeats a scalar in every lane.
    pub(super) fn splat(self, x: Value<'c>) -> Value<'c> {
        let empty = x.ty().vector(self.width).poison();
        self.build.shuffle(self.build.with_lane(empty, 0, x), empty, (0..self.width).map(|_| 0))
    }

    /// The parts that have one value of any type in every lane.
    pub(super) fn spread(self, x: Value<'c>) -> Vec<Value<'c>> {
        let (build, ty) = (self.build, x.ty());
        match (ty.lanes(), self.packing) {
            _ if is_aggregate(ty) => (0..members(ty).len() as u32)
                .flat_map(|index| self.spread(build.field(x, index)))
                .collect(),
            (Some(_), Packing::ByWorkItem) => vec![x; self.width as usize],
            (count, _) => (0..count.unwrap_or(1)).map(|at| self.splat(build.lane(x, at))).collect(),
        }
    }

    /// Adds an `i64`, or a vector of them, to an integer or a pointer.
    pub(super) fn add(self, base: Value<'c>, offset: Value<'c>) -> Value<'c> {
        match base.ty().bits() {
            Some(bits) => self.build.binary(LLVMAdd, base, self.build.resize(offset, bits, true)),
            None => self.build.advance(base, offset),
        }
    }

    /// The vector that starts with an integer or a pointer, and rises by `stride` in each lane.
    pub(super) fn ramp(self, first: Value<'c>, stride: i64) -> Value<'c> {
        let steps = (0..self.width).map(|lane| stride.wrapping_mul(lane.into()));
        let start = if first.ty().is_pointer() { first } else { self.splat(first) };
        self.add(start, self.index(0).ty().constants(steps))
    }

    /// The value of type `ty` in one lane of its parts. `lane` is an `i64`.
    pub(super) fn pick(self, parts: &[Value<'c>], ty: Type<'c>, lane: Value<'c>) -> Value<'c> {
        let build = self.build;
        match (ty.lanes(), self.packing) {
            _ if is_aggregate(ty) => (0..).zip(self.of_members(parts, ty)).fold(
                ty.poison(),
                |whole, (index, (ty, parts))| {
                    build.with_field(whole, index, self.pick(parts, ty, lane))
                },
            ),
            (Some(_), Packing::ByWorkItem) => match lane.number() {
                Some(lane) => parts[lane as usize],
                None => (0..).zip(parts).skip(1).fold(parts[0], |rest, (index, &part)| {
                    build.select(build.compare(LLVMIntEQ, lane, self.index(index)), part, rest)
                }),
            },
            _ => (0..).zip(parts).fold(ty.poison(), |whole, (index, &part)| {
                build.with_lane(whole, index, build.lane_at(part, lane))
            }),
        }
    }

    /// The parts of a scalar or a short vector, given its value in each lane.
    pub(super) fn collect(self, each: Vec<Value<'c>>) -> Vec<Value<'c>> {
        let (build, ty) = (self.build, each[0].ty());
        if ty.lanes().is_some() && self.packing == Packing::ByWorkItem {
            return each;
        }
        let component = |index| {
            (0..).zip(&each).fold(ty.element().vector(self.width).poison(), |all, (lane, &x)| {
                build.with_lane(all, lane, build.lane(x, index))
            })
        };
        (0..ty.lanes().unwrap_or(1)).map(component).collect()
    }

    /// The parts of a value of type `ty` that is `yes` in the lanes of a mask, and `no` in the others.
    pub(in super::super) fn blend(
        self,
        mask: Value<'c>,
        ty: Type<'c>,
        [yes, no]: [&[Value<'c>]; 2],
    ) -> Vec<Value<'c>> {
        if is_aggregate(ty) {
            let pairs = self.of_members(yes, ty).into_iter().zip(self.of_members(no, ty));
            return pairs
                .flat_map(|((ty, yes), (_, no))| self.blend(mask, ty, [yes, no]))
                .collect();
        }
        let is_by_work_item = ty.lanes().is_some() && self.packing == Packing::ByWorkItem;
        let choose = |(lane, (&yes, &no))| {
            let chosen = if is_by_work_item { self.build.lane(mask, lane) } else { mask };
            self.build.select(chosen, yes, no)
        };
        (0..).zip(yes.iter().zip(no)).map(choose).collect()
    }

    /// A vector whose lanes that are not running hold the scalar `filler`.
    pub(super) fn or_else(self, mask: Mask<'c>, x: Value<'c>, filler: Value<'c>) -> Value<'c> {
        mask.map_or(x, |mask| self.build.select(mask, x, self.splat(filler)))
    }

    /// The `i64` that has a bit for each lane of a mask.
    pub(in super::super) fn bits(self, mask: Mask<'c>) -> Value<'c> {
        let every_lane = self.build.integer(self.width, u64::MAX);
        let bits =
            mask.map_or(every_lane, |mask| self.build.cast(LLVMBitCast, mask, every_lane.ty()));
        self.build.resize(bits, 64, false)
    }

    /// The mask that has the low bits of an integer.
    pub(in super::super) fn mask_of(self, bits: Value<'c>, unit: VectorUnit) -> Value<'c> {
        let build = self.build;
        if unit.has_mask_registers || self.width > 32 {
            let ty = self.yes().ty().vector(self.width);
            return build.cast(LLVMBitCast, build.resize(bits, self.width, false), ty);
        }
        // LLVM would take a bitcast apart bit by bit.
        let word = build.resize(bits, 32, false);
        let own_bits = word.ty().constants((0..self.width).map(|lane| 1 << lane));
        build.compare(LLVMIntEQ, build.binary(LLVMAnd, self.splat(word), own_bits), own_bits)
    }

    pub(super) fn is_full(self, mask: Mask<'c>) -> Value<'c> {
        self.build.compare(LLVMIntEQ, self.bits(mask), self.bits(None))
    }

    /// The index of the lowest bit that is set in an `i64`.
    pub(in super::super) fn lowest(self, bits: Value<'c>) -> Value<'c> {
        self.build.call("llvm.cttz.i64", bits.ty(), &[bits, self.yes()])
    }

    /// The index of the last lane of a mask, as an `i64`.
    pub(super) fn last(self, mask: Mask<'c>) -> Value<'c> {
        mask.map_or(self.index(self.width - 1), |_| {
            let zeros = self.build.call(
                "llvm.ctlz.i64",
                self.index(0).ty(),
                &[self.bits(mask), self.yes()],
            );
            self.build.binary(LLVMSub, self.index(63), zeros)
        })
    }

    /// The conjunction of two conditions. It is a constant if both are.
    pub(super) fn both(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match (a == self.yes(), b == self.yes()) {
            (true, _) => b,
            (_, true) => a,
            _ => self.build.binary(LLVMAnd, a, b),
        }
    }

    /// Adds to a condition the hint that it holds.
    pub(super) fn usually(self, condition: Value<'c>) -> Value<'c> {
        self.build.call(
            "llvm.expect.i1",
            condition.ty(),
            &[self.build.freeze(condition), self.yes()],
        )
    }

    /// Builds two ways to get the same parts, and a branch between them.
    pub(super) fn either(
        self,
        is_usual: Value<'c>,
        usual: &dyn Fn() -> Vec<Value<'c>>,
        other: &dyn Fn() -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        if is_usual == self.yes() {
            return usual();
        }
        let build = self.build;
        let [yes, no, end] = [(); 3].map(|()| build.block());
        build.branch(self.usually(is_usual), yes, no);
        let [(yes, from_yes), (no, from_no)] = [(yes, usual), (no, other)].map(|(block, way)| {
            build.enter(block);
            (way(), build.jump(end).block())
        });
        build.enter(end);
        let join = |(yes, no): (Value<'c>, Value<'c>)| {
            let phi = build.phi(yes.ty());
            phi.add_edge(yes, from_yes);
            phi.add_edge(no, from_no);
            phi
        };
        yes.into_iter().zip(no).map(join).collect()
    }

    /// Calls one of the intrinsics `llvm.vector.reduce.*`.
    pub(super) fn reduce(self, operation: &str, x: Value<'c>) -> Value<'c> {
        let symbol = format!("llvm.vector.reduce.{operation}.{}", x.ty().suffix());
        self.build.call(&symbol, x.ty().element(), &[x])
    }
}
