//! Combines the neighbouring accesses of one work-item where those of neighbouring work-items lie apart.
//!
//! That is so for the fields of a struct, and for a loop along the work-item's own row of a matrix, once it is unrolled.
//! Each lane then moves 16 bytes at once, and shuffles transpose them. LLVM 22's own pass for this is not used: it takes
//! addresses with one base and one index for equal, though their element types differ.
//!
//! ```llvm
//! %x = load float, ptr %p
//! %y = load float, ptr %p.4   ; become
//! %xy = load <2 x float>, ptr %p
//! ```

use clforge_ir::Opcode::{LLVMAlloca, LLVMCall, LLVMLoad, LLVMStore};
use clforge_ir::{Builder, Evolution, Function, Metadata, Value};

use crate::backend::cpu::loop_hints;
use crate::backend::cpu::vectorize::kind::{self, Kind, root_of};
use crate::backend::cpu::vectorize::pattern::{self, Pattern};
use crate::backend::cpu::vectorize::shape::Shapes;

/// Unrolls only the loops that ask for it.
pub(super) const UNROLL: &str =
    "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,early-cse,simplifycfg";
/// The most instructions in a loop that is unrolled.
const MAX_INSTRUCTIONS: usize = 48;
const COPIES: usize = 4;
/// The most bytes in a combined access.
const MAX_BYTES: u32 = 16;
/// The most sets of accesses that a new one is compared with.
const MAX_SETS: usize = 32;

/// Whether an instruction is a plain access to a scalar, with gaps between the lanes.
pub(super) fn lies_apart<'c>(access: Value<'c>, shapes: &Shapes<'_, 'c>) -> bool {
    *shapes.flow.kind(access) == Kind::Access && kind::is_plain(access) && {
        let (pointer, ty) = access.accessed();
        matches!(pattern::of(access, shapes), Pattern::Scattered | Pattern::Interleaved(_))
            && ty.lanes().is_none()
            && pattern::element_size(ty, shapes.layout).is_some()
            && !root_of(pointer).is(&[LLVMAlloca])
    }
}

/// Marks the loops along a row for [`UNROLL`], and returns whether there are any.
pub(super) fn mark_loops<'c>(function: Function<'c>, shapes: &Shapes<'_, 'c>) -> bool {
    let (flow, evolution, mut found) = (shapes.flow, Evolution::of(function), false);
    for places in flow.innermost_loops().filter(|places| places.start() == places.end()) {
        let block = &flow.blocks[*places.start()];
        let is_simple = |&each: &Value<'c>| match flow.kind(each) {
            Kind::Access => each.is(&[LLVMLoad]),
            kind => {
                matches!(kind, Kind::Phi | Kind::Operation | Kind::Intrinsic { .. } | Kind::Hint)
            }
        };
        let follows_a_row = |&load: &Value<'c>| {
            lies_apart(load, shapes)
                && evolution.step(load) == Some((shapes.layout.bits(load.ty()) / 8).into())
        };
        if block.instructions.len() <= MAX_INSTRUCTIONS
            && block.instructions.iter().all(is_simple)
            && block.condition.is_some_and(|condition| shapes.is_uniform(condition))
            && block.instructions.iter().any(follows_a_row)
            && let Some(latch) = block.label.terminator()
        {
            let module = shapes.layout.0;
            let count = loop_hints::property(module, "llvm.loop.unroll.count", Some(COPIES));
            latch.set_metadata("llvm.loop", Metadata::loop_id(module, &[count]));
            found = true;
        }
    }
    found
}

/// Loads or stores of one type, in the order of their block. Each has its offset from the first.
type Set<'c> = Vec<(Value<'c>, i64)>;

pub(super) fn combine<'c>(function: Function<'c>, shapes: &Shapes<'_, 'c>) {
    let (flow, evolution, mut sets) = (shapes.flow, Evolution::of(function), Vec::<Set>::new());
    for block in &flow.blocks {
        // The sets from this one on can still grow: nothing since their first access is in its way.
        let mut open = sets.len();
        for &each in &block.instructions {
            let is_pure = match flow.kind(each) {
                Kind::Access | Kind::Serial | Kind::Call => {
                    each.is(&[LLVMCall]) && kind::has_no_effect(each)
                }
                kind => kind::may_run_once(each, kind) || matches!(kind, Kind::Phi | Kind::Hint),
            };
            if is_pure {
                continue;
            }
            let only_loads = each.is(&[LLVMLoad])
                && kind::is_plain(each)
                && sets[open..].iter().all(|set| set[0].0.is(&[LLVMLoad]));
            let is_candidate = lies_apart(each, shapes);
            let offset = |set: &Set<'c>| {
                let first = set[0].0;
                (first.opcode() == each.opcode() && first.accessed().1 == each.accessed().1)
                    .then_some(())?;
                evolution
                    .distance(first, each)
                    .filter(|&it| it.abs() < 1 << 20 && set.iter().all(|&(_, taken)| taken != it))
            };
            let mut recent = sets[open..].iter_mut().rev().take(MAX_SETS).filter(|_| is_candidate);
            if let Some((offset, set)) = recent.find_map(|set| Some((offset(set)?, set))) {
                set.push((each, offset));
                continue;
            }
            if !only_loads {
                open = sets.len();
            }
            sets.extend(is_candidate.then(|| vec![(each, 0)]));
        }
    }
    drop(evolution);

    for set in sets {
        let size = shapes.layout.bits(set[0].0.accessed().1) / 8;
        let mut sorted = Vec::from_iter(set.iter().copied().enumerate());
        sorted.sort_by_key(|&(_, (_, offset))| offset);
        // The stores of a set may change places only if none overlaps another.
        if set.iter().any(|&(_, offset)| offset % i64::from(size) != 0) {
            continue;
        }
        let runs = sorted.chunk_by(|(_, (_, a)), (_, (_, b))| b - a == i64::from(size));
        runs.flat_map(|run| run.chunks((MAX_BYTES / size) as usize))
            .filter(|run| run.len() > 1)
            .for_each(replace);
    }
}

/// Replaces neighbouring accesses by one, where the first load or the last store is. Each comes with its place in their set.
fn replace<'c>(run: &[(usize, (Value<'c>, i64))]) {
    let (start, start_offset) = run[0].1;
    let (ty, is_store) = (start.accessed().1.vector(run.len() as u32), start.is(&[LLVMStore]));
    let order = |&&(place, _): &&(usize, _)| if is_store { usize::MAX - place } else { place };
    let (anchor, offset) = run.iter().min_by_key(order).unwrap_or(&run[0]).1;
    let build = Builder::before(anchor);
    let address =
        build.advance(anchor.accessed().0, build.integer(64, (start_offset - offset) as u64));
    let accesses = || (0..).zip(run.iter().map(|&(_, (access, _))| access));
    if is_store {
        let whole = accesses()
            .fold(ty.poison(), |all, (index, store)| build.with_lane(all, index, store.operand(0)));
        build.store(whole, address).aligned(1);
    } else {
        let whole = build.load(ty, address).aligned(1);
        accesses().for_each(|(index, load)| load.replace(build.lane(whole, index)));
    }
    accesses().for_each(|(_, access)| access.erase(None));
}
