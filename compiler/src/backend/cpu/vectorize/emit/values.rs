//! How the new function holds the old one's values.
//!
//! | Shape | Parts |
//! |---|---|
//! | Uniform, linear | The first lane |
//! | Likely | The first lane, whether the lanes are linear, and all the lanes |
//! | Varying | What [`Lanes`] says for its type |

use std::collections::{HashMap, HashSet};

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Type, Value};

use super::lanes::Lanes;
use crate::backend::cpu::vectorize::pattern;
use crate::backend::cpu::vectorize::shape::{Proviso, Shape, Shapes};

pub(in super::super) struct Values<'a, 'c> {
    pub(in super::super) lanes: Lanes<'a, 'c>,
    pub(super) build: &'a Builder<'c>,
    prologue: &'a Builder<'c>,
    pub(super) shapes: &'a Shapes<'a, 'c>,
    /// The parameters that are local ids, which are never negative and never wrap around.
    pub(super) ids: &'a [Value<'c>],
    /// The likely values whose lanes are computed anew at each use. Most uses are on ways that are seldom taken.
    lazy: HashSet<Value<'c>>,
    /// The likely values that a test has shown to be linear, in the code that is being built.
    pub(super) tested: HashSet<Value<'c>>,
    /// The parts of the parameters, and of what only its own block uses.
    local: HashMap<Value<'c>, Vec<Value<'c>>>,
    /// The variables that hold the parts of the rest. The new flow has ways round any block, so a definition may no
    /// longer dominate its uses.
    pub(super) homes: HashMap<Value<'c>, Vec<Value<'c>>>,
}

const CACHE_LINE: u32 = 64;
/// The most operations in a value that is computed anew.
const MAX_LAZY_SIZE: usize = 16;
/// The steps from an index to an address. A scattered access repeats them for each lane, as scalar code has addressing
/// modes for them.
const ADDRESSING: [clforge_ir::Opcode; 3] = [LLVMGetElementPtr, LLVMSExt, LLVMZExt];

impl<'a, 'c> Values<'a, 'c> {
    /// Builds, with `prologue`, the variables that hold values between blocks. `parameters` has the parts of each.
    pub(super) fn new(
        lanes: Lanes<'a, 'c>,
        prologue: &'a Builder<'c>,
        shapes: &'a Shapes<'a, 'c>,
        parameters: HashMap<Value<'c>, Vec<Value<'c>>>,
        ids: &'a [Value<'c>],
    ) -> Self {
        let (mut homes, mut sizes) = (HashMap::new(), HashMap::new());
        let is_likely = |value| matches!(shapes.get(value), Shape::Likely(_));
        for old in shapes.flow.instructions() {
            let is_phi = old.is(&[LLVMPHI]);
            let may_be_elsewhere = |user: Value<'c>| {
                user.block() != old.block() || is_likely(user) || user.is(&ADDRESSING)
            };
            if is_phi || old.users().into_iter().any(may_be_elsewhere) {
                let types = lanes.types_in_shape(old.ty(), shapes.get(old));
                homes.insert(old, types.into_iter().map(|ty| prologue.variable(ty)).collect());
            }
            let size = 1 + old.operands().iter().filter_map(|each| sizes.get(each)).sum::<usize>();
            if is_likely(old)
                && !is_phi
                && size <= MAX_LAZY_SIZE
                && shapes.rule(old).is_some_and(|(_, proviso)| proviso != Proviso::AllFit)
            {
                sizes.insert(old, size);
            }
        }
        let (lazy, tested) = (sizes.into_keys().collect(), HashSet::new());
        Self {
            lanes,
            build: lanes.build,
            prologue,
            shapes,
            ids,
            lazy,
            tested,
            local: parameters,
            homes,
        }
    }

    /// The types of the parts of a value.
    pub(super) fn types(&self, old: Value<'c>) -> Vec<Type<'c>> {
        self.lanes.types_in_shape(old.ty(), self.shapes.get(old))
    }

    pub(super) fn set(&mut self, old: Value<'c>, parts: Vec<Value<'c>>) {
        match self.homes.get(&old) {
            Some(homes) => {
                parts.iter().zip(homes).for_each(|(&part, &home)| _ = self.build.store(part, home))
            }
            None => _ = self.local.insert(old, parts),
        }
    }

    fn part(&self, old: Value<'c>, index: usize) -> Value<'c> {
        match (self.homes.get(&old), self.local.get(&old)) {
            (Some(homes), _) => self.build.load(homes[index].allocated_type(), homes[index]),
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
        if self.needs_test(old) { self.part(old, 1) } else { self.lanes.yes() }
    }

    pub(super) fn needs_test(&self, old: Value<'c>) -> bool {
        matches!(self.shapes.get(old), Shape::Likely(_)) && !self.tested.contains(&old)
    }

    /// The value of one lane, if the lanes are linear. `lane` is an `i64`.
    pub(super) fn linear_at(&self, old: Value<'c>, lane: Value<'c>) -> Value<'c> {
        match self.shapes.get(old).stride() {
            Some(0) | None => self.first(old),
            Some(stride) => {
                let step = lane.ty().constant(stride as u64);
                self.lanes.add(self.first(old), self.build.binary(LLVMMul, lane, step))
            }
        }
    }

    /// Whether a value is known to be linear or uniform.
    pub(super) fn is_regular(&self, old: Value<'c>) -> bool {
        self.shapes.get(old) != Shape::Varying && !self.needs_test(old)
    }

    /// Builds what the lanes of a value are taken from, and returns a function that builds the one at an `i64` index.
    pub(super) fn picker(&self, old: Value<'c>) -> Box<dyn Fn(Value<'c>) -> Value<'c> + '_> {
        self.picker_within(old, MAX_LAZY_SIZE / 4, false)
    }

    /// A [picker](Self::picker) for a loop over the lanes. A scalar goes to memory once, where LLVM would store it again for
    /// each lane.
    pub(super) fn picker_for_loop(
        &self,
        old: Value<'c>,
    ) -> Box<dyn Fn(Value<'c>) -> Value<'c> + '_> {
        self.picker_within(old, MAX_LAZY_SIZE / 4, true)
    }

    fn picker_within(
        &self,
        old: Value<'c>,
        depth: usize,
        uses_memory: bool,
    ) -> Box<dyn Fn(Value<'c>) -> Value<'c> + '_> {
        if self.is_regular(old) {
            return Box::new(move |lane| self.linear_at(old, lane));
        }
        let is_scalar = |value: Value| value.ty().lanes().is_none();
        let varying = old.operands().into_iter().filter(|&each| !self.is_regular(each)).count();
        if depth > 0 && old.is(&ADDRESSING) && is_scalar(old) && varying <= 1 {
            let operands = old
                .operands()
                .into_iter()
                .map(|each| self.picker_within(each, depth - 1, uses_memory));
            let operands = Vec::from_iter(operands);
            return Box::new(move |lane| {
                let operands = Vec::from_iter(operands.iter().map(|pick| pick(lane)));
                self.build.operate(old, old.ty(), &operands)
            });
        }
        let parts = self.varying(old);
        if let Some(size) = pattern::element_size(old.ty(), self.shapes.layout)
            .filter(|_| uses_memory && is_scalar(old))
        {
            let copy = self.prologue.variable(parts[0].ty()).aligned(CACHE_LINE);
            self.build.store(parts[0], copy).aligned(CACHE_LINE);
            return Box::new(move |lane| {
                let offset = self.build.binary(LLVMMul, lane, self.lanes.index(size));
                self.build.load(old.ty(), self.build.advance(copy, offset))
            });
        }
        Box::new(move |lane| self.lanes.pick(&parts, old.ty(), lane))
    }

    /// Every lane of a scalar, as a vector.
    pub(super) fn all(&self, old: Value<'c>) -> Value<'c> {
        match self.shapes.get(old) {
            Shape::Uniform => self.lanes.splat(self.first(old)),
            Shape::Varying => self.part(old, 0),
            Shape::Likely(_) if self.needs_test(old) && self.lazy.contains(&old) => {
                self.in_all_lanes(old, None)
            }
            Shape::Likely(_) if self.needs_test(old) => self.part(old, 2),
            Shape::Linear(stride) | Shape::Likely(stride) => {
                self.lanes.ramp(self.first(old), stride)
            }
        }
    }

    /// The parts that a value of any type would have if it were varying.
    pub(super) fn varying(&self, old: Value<'c>) -> Vec<Value<'c>> {
        match self.shapes.get(old) {
            Shape::Uniform => self.lanes.spread(self.first(old)),
            Shape::Varying => {
                (0..self.types(old).len()).map(|index| self.part(old, index)).collect()
            }
            _ => vec![self.all(old)],
        }
    }

    /// The parts of a value, in a shape that covers its own.
    pub(in super::super) fn in_shape(&self, old: Value<'c>, shape: Shape) -> Vec<Value<'c>> {
        match shape {
            Shape::Uniform | Shape::Linear(_) => vec![self.first(old)],
            Shape::Likely(_) => vec![self.first(old), self.is_linear(old), self.all(old)],
            Shape::Varying => self.varying(old),
        }
    }
}
