//! Finds the loops in which one work-item may wait for another, as for a lock.
//!
//! Lanes run in step, so a lane that has taken a lock would wait at the end of the loop for those that have not. Such a
//! kernel stays scalar. A loop that only retries a compare-exchange waits for no one. It becomes a function, which runs
//! lane by lane, as in step the lanes would spoil each other's attempts.

use std::collections::{HashMap, HashSet};

use clforge_ir::Opcode::*;
use clforge_ir::{
    Builder, Function, Linkage, Module, Value, add_function, attributes, instructions, is_defined,
    name, parameters,
};

use super::blocks::{self, Loop};
use crate::backend::cpu::barriers;
use crate::backend::cpu::vectorize::kind::{self, root_of};
use crate::backend::cpu::vectorize::stop::Stop;
use crate::passes::{callees, linkage};

/// Refuses a function in which, or in whose callees, a loop may wait for another work-item.
pub(super) fn check(function: Function) -> Result<(), Stop> {
    observes(function, &mut HashMap::new()).map(drop)
}

/// Checks a function's loops, and returns whether it may see what another work-item does meanwhile.
fn observes<'c>(
    function: Function<'c>,
    known: &mut HashMap<Function<'c>, bool>,
) -> Result<bool, Stop> {
    if attributes(function).string(kind::SERIAL).is_some() {
        return Ok(true);
    }
    if let Some(&answer) = known.get(&function) {
        return Ok(answer);
    }
    known.insert(function, false);
    let mut observers = HashSet::new();
    // The library's slow paths and its printf wait for no one.
    let is_exempt = |callee| kind::is_seldom_called(callee) && !linkage::is_own(&name(callee));
    for callee in callees(function).filter(|&it| is_defined(it) && !is_exempt(it)) {
        if observes(callee, known)? {
            observers.insert(callee);
        }
    }
    let is_source = |each: &Value<'c>| match each.opcode() {
        Some(LLVMAtomicRMW | LLVMAtomicCmpXchg) => true,
        Some(LLVMLoad) => !kind::is_plain(*each) && !root_of(each.operand(0)).is(&[LLVMAlloca]),
        _ => each.called_function().is_some_and(|callee| observers.contains(&callee)),
    };
    if !instructions(function).iter().any(is_source) {
        return Ok(false);
    }
    known.insert(function, true);
    for each in Loop::all(function) {
        let body = each.instructions();
        if always_passes_a_barrier(&each) {
            continue;
        }
        let sources = Vec::from_iter(body.iter().copied().filter(is_source));
        if let Some(&source) =
            sources.first().filter(|_| decides_the_exit(&each, &body, sources.clone()))
        {
            return Err(Stop::at(source, "a loop may wait for another work-item"));
        }
    }
    Ok(true)
}

/// Whether each iteration has a work-group barrier. All work-items then take turns in the loop, in scalar code as in vectors.
fn always_passes_a_barrier(of: &Loop) -> bool {
    let (mut pending, mut seen) = (vec![of.blocks[0]], HashSet::new());
    while let Some(block) = pending.pop() {
        if !block.instructions().into_iter().any(barriers::is_for_work_group) {
            let successors = block.terminator().into_iter().flat_map(Value::successors);
            pending.extend(successors.filter(|&to| of.has_block(to) && seen.insert(to)));
        }
    }
    !seen.contains(&of.blocks[0])
}

/// Whether the values of some instructions may decide when a loop ends.
fn decides_the_exit<'c>(of: &Loop<'c>, body: &[Value<'c>], mut pending: Vec<Value<'c>>) -> bool {
    let header = of.blocks[0];
    let (mut reached, mut has_branched, mut has_stored) = (HashSet::new(), false, false);
    while let Some(value) = pending.pop() {
        if !of.defines(value) || !reached.insert(value) {
            continue;
        }
        pending.extend(value.users());
        let branches = value.is(&[LLVMBr, LLVMSwitch]);
        if branches && !std::mem::replace(&mut has_branched, true) {
            pending.extend(body.iter().filter(|it| it.is(&[LLVMPHI]) && it.block() != header));
        }
        if (branches || value.is(&[LLVMStore, LLVMCall]))
            && !std::mem::replace(&mut has_stored, true)
        {
            pending.extend(body.iter().filter(|it| it.is(&[LLVMLoad, LLVMCall])));
        }
    }
    // Every iteration passes the header, and the latch if there is just one.
    let latches = of.blocks.iter().filter_map(|block| block.terminator());
    let latches = Vec::from_iter(latches.filter(|branch| branch.successors().contains(&header)));
    let is_always_passed = |exit: Value<'c>| exit.block() == header || latches == [exit];
    of.exits()
        .into_iter()
        .any(|exit| reached.contains(&exit) || has_branched && !is_always_passed(exit))
}

/// Whether a block is a loop that repeats a compare-exchange until it succeeds, each time expecting what it last saw.
fn retries(block: Value) -> Option<()> {
    let body = block.instructions();
    let has_effect = |it: &&Value| {
        it.is(&[LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg])
            || it.is(&[LLVMCall]) && !kind::has_no_effect(**it)
    };
    let [&exchange] = Vec::from_iter(body.iter().filter(has_effect))[..] else { return None };
    let is_field = |value: Value, index| {
        value.is(&[LLVMExtractValue]) && value.operand(0) == exchange && value.index() == index
    };
    let [succeeded, _, _] = body.last()?.operands()[..] else { return None };
    (exchange.is(&[LLVMAtomicCmpXchg])
        && is_field(succeeded, 1)
        && body.last()?.successors()[1] == block)
        .then_some(())?;

    // What a failed attempt leaves of a value.
    let after_failure = |mut value| loop {
        match Value::opcode(value) {
            Some(LLVMBitCast | LLVMFreeze) => value = Value::operand(value, 0),
            Some(LLVMSelect) if value.operand(0) == succeeded => value = value.operand(2),
            _ => break value,
        }
    };
    let mut expected = after_failure(exchange.operand(1));
    if expected.is(&[LLVMPHI]) && expected.block() == block {
        expected =
            after_failure(expected.incoming().into_iter().find(|&(_, from)| from == block)?.0);
    }
    let is_reloaded = expected.is(&[LLVMLoad])
        && expected.block() == block
        && expected.operand(0) == exchange.operand(0);
    (is_reloaded || is_field(expected, 0)).then_some(())
}

/// Replaces each loop that only retries a compare-exchange by a call of a new function.
pub(super) fn outline_retries<'c>(module: &Module<'c>, function: Function<'c>) {
    let loops = Loop::all(function).into_iter().filter(|each| each.blocks.len() == 1);
    for each in loops.filter(|each| retries(each.blocks[0]).is_some()) {
        let (block, body) = (each.blocks[0], each.instructions());
        let phis = Vec::from_iter(body.iter().copied().filter(|it| it.is(&[LLVMPHI])));
        let mut entries =
            phis.iter().flat_map(|phi| phi.incoming()).filter(|&(_, from)| from != block);
        let entry = entries.next().map(|(_, from)| from);
        let exit = body[body.len() - 1].successors()[0];
        if entries.any(|(_, from)| Some(from) != entry) || entry == Some(exit) {
            continue;
        }
        let mut inputs = Vec::new();
        for operand in body[..body.len() - 1].iter().flat_map(|it| it.operands()) {
            if !operand.is_constant() && !each.defines(operand) && !inputs.contains(&operand) {
                inputs.push(operand);
            }
        }
        let leaves = |it: &Value<'c>| it.users().into_iter().any(|user| !each.defines(user));
        let outputs = Vec::from_iter(body.iter().copied().filter(leaves));

        let types = |values: &[Value<'c>]| Vec::from_iter(values.iter().map(|value| value.ty()));
        let result = block.ty().types().structure(&types(&outputs));
        let outlined = add_function(module, "retry", result.function(&types(&inputs)));
        outlined.set_linkage(Linkage::Internal);
        attributes(outlined).copy_from(attributes(function));
        attributes(outlined).set_string(kind::SERIAL, "");
        let build = Builder::in_new_block(outlined, "");
        let (start, end) = (build.current_block(), build.block());
        let mut copies = HashMap::from_iter(inputs.iter().copied().zip(parameters(outlined)));
        copies.extend([(exit, end)].into_iter().chain(entry.map(|it| (it, start))));
        blocks::copy(&build, &[block], entry, &mut copies);
        build.enter(start);
        build.jump(copies[&block]);
        build.enter(end);
        let fields = (0..).zip(&outputs);
        build.ret(Some(
            fields.fold(result.poison(), |all, (index, old)| {
                build.with_field(all, index, copies[old])
            }),
        ));

        build.enter(block);
        let call = build.call_function(outlined, &inputs);
        (0..).zip(outputs).for_each(|(index, old)| old.replace(build.field(call, index)));
        build.jump(exit);
        body.into_iter().for_each(|old| old.erase(None));
    }
}
