//! How the new function holds the old one's values.
//!
//! | Shape | Parts |
//! |---|---|
//! | Uniform, linear | The first lane |
//! | Likely | The first lane, whether the lanes are linear, and all the lanes |
//! | Varying | All the lanes. Those of short vectors lie one after another, as they would in an array. |

use std::collections::{HashMap, HashSet};

use clforge_ir::Opcode::{LLVMAdd, LLVMInsertElement, LLVMPHI};
use clforge_ir::{Builder, Type, Value};

use super::flow::Flow;
use super::kind::Kind;
use super::shape::{Shape, Shapes};

pub(super) struct Values<'a, 'c> {
    pub(super) build: &'a Builder<'c>,
    pub(super) shapes: &'a Shapes<'a, 'c>,
    pub(super) kinds: &'a HashMap<Value<'c>, Kind>,
    /// The likely values whose lanes are computed anew at each use. Most uses are on ways that are seldom taken.
    pub(super) lazy: HashSet<Value<'c>>,
    /// The parts of the parameters, and of what only its own block uses.
    pub(super) parts: HashMap<Value<'c>, Vec<Value<'c>>>,
    /// The variables that hold the parts of the rest. The new flow has ways round any block, so a definition may no
    /// longer dominate its uses.
    pub(super) homes: HashMap<Value<'c>, Vec<Value<'c>>>,
}

/// The most operations in a value that is computed anew.
const MAX_LAZY_SIZE: usize = 16;

impl<'a, 'c> Values<'a, 'c> {
    /// Builds the variables that hold values between blocks. Each of the `parameters` is the old one and then the
    /// new.
    pub(super) fn new(
        build: &'a Builder<'c>,
        flow: &Flow<'c>,
        shapes: &'a Shapes<'a, 'c>,
        kinds: &'a HashMap<Value<'c>, Kind>,
        parameters: impl Iterator<Item = [Value<'c>; 2]>,
    ) -> Self {
        let parts = parameters.map(|[old, new]| (old, vec![new])).collect();
        let mut values =
            Self { build, shapes, kinds, lazy: HashSet::new(), parts, homes: HashMap::new() };
        let (is_likely, mut sizes) =
            (|value| matches!(shapes.get(value), Shape::Likely(_)), HashMap::new());
        for old in flow.instructions() {
            let is_phi = old.opcode() == Some(LLVMPHI);
            if is_phi
                || old
                    .users()
                    .into_iter()
                    .any(|user| user.block() != old.block() || is_likely(user))
            {
                let homes = values.types(old).into_iter().map(|ty| build.variable(ty)).collect();
                values.homes.insert(old, homes);
            }
            let size = 1 + old.operands().iter().filter_map(|each| sizes.get(each)).sum::<usize>();
            if is_likely(old) && !is_phi && size <= MAX_LAZY_SIZE {
                sizes.insert(old, size);
            }
        }
        Self { lazy: sizes.into_keys().collect(), ..values }
    }

    /// The type that holds a value of `ty` for every lane.
    pub(super) fn wide(&self, ty: Type<'c>) -> Type<'c> {
        ty.element().vector(ty.lanes().unwrap_or(1) * self.shapes.width)
    }

    pub(super) fn yes(&self) -> Value<'c> {
        self.build.integer(1, 1)
    }

    /// Adds to a condition of the new function the hint that it holds.
    pub(super) fn usually(&self, new: Value<'c>) -> Value<'c> {
        self.build.call("llvm.expect.i1", new.ty(), &[self.build.freeze(new), self.yes()])
    }

    /// The types of the parts of a value.
    pub(super) fn types(&self, old: Value<'c>) -> Vec<Type<'c>> {
        match self.shapes.get(old) {
            Shape::Uniform | Shape::Linear(_) => vec![old.ty()],
            Shape::Likely(_) => vec![old.ty(), self.yes().ty(), self.wide(old.ty())],
            Shape::Varying => vec![self.wide(old.ty())],
        }
    }

    pub(super) fn set(&mut self, old: Value<'c>, parts: Vec<Value<'c>>) {
        match self.homes.get(&old) {
            Some(homes) => {
                parts.iter().zip(homes).for_each(|(&part, &home)| _ = self.build.store(part, home))
            }
            None => _ = self.parts.insert(old, parts),
        }
    }

    fn part(&self, old: Value<'c>, index: usize) -> Value<'c> {
        match (self.homes.get(&old), self.parts.get(&old)) {
            (Some(homes), _) => self.build.load(self.types(old)[index], homes[index]),
            (_, Some(parts)) => parts[index],
            _ => old,
        }
    }

    /// The first lane of a value that is not varying.
    pub(super) fn first(&self, old: Value<'c>) -> Value<'c> {
        self.part(old, 0)
    }

    /// The condition that the lanes of a value which is not varying are really linear.
    pub(super) fn is_linear(&self, old: Value<'c>) -> Value<'c> {
        if let Shape::Likely(_) = self.shapes.get(old) { self.part(old, 1) } else { self.yes() }
    }

    /// The value of one lane, if the lanes are linear.
    pub(super) fn at(&self, old: Value<'c>, lane: u32) -> Value<'c> {
        match self.shapes.get(old).stride() {
            Some(0) | None => self.first(old),
            Some(stride) => {
                self.add(self.first(old), |ty| ty.constant((stride * i64::from(lane)) as u64))
            }
        }
    }

    fn add(&self, base: Value<'c>, offset: impl Fn(Type<'c>) -> Value<'c>) -> Value<'c> {
        match base.ty().is_pointer() {
            true => self.build.advance(base, offset(self.build.integer(64, 0).ty())),
            false => self.build.binary(LLVMAdd, base, offset(base.ty().element())),
        }
    }

    /// Every lane of a value, as a vector.
    pub(super) fn all(&self, old: Value<'c>) -> Value<'c> {
        match self.shapes.get(old) {
            Shape::Uniform => self.spread(self.first(old)),
            Shape::Linear(stride) => {
                let steps = |ty: Type<'c>| {
                    ty.constants((0..self.shapes.width).map(|lane| stride * i64::from(lane)))
                };
                self.add(self.spread(self.first(old)), steps)
            }
            Shape::Likely(_) if self.lazy.contains(&old) => self.in_all_lanes(old, None),
            Shape::Likely(_) => self.part(old, 2),
            Shape::Varying => self.part(old, 0),
        }
    }

    /// The parts of a value, in a shape that covers its own.
    pub(super) fn in_shape(&self, old: Value<'c>, shape: Shape) -> Vec<Value<'c>> {
        match shape {
            Shape::Uniform | Shape::Linear(_) => vec![self.first(old)],
            Shape::Likely(_) => vec![self.first(old), self.is_linear(old), self.all(old)],
            Shape::Varying => vec![self.all(old)],
        }
    }

    /// Repeats a value of the new function in every lane.
    pub(super) fn spread(&self, new: Value<'c>) -> Value<'c> {
        let (count, wide) = (new.ty().lanes(), self.wide(new.ty()));
        let source = count.map_or_else(|| self.build.with_lane(wide.poison(), 0, new), |_| new);
        let count = count.unwrap_or(1);
        self.build.shuffle(
            source,
            source.ty().poison(),
            (0..count * self.shapes.width).map(|lane| lane % count),
        )
    }

    /// `yes` in the lanes of a mask, and `no` in the others. With no mask, it is `yes`.
    pub(super) fn blend(
        &self,
        mask: Option<Value<'c>>,
        yes: Value<'c>,
        no: Value<'c>,
    ) -> Value<'c> {
        mask.map_or(yes, |mask| self.build.select(self.mask_for(mask, yes.ty()), yes, no))
    }

    /// A mask with each lane repeated for the components of a short vector.
    pub(super) fn mask_for(&self, mask: Value<'c>, wide: Type<'c>) -> Value<'c> {
        let lanes = wide.lanes().unwrap_or(1);
        self.build.shuffle(
            mask,
            mask.ty().poison(),
            (0..lanes).map(|lane| lane / (lanes / self.shapes.width)),
        )
    }

    /// One component of a short vector, in every lane. It is taken from where it was put in, if that is in the same
    /// block.
    pub(super) fn component(&self, old: Value<'c>, index: u32, block: Value<'c>) -> Value<'c> {
        if old.opcode() == Some(LLVMInsertElement) && old.block() == block {
            return match old.operand(2).number() == Some(index.into()) {
                true => self.all(old.operand(1)),
                false => self.component(old.operand(0), index, block),
            };
        }
        let (all, count) = (self.all(old), old.ty().lanes().unwrap_or(1));
        self.build.shuffle(
            all,
            all.ty().poison(),
            (0..self.shapes.width).map(|lane| lane * count + index),
        )
    }

    /// Vectors of one type, one after another. Their number is rounded up to a power of two.
    pub(super) fn join(&self, mut vectors: Vec<Value<'c>>) -> Value<'c> {
        while vectors.len() > 1 {
            let (ty, lanes) = (vectors[0].ty(), vectors[0].ty().lanes().unwrap_or(1));
            let pair = |pair: &[Value<'c>]| {
                self.build.shuffle(
                    pair[0],
                    pair.get(1).copied().unwrap_or(ty.poison()),
                    0..2 * lanes,
                )
            };
            vectors = vectors.chunks(2).map(pair).collect();
        }
        vectors[0]
    }
}
