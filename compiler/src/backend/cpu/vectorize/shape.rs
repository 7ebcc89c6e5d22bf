//! Finds how each value differs between neighbouring work-items.
//!
//! LLVM's uniformity analysis only tells uniform values from divergent ones. Consecutive accesses also need strides, and
//! those of `int` indices that may wrap around, which scalar evolution gives up on.

use std::collections::{BTreeSet, HashMap};

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::{Kind as TypeKind, Layout, Value};

use super::budget::Budget;
use super::flow::Flow;
use super::kind::{self, Kind};
use super::stop::Stop;

/// How a value differs between the lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// Every lane that runs has the same value.
    Uniform,
    /// An integer or a pointer that rises by this much from lane to lane.
    Linear(i64),
    /// Linear with this stride, which may be 0, unless the value has wrapped around or reached a limit. A test at run
    /// time shows which.
    Likely(i64),
    /// The lanes have no known relation.
    Varying,
}

impl Shape {
    pub(super) fn stride(self) -> Option<i64> {
        match self {
            Self::Uniform => Some(0),
            Self::Linear(stride) | Self::Likely(stride) => Some(stride),
            Self::Varying => None,
        }
    }

    /// The most exact shape that covers both.
    pub(super) fn or(self, other: Self) -> Self {
        match (self.stride(), other.stride()) {
            _ if self == other => self,
            (Some(a), Some(b)) if a == b => Self::Likely(a),
            _ => Self::Varying,
        }
    }
}

/// The condition under which an operation on linear values has a linear result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Proviso {
    Always,
    /// The first and last results are as far apart as the stride says.
    EndsFit,
    /// The results are that far apart, and the operand has not wrapped around, as a signed or an unsigned number.
    EndsFitInOrder {
        signed: bool,
    },
    /// Every lane's result is what the stride says. So all must be computed.
    AllFit,
}

/// The work-items that an analysis compares.
#[derive(Clone, Copy)]
pub(super) enum Scope<'c> {
    /// So many neighbours, which run in step.
    Vector(u32),
    /// A whole work-group. Its vectors run one after another, so only the shapes that are uniform mean anything. One
    /// vector may change what the next one loads, unless that is in the `frame`.
    Group { frame: Value<'c> },
}

pub(super) struct Shapes<'a, 'c> {
    pub(super) flow: &'a Flow<'c>,
    pub(super) layout: Layout<'a, 'c>,
    pub(super) width: u32,
    scope: Scope<'c>,
    pub(super) frontiers: Vec<BTreeSet<usize>>,
    known: HashMap<Value<'c>, Shape>,
}

impl<'a, 'c> Shapes<'a, 'c> {
    /// Finds the shapes, given those of the parameters that are not uniform.
    pub(super) fn of(
        flow: &'a Flow<'c>,
        parameters: impl IntoIterator<Item = (Value<'c>, Shape)>,
        layout: Layout<'a, 'c>,
        scope: Scope<'c>,
    ) -> Result<Self, Stop> {
        let (budget, known) = (Budget::new(), parameters.into_iter().collect());
        let width = if let Scope::Vector(width) = scope { width } else { 1 };
        let mut shapes = Self { flow, layout, width, scope, frontiers: Vec::new(), known };
        let places: HashMap<_, _> = flow.blocks.iter().map(|block| block.label).zip(0..).collect();
        // Each sweep starts from the branches that the last one found to diverge.
        loop {
            let may_diverge = |condition| !shapes.is_uniform(condition);
            shapes.frontiers = flow.frontiers(0..=flow.exit() - 1, may_diverge, &budget)?;
            let mut has_changed = false;
            for (place, block) in flow.blocks.iter().enumerate() {
                budget.spend(block.instructions.len())?;
                for &instruction in &block.instructions {
                    let shape = match flow.kind(instruction) {
                        Kind::Phi => shapes.of_phi(instruction, place, &places),
                        kind => shapes.of_operation(instruction, kind),
                    };
                    has_changed |= shapes.known.insert(instruction, shape) != Some(shape);
                }
            }
            if !has_changed {
                return Ok(shapes);
            }
        }
    }

    pub(super) fn get(&self, value: Value<'c>) -> Shape {
        self.known.get(&value).copied().unwrap_or(Shape::Uniform)
    }

    pub(super) fn is_uniform(&self, value: Value<'c>) -> bool {
        self.get(value) == Shape::Uniform
    }

    /// Whether one copy of an instruction serves all the lanes as it is.
    pub(super) fn runs_once(&self, instruction: Value<'c>) -> bool {
        instruction.operands().into_iter().all(|operand| self.is_uniform(operand))
            && kind::may_run_once(instruction, self.flow.kind(instruction))
    }

    /// Whether all the lanes that entered the function run a block together.
    pub(super) fn is_full(&self, block: usize) -> bool {
        self.frontiers[block].is_empty()
    }

    /// Whether a condition changes at most a few times from work-item to work-item, as when it compares ids with sizes.
    pub(super) fn is_a_bound(&self, condition: Value<'c>) -> bool {
        /// The most comparisons and operators in such a condition.
        const MAX_SIZE: usize = 32;
        let mut pending = vec![condition];
        for _ in 0..MAX_SIZE {
            let Some(part) = pending.pop() else { return true };
            match part.opcode() {
                _ if self.is_uniform(part) => {}
                Some(LLVMAnd | LLVMOr | LLVMXor | LLVMSelect | LLVMFreeze) => {
                    pending.extend(part.operands())
                }
                Some(LLVMICmp)
                    if part.operands().iter().all(|&it| self.get(it) != Shape::Varying) => {}
                _ => return false,
            }
        }
        false
    }

    /// Whether a likely value is computed from a minimum or a maximum.
    pub(super) fn is_clamped(&self, value: Value<'c>) -> bool {
        /// The most values to look at.
        const MAX_SIZE: usize = 16;
        let mut pending = vec![value];
        let parts = std::iter::from_fn(|| {
            let part = pending.pop()?;
            let is_likely =
                |it: &Value<'c>| matches!(self.get(*it), Shape::Likely(_)) && it.opcode().is_some();
            pending.extend(part.operands().into_iter().filter(is_likely));
            Some(part)
        });
        parts
            .take(MAX_SIZE)
            .any(|part| matches!(self.rule(part), Some((_, Proviso::EndsFitInOrder { .. }))))
    }

    /// Whether lanes that take an edge may find others at its end.
    pub(super) fn joins(&self, from: usize, to: usize) -> bool {
        self.frontiers[from].contains(&to)
    }

    fn of_phi(&self, phi: Value<'c>, place: usize, places: &HashMap<Value<'c>, usize>) -> Shape {
        if phi
            .incoming()
            .iter()
            .any(|(_, from)| places.get(from).is_some_and(|&from| self.joins(from, place)))
        {
            return Shape::Varying;
        }
        // In the first sweep, what comes back from a loop's end is not yet known.
        let is_known =
            |value: &Value<'c>| value.opcode().is_none() || self.known.contains_key(value);
        let values = phi.operands().into_iter().chain([phi]).filter(is_known);
        values.map(|value| self.get(value)).reduce(Shape::or).unwrap_or(Shape::Uniform)
    }

    fn of_operation(&self, instruction: Value<'c>, kind: &Kind) -> Shape {
        let is_of_group = matches!(self.scope, Scope::Group { .. });
        let may_change = |load: Value<'c>| match (self.scope, kind::root_of(load.operand(0))) {
            (Scope::Group { frame }, root) => root != frame,
            // This is only met before private memory has been laid out by lane.
            (_, root) => root.is(&[LLVMAlloca]),
        };
        match kind {
            Kind::Lane | Kind::ActiveLanes | Kind::Copier if is_of_group => return Shape::Varying,
            Kind::LowerBound if is_of_group => return self.get(instruction.operand(0)),
            Kind::Total(_) => return Shape::Uniform,
            Kind::Lane => return Shape::Linear(1),
            Kind::ActiveLanes | Kind::Copier | Kind::LowerBound | Kind::Barrier => {
                return Shape::Uniform;
            }
            _ if instruction.is(&[LLVMLoad]) && may_change(instruction) => return Shape::Varying,
            Kind::Call | Kind::Serial
                if is_of_group
                    && instruction.is(&[LLVMCall])
                    && !kind::has_no_effect(instruction) =>
            {
                return Shape::Varying;
            }
            _ if self.runs_once(instruction) => return Shape::Uniform,
            _ if is_of_group => return Shape::Varying,
            _ => {}
        }
        let Some((stride, proviso)) = self.rule(instruction) else { return Shape::Varying };
        let is_likely = |operand| matches!(self.get(operand), Shape::Likely(_));
        let is_sure =
            proviso == Proviso::Always && !instruction.operands().into_iter().any(is_likely);
        match (stride, is_sure) {
            (0, true) => Shape::Uniform,
            (_, true) => Shape::Linear(stride),
            (_, false) => Shape::Likely(stride),
        }
    }

    /// The stride of an instruction's result, if it has one.
    pub(super) fn rule(&self, instruction: Value<'c>) -> Option<(i64, Proviso)> {
        use Proviso::*;
        let (ty, operands) = (instruction.ty(), instruction.operands());
        let is_scalar =
            matches!(ty.kind(), TypeKind::LLVMIntegerTypeKind | TypeKind::LLVMPointerTypeKind);
        let bits =
            is_scalar.then(|| self.layout.bits(ty)).filter(|bits| (8..=64).contains(bits))?;
        if instruction.is(&[LLVMSelect]) {
            return self.rule_of_select(&operands);
        }
        // LLVM turns `x > 0 ? i - 1 : i` into a sum with the extended condition.
        if instruction.is(&[LLVMSExt, LLVMZExt]) && operands[0].ty().bits() == Some(1) {
            return self.is_a_bound(operands[0]).then_some((0, AllFit));
        }
        let strides = operands.iter().map(|&operand| self.get(operand).stride());
        let strides: Vec<_> = strides.collect::<Option<_>>()?;
        let (a, b) = (*strides.first()?, strides.get(1).copied().unwrap_or(0));
        let number = operands.get(1).and_then(|operand| operand.number());
        let signed = number.map(|number| (number << (64 - bits)) as i64 >> (64 - bits));
        let shift = number.filter(|&number| number < u64::from(bits.min(63)));
        let span = |stride: i64| i128::from(stride).unsigned_abs() * u128::from(self.width - 1);
        let (stride, proviso) = match instruction.opcode()? {
            LLVMAdd => (a.checked_add(b)?, Always),
            LLVMOr if instruction.is_disjoint() => (a.checked_add(b)?, Always),
            LLVMSub => (a.checked_sub(b)?, Always),
            LLVMXor if signed == Some(-1) => (-a, Always),
            LLVMMul | LLVMAnd | LLVMOr | LLVMXor if a == 0 && b == 0 => (0, Always),
            LLVMMul => (a.checked_mul(signed?)?, Always),
            LLVMShl => (a.checked_mul(1 << shift?)?, Always),
            LLVMTrunc | LLVMPtrToInt | LLVMFreeze => (a, Always),
            LLVMGetElementPtr => (self.stride_of_address(instruction, &strides)?, Always),
            LLVMSExt | LLVMZExt => (a, EndsFit),
            LLVMAShr | LLVMLShr if u64::from(a.trailing_zeros()) >= shift? => {
                (a >> shift?, EndsFit)
            }
            LLVMAShr | LLVMLShr if span(a) < 1 << shift? => (0, EndsFit),
            LLVMAnd if span(a) < 1 << number?.trailing_zeros() => (0, EndsFit),
            // The bits that this changes are often all above those that count the lanes.
            LLVMXor
                if (a == 0) != (b == 0)
                    && number.is_none_or(|it| span(a) < 1 << it.trailing_zeros()) =>
            {
                (a + b, AllFit)
            }
            // Such a division turns an id into a row and a column.
            LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem
                if self.is_uniform(operands[1])
                    && number.is_none_or(|it| it > 2 * span(a) as u64) =>
            {
                (if instruction.is(&[LLVMURem, LLVMSRem]) { a } else { 0 }, AllFit)
            }
            LLVMAnd => {
                let mask = number.filter(|&mask| u128::from(mask) >= span(a))?;
                let low = mask.trailing_zeros();
                let is_one_run = (mask >> low).trailing_ones() == mask.count_ones();
                (is_one_run && a.trailing_zeros() >= low).then_some((a, EndsFit))?
            }
            LLVMCall if (a == 0) != (b == 0) => match instruction.callee()?.rsplit_once('.')?.0 {
                "llvm.smin" | "llvm.smax" => (a + b, EndsFitInOrder { signed: true }),
                "llvm.umin" | "llvm.umax" => (a + b, EndsFitInOrder { signed: false }),
                _ => return None,
            },
            _ => return None,
        };
        // So the lanes wrap around once at most.
        (span(stride) < 1 << (bits - 1)).then_some((stride, proviso))
    }

    fn rule_of_select(&self, operands: &[Value<'c>]) -> Option<(i64, Proviso)> {
        let (condition, [yes, no]) =
            (operands[0], [1, 2].map(|at| self.get(operands[at]).stride()));
        if self.is_uniform(condition) {
            return (yes == no).then_some((yes?, Proviso::Always));
        }
        // An id equals a size in one lane at most, so the other operand is the usual one.
        let usual = match condition.is(&[LLVMICmp]).then(|| condition.predicate()) {
            Some(LLVMIntEQ) => no,
            Some(LLVMIntNE) => yes,
            _ => yes.filter(|_| yes == no),
        };
        self.is_a_bound(condition).then_some((usual?, Proviso::AllFit))
    }

    fn stride_of_address(&self, address: Value<'c>, strides: &[i64]) -> Option<i64> {
        let (mut ty, mut sum) = (address.indexed_type(), strides[0]);
        for (place, index) in address.operands().into_iter().enumerate().skip(1) {
            if place > 1 {
                let is_struct = ty.kind() == TypeKind::LLVMStructTypeKind;
                ty = self.layout.part(ty, if is_struct { index.number()? as u32 } else { 0 })?.0;
            }
            // A narrower index is extended.
            (strides[place] == 0 || index.ty().bits() == Some(64)).then_some(())?;
            sum = sum.checked_add(strides[place].checked_mul(self.layout.size(ty) as i64)?)?;
        }
        Some(sum)
    }
}
