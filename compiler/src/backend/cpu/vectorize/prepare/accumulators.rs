//! Keeps in a register what a loop stores to one address, behind a test that its other accesses stay clear of that.
//!
//! LLVM cannot do so by itself, as a kernel's buffers may be the same.
//!
//! ```c
//! for (k = 0; k < n; k++) c[i] += a[k];   // becomes
//! if (&c[i] is outside &a[0] to &a[n - 1] in every lane) { s = c[i]; for (...) s += a[k]; c[i] = s; } else ...
//! ```

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntSGE};
use clforge_ir::{Builder, Ends, Evolution, Function, Layout, Value, instructions};

use super::blocks::{self, Loop};
use crate::backend::cpu::vectorize::kind::{self, root_of};
use crate::backend::cpu::vectorize::stop::Stop;
use crate::backend::cpu::vectorize::{Vectorizer, markers};

/// The most instructions in a loop, which is copied.
const MAX_INSTRUCTIONS: usize = 400;
/// The most pairs of ranges to test before one loop.
const MAX_TESTS: usize = 16;

/// The accesses of a loop whose addresses differ by constants.
struct Group<'c> {
    base: Value<'c>,
    /// Each access, and the bytes that it covers from `base` on.
    accesses: Vec<(Value<'c>, [i64; 2])>,
    /// Whether the loop is to keep these in registers.
    is_promoted: bool,
}

impl Group<'_> {
    /// The bytes that the accesses cover, from the address of the first on.
    fn extent(&self) -> [i64; 2] {
        let bytes = || self.accesses.iter().flat_map(|(_, bytes)| *bytes);
        [bytes().min(), bytes().max()].map(|end| end.unwrap_or(0) - self.accesses[0].1[0])
    }
}

pub(super) fn promote<'c>(v: &Vectorizer<'_, 'c>, function: Function<'c>) -> Result<(), Stop> {
    let plans = || {
        let loops = Loop::all(function).into_iter();
        Vec::from_iter(loops.filter_map(|each| Some((groups(&each, Layout(v.module))?, each))))
    };
    if plans().is_empty() {
        return Ok(());
    }
    v.machine.run_on(function, "loop-simplify,lcssa")?;
    let (plans, evolution) = (plans(), Evolution::of(function));
    let first_accesses =
        |groups: &[Group<'c>]| Vec::from_iter(groups.iter().map(|it| it.accesses[0].0));
    let ends =
        Vec::from_iter(plans.iter().map(|(groups, _)| evolution.ends(&first_accesses(groups))));
    drop(evolution);
    for ((groups, each), ends) in plans.iter().zip(ends) {
        ends.inspect(|ends| version(each, groups, ends));
    }
    Ok(v.machine.run_on(
        function,
        "lower-expect,mem2reg,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce",
    )?)
}

/// An address without its constant offsets, and their sum.
fn split<'c>(mut pointer: Value<'c>) -> (Value<'c>, i64) {
    let mut sum = 0;
    while let [base, offset] = pointer.operands()[..]
        && pointer.is(&[LLVMGetElementPtr])
        && pointer.indexed_type() == pointer.ty().types().integer(8)
        && let Some(bytes) = offset.number().filter(|_| offset.ty().bits() == Some(64))
        && let Ok(bytes) = i32::try_from(bytes as i64)
    {
        (pointer, sum) = (base, sum + i64::from(bytes));
    }
    (pointer, sum)
}

/// The groups of a loop's accesses, if any of them is to be promoted.
fn groups<'c>(of: &Loop<'c>, layout: Layout<'_, 'c>) -> Option<Vec<Group<'c>>> {
    let (body, [exit]) = (of.is_innermost.then(|| of.instructions())?, &of.exits()[..]) else {
        return None;
    };
    (body.len() <= MAX_INSTRUCTIONS
        && exit.is(&[LLVMBr])
        && exit.successors().contains(&of.blocks[0]))
    .then_some(())?;
    let mut groups = Vec::<Group>::new();
    for &each in &body {
        match each.opcode()? {
            LLVMLoad | LLVMStore if kind::is_plain(each) => {}
            LLVMCall if kind::has_no_effect(each) || kind::is_hint(each) => continue,
            LLVMLoad | LLVMStore | LLVMCall | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence
            | LLVMVAArg => return None,
            _ => continue,
        }
        let (pointer, ty) = each.accessed();
        let (base, start) = split(pointer);
        let access = (each, [start, start + i64::from(layout.bits(ty).div_ceil(8))]);
        match groups.iter_mut().find(|group| group.base == base) {
            Some(group) => group.accesses.push(access),
            None => groups.push(Group { base, accesses: vec![access], is_promoted: false }),
        }
    }
    for group in &mut groups {
        // The address must be known before the loop, and be one that every iteration stores to.
        let is_stored = |&(access, bytes): &(Value<'c>, [i64; 2])| {
            let same = || {
                group
                    .accesses
                    .iter()
                    .filter(move |(_, other)| other[0] < bytes[1] && bytes[0] < other[1])
            };
            !of.defines(access.accessed().0)
                && same().all(|(other, range)| {
                    *range == bytes && other.accessed().1 == access.accessed().1
                })
                && same().any(|(it, _)| {
                    it.is(&[LLVMStore]) && [of.blocks[0], exit.block()].contains(&it.block())
                })
        };
        group.is_promoted =
            group.accesses.iter().all(is_stored) && !root_of(group.base).is(&[LLVMAlloca]);
    }
    // An argument cannot point into private memory.
    if groups.iter().all(|it| !it.is_promoted || root_of(it.base).opcode().is_none()) {
        groups.retain(|group| !root_of(group.base).is(&[LLVMAlloca]));
    }
    let promoted = groups.iter().filter(|group| group.is_promoted).count();
    (promoted > 0 && promoted * (groups.len() - 1) <= MAX_TESTS).then_some(groups)
}

/// Builds the condition that, in every lane, the promoted groups overlap no other.
fn are_apart<'c>(build: &Builder<'c>, groups: &[Group<'c>], ends: &Ends<'c>) -> Value<'c> {
    let at_least = |x: Value<'c>, least: i64| {
        build.compare(LLVMIntSGE, markers::lower_bound(build, x), x.ty().constant(least as u64))
    };
    let wraps = markers::lower_bound(build, build.resize(build.freeze(ends.wraps), 64, true));
    let mut all = build.compare(LLVMIntEQ, wraps, wraps.ty().zero());
    for (index, own) in groups.iter().enumerate().filter(|(_, group)| group.is_promoted) {
        let (address, [low, high]) = (build.address(ends.addresses[index][0]), own.extent());
        for (at, other) in
            groups.iter().enumerate().filter(|&(at, it)| at > index || !it.is_promoted)
        {
            let ([start, end], [first, last]) =
                (other.extent(), ends.addresses[at].map(|it| build.address(it)));
            let above =
                [first, last].map(|it| at_least(build.binary(LLVMSub, it, address), high - start));
            let below =
                [first, last].map(|it| at_least(build.binary(LLVMSub, address, it), end - low));
            let [above, below] = [above, below].map(|[a, b]| build.binary(LLVMAnd, a, b));
            all = build.binary(LLVMAnd, all, build.binary(LLVMOr, above, below));
        }
    }
    build.call("llvm.expect.i1", all.ty(), &[build.freeze(all), build.integer(1, 1)])
}

/// Adds a copy of a loop that keeps the promoted groups in variables, and the test that chooses between the two.
fn version<'c>(of: &Loop<'c>, groups: &[Group<'c>], ends: &Ends<'c>) {
    let (header, latch) = (of.blocks[0], of.exits()[0]);
    let entry =
        header.users().into_iter().find(|&user| !of.defines(user)).expect("a loop has a preheader");
    let exit =
        latch.successors().into_iter().find(|&to| to != header).expect("the latch leaves the loop");
    let (build, preheader) = (Builder::before(entry), entry.block());
    let (are_apart, [before, after]) =
        (are_apart(&build, groups, ends), [(); 2].map(|()| build.block()));
    build.branch(are_apart, before, header);
    entry.erase(None);

    let mut copies = HashMap::from([(preheader, before), (exit, after)]);
    blocks::copy(&build, &of.blocks, Some(preheader), &mut copies);
    for phi in exit.instructions().into_iter().filter(|each| each.is(&[LLVMPHI])) {
        let left = phi.incoming().into_iter().find(|&(_, from)| from == latch.block());
        left.inspect(|&(value, _)| {
            phi.add_edge(copies.get(&value).copied().unwrap_or(value), after)
        });
    }
    let prologue = Builder::before(instructions(latch.function())[0]);
    for group in groups.iter().filter(|group| group.is_promoted) {
        let mut variables = HashMap::new();
        for &(access, [start, _]) in &group.accesses {
            let (pointer, ty) = access.accessed();
            let variable = *variables.entry(start).or_insert_with(|| {
                let variable = prologue.variable(ty);
                build.enter(before);
                build.store(build.load(ty, pointer).aligned(1), variable);
                build.enter(after);
                build.store(build.load(ty, variable), pointer).aligned(1);
                variable
            });
            copies[&access].set_operand(access.operands().len() - 1, variable);
        }
    }
    for (block, next) in [(before, copies[&header]), (after, exit)] {
        build.enter(block);
        build.jump(next);
    }
}
