//! Chooses the loops and the blocks that get a second copy, for the usual case: every lane is running, and the addresses
//! that are likely to be linear are so. One test then stands for those of all the accesses in the copy.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use clforge_ir::Value;

use crate::backend::cpu::vectorize::kind::Kind;
use crate::backend::cpu::vectorize::pattern::{self, Pattern};
use crate::backend::cpu::vectorize::shape::{Proviso, Shape, Shapes};

/// The instructions that are worth copying for each access that becomes simpler.
const INSTRUCTIONS_PER_ACCESS: usize = 30;
/// The most instructions in a copy.
const MAX_INSTRUCTIONS: usize = 1500;
/// About how many instructions a builtin has, once it is inlined.
const BUILTIN: usize = 80;

/// What must be done before the test that leads to a copy.
pub(super) struct Specialization<'c> {
    /// The instructions of a single block that compute the addresses, and so run before the test.
    pub(super) hoisted: HashSet<Value<'c>>,
    /// The likely values to test.
    pub(super) tested: Vec<Value<'c>>,
    /// The likely values within the copy that are then known to be linear.
    pub(super) implied: Vec<Value<'c>>,
}

/// For each block, whether nearly every vector has all its lanes there or none, as behind a check of bounds.
pub(in super::super) fn usually_full(shapes: &Shapes) -> Vec<bool> {
    let flow = shapes.flow;
    let (mut found, mut frontiers) = (vec![true; flow.exit() + 1], HashSet::new());
    for (place, block) in flow.blocks.iter().enumerate() {
        // Lanes that have diverged are together again where the same blocks wait as before.
        found[place] |= shapes.is_full(place) || frontiers.contains(&shapes.frontiers[place]);
        if found[place] {
            frontiers.insert(&shapes.frontiers[place]);
        }
        let stays = found[place] && block.condition.is_none_or(|it| shapes.is_a_bound(it));
        block.successors.iter().filter(|&&to| to > place).for_each(|&to| found[to] &= stays);
    }
    found
}

/// Plans the copy of an outermost loop, or of a block that is in no loop. `None` if that is not worth its size.
pub(super) fn plan<'c>(
    shapes: &Shapes<'_, 'c>,
    places: RangeInclusive<usize>,
    is_loop: bool,
    is_masked: bool,
) -> Option<Specialization<'c>> {
    let flow = shapes.flow;
    let body = Vec::from_iter(flow.instructions_in(places));
    let accesses =
        body.iter().filter(|&&it| *flow.kind(it) == Kind::Access && !shapes.runs_once(it));
    let is_likely = |value| matches!(shapes.get(value), Shape::Likely(_));
    let (mut gains, mut pending) = (0, Vec::new());
    for &access in accesses {
        let (pointer, pattern) = (access.accessed().0, pattern::of(access, shapes));
        let is_tested = is_likely(pointer) && pattern != Pattern::Scattered;
        gains += usize::from(is_tested || is_masked);
        pending.extend(is_tested.then_some(pointer));
    }
    let size_of =
        |&each: &Value<'c>| if let Kind::Builtin(_) = flow.kind(each) { BUILTIN } else { 1 };
    let size: usize = body.iter().map(size_of).sum();
    if gains == 0 || size > MAX_INSTRUCTIONS.min(gains * INSTRUCTIONS_PER_ACCESS) {
        return None;
    }

    // The instructions that could run at the start of the block.
    let (inside, mut early) = (HashSet::<_>::from_iter(body.iter().copied()), HashSet::new());
    let mut has_written = false;
    for &each in body.iter().filter(|_| !is_loop) {
        let is_movable = match flow.kind(each) {
            Kind::Phi
            | Kind::Lane
            | Kind::Variable
            | Kind::Operation
            | Kind::Division
            | Kind::Intrinsic { .. } => true,
            Kind::Access if !each.ty().is_void() => !has_written && shapes.runs_once(each),
            Kind::OnVectors | Kind::Field | Kind::Builtin(_) | Kind::Hint => false,
            _ => {
                has_written = true;
                false
            }
        };
        if is_movable && each.operands().iter().all(|it| !inside.contains(it) || early.contains(it))
        {
            early.insert(each);
        }
    }

    let (mut tested, mut seen) = (Vec::new(), HashSet::new());
    while let Some(value) = pending.pop() {
        if !is_likely(value) || !seen.insert(value) {
            continue;
        }
        match !inside.contains(&value) || early.contains(&value) {
            true => tested.push(value),
            false => pending.extend(value.operands()),
        }
    }
    let (mut hoisted, mut pending) = (HashSet::new(), tested.clone());
    while let Some(value) = pending.pop() {
        if early.contains(&value) && hoisted.insert(value) {
            pending.extend(value.operands());
        }
    }

    // Start from all that has no test of its own, and drop what depends on anything else until nothing changes.
    let has_no_test = |value: Value<'c>| {
        *flow.kind(value) == Kind::Phi && is_loop
            || shapes.rule(value).is_some_and(|(_, it)| it == Proviso::Always)
    };
    let mut linear = HashSet::<_>::from_iter(tested.iter().copied());
    let mut implied = Vec::from_iter(
        body.into_iter().filter(|it| seen.contains(it) && !linear.contains(it) && has_no_test(*it)),
    );
    linear.extend(&implied);
    while let Some(index) = implied.iter().position(|value| {
        value.operands().into_iter().any(|operand| is_likely(operand) && !linear.contains(&operand))
    }) {
        linear.remove(&implied.swap_remove(index));
    }
    (is_masked || !tested.is_empty()).then_some(Specialization { hoisted, tested, implied })
}
