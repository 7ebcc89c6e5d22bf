//! Splits the function of a work-item at its barriers.
//!
//! A region is all that can run from the start, or from one barrier, before the next barrier or the return. Each becomes a
//! function, with a copy of each block that it shares with others. The values that are live at a barrier are the arguments
//! of an exit, and the last parameters of the barrier's region. One that is cheap to compute from the ids is computed anew.
//!
//! ```llvm
//! %x = load float, ptr %p
//! call i32 @__clforge_wait(i32 0)   ; becomes
//! call void @__clforge_exit.item.1(float %x)
//! ret void
//! ```

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use clforge_catalog::{Kernel, abi};
use clforge_ir::Opcode::*;
use clforge_ir::{
    Builder, Function, Layout, Type, Value, calls, instructions, name, parameters, signature,
};

use super::item::{self, Parameters};
use super::{blocks, private};
use crate::backend::cpu::barriers;
use crate::backend::cpu::vectorize::budget::{self, Budget};
use crate::backend::cpu::vectorize::kind::root_of;
use crate::backend::cpu::vectorize::stop::Stop;
use crate::backend::cpu::vectorize::{Vectorizer, markers};

/// The most instructions in a value that is computed anew after a barrier.
const MAX_CHEAP_SIZE: usize = 40;
/// The most barriers that one region may end at.
const MAX_EXITS: usize = 64;

pub(in super::super) struct Region<'c> {
    pub(in super::super) function: Function<'c>,
    /// The saved value that each of the last parameters stands for.
    pub(in super::super) saved: Vec<usize>,
    /// The regions that may follow.
    pub(in super::super) successors: Vec<usize>,
    /// Whether a work-item may return from the kernel.
    pub(in super::super) may_return: bool,
}

pub(in super::super) struct Regions<'c> {
    /// The first is the one at the start.
    pub(in super::super) all: Vec<Region<'c>>,
    /// The type of each value that is saved across a barrier.
    pub(in super::super) saved: Vec<Type<'c>>,
    /// The bytes of a vector's private memory.
    pub(in super::super) private_size: u64,
}

/// The region that follows an exit.
pub(in super::super) fn after_exit(exit: Value) -> usize {
    let number = exit.callee().and_then(|symbol| symbol.rsplit('.').next()?.parse().ok());
    number.expect("the name of an exit ends in the number of its region")
}

pub(in super::super) fn split<'c>(
    v: &Vectorizer<'_, 'c>,
    item: Function<'c>,
    kernel: &Kernel,
) -> Result<Regions<'c>, Stop> {
    let own = Parameters::of(item, kernel);
    let private_size = place_variables(item, own.private_memory, Layout(v.module))?;
    let barriers = isolate_barriers(item);
    let cheap = cheap_values(item, own.frame);
    let live = live_values(item, &barriers)?;

    // A variable for each saved value lets a region have a copy of its definition, as well as a parameter for it.
    let (mut numbers, mut variables, mut recomputed) = (HashMap::new(), Vec::new(), HashSet::new());
    for &value in live.iter().flatten() {
        if cheap.contains(&value) {
            recomputed.insert(value);
        } else if let Entry::Vacant(number) = numbers.entry(value) {
            number.insert(variables.len());
            variables.push(demote(value, item));
        }
    }
    let of_barrier = |values: &Vec<Value<'c>>| {
        Vec::from_iter(values.iter().filter_map(|it| numbers.get(it).copied()))
    };
    let saved = Vec::from_iter([Vec::new()].into_iter().chain(live.iter().map(of_barrier)));
    let starts = barriers.iter().filter_map(|block| Some(block.terminator()?.successors()[0]));
    let starts = [clforge_ir::blocks(item)[0]].into_iter().chain(starts);
    let regions = HashMap::<_, _>::from_iter(barriers.iter().copied().zip(1_usize..));

    let (mut all, mut size) = (Vec::new(), 0);
    for (start, own_saved) in starts.zip(&saved) {
        let (blocks, exits) = reach(start, &regions);
        let body = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        size += body.len() + exits.iter().map(|exit| saved[regions[exit]].len()).sum::<usize>();
        if size > 2 * budget::MAX_INSTRUCTIONS || exits.len() > MAX_EXITS {
            return Err(Stop::at(body[0], budget::TOO_LARGE));
        }
        let types = own_saved.iter().map(|&number| variables[number].allocated_type());
        let (function, build) = item::add_empty(
            v,
            &Vec::from_iter(signature(item).parameters().into_iter().chain(types)),
        );
        let (entry, received) = (build.current_block(), parameters(function));
        let mut copies =
            HashMap::from_iter(parameters(item).into_iter().zip(received.iter().copied()));
        let mut anew = copies.clone();

        let passed = exits.iter().flat_map(|exit| &saved[regions[exit]]).chain(own_saved);
        let used = body.iter().flat_map(|it| it.operands().into_iter().chain([*it]));
        let is_variable = |it: &Value| it.is(&[LLVMAlloca]);
        for value in passed.map(|&number| variables[number]).chain(used) {
            if !copies.contains_key(&value) && (is_variable(&value) || recomputed.contains(&value))
            {
                copies.insert(value, recompute(&build, value, &mut anew));
            }
        }
        for (&number, &parameter) in own_saved.iter().zip(&received[item.count_params() as usize..])
        {
            build.store(parameter, copies[&variables[number]]);
        }
        for &exit in &exits {
            let block = build.block();
            build.enter(block);
            let load = |&number: &usize| {
                build.load(variables[number].allocated_type(), copies[&variables[number]])
            };
            let values = Vec::from_iter(saved[regions[&exit]].iter().map(load));
            markers::exit(&build, &format!("{}.{}", name(item), regions[&exit]), &values);
            build.ret(None);
            copies.insert(exit, block);
        }
        blocks::copy(&build, &blocks, None, &mut copies);
        build.enter(entry);
        build.jump(copies[&start]);

        let returns = Vec::from_iter(body.iter().filter(|it| it.is(&[LLVMRet, LLVMUnreachable])));
        if own.exchange_slots.is_used() && !exits.is_empty() {
            returns
                .iter()
                .for_each(|old| mark_returned(copies[old], &Parameters::of(function, kernel)));
        }
        v.machine.run_on(function, "mem2reg,early-cse,simplifycfg,adce")?;
        let successors = exits.iter().map(|exit| regions[exit]).collect();
        all.push(Region {
            function,
            saved: own_saved.clone(),
            successors,
            may_return: !returns.is_empty(),
        });
    }
    Ok(Regions {
        all,
        saved: variables.iter().map(|it| it.allocated_type()).collect(),
        private_size,
    })
}

/// Moves the variables into the vector's private memory, which outlasts a region. Returns its size.
fn place_variables<'c>(
    item: Function<'c>,
    memory: Value<'c>,
    layout: Layout<'_, 'c>,
) -> Result<u64, Stop> {
    let mut size = 0_u64;
    for variable in private::variables(item) {
        if variable.alignment() as usize > abi::MAX_ALIGNMENT {
            return Err(Stop::at(variable, "a private variable needs too much alignment"));
        }
        let offset = size.next_multiple_of(variable.alignment().into());
        size = offset + private::size_of(variable, layout);
        variable.erase(Some(Builder::before(variable).offset(memory, offset as usize)));
    }
    Ok(size)
}

/// Gives each barrier a block of its own, which one block leads to and which leads to one. Returns those blocks.
fn isolate_barriers(item: Function<'_>) -> Vec<Value<'_>> {
    let isolate = |barrier: Value<'_>| {
        for first in [Some(barrier), barrier.next_instruction()].into_iter().flatten() {
            let build = Builder::before(first);
            build.split_before(first);
            build.jump(first.block());
        }
    };
    let all =
        Vec::from_iter(calls(item).into_iter().filter(|&call| barriers::is_for_work_group(call)));
    all.iter().for_each(|&barrier| isolate(barrier));
    all.into_iter().map(Value::block).collect()
}

/// The values that a few operations give from the parameters, and that are safe to compute anywhere.
fn cheap_values<'c>(item: Function<'c>, frame: Value<'c>) -> HashSet<Value<'c>> {
    let (mut sizes, mut has_changed) = (HashMap::new(), true);
    // The blocks are in no useful order, but few values wait for one in a later block.
    while std::mem::take(&mut has_changed) {
        for value in instructions(item) {
            let is_safe = match value.opcode() {
                Some(
                    LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr
                    | LLVMXor,
                ) => true,
                Some(
                    LLVMTrunc | LLVMSExt | LLVMZExt | LLVMICmp | LLVMSelect | LLVMGetElementPtr,
                ) => true,
                Some(LLVMLoad) => {
                    let address = value.operand(0);
                    root_of(address) == frame
                        && address.operands().iter().skip(1).all(|it| it.is_constant())
                }
                _ => value.callee().is_some_and(|symbol| {
                    symbol == markers::LANE
                        || ["umin", "umax", "smin", "smax"]
                            .iter()
                            .any(|it| symbol.starts_with(&format!("llvm.{it}.")))
                }),
            };
            if is_safe && !sizes.contains_key(&value) {
                let operands =
                    value.operands().into_iter().filter(|operand| operand.opcode().is_some());
                let size =
                    operands.map(|operand| sizes.get(&operand).copied()).sum::<Option<usize>>();
                if let Some(size) = size.filter(|&size| size < MAX_CHEAP_SIZE) {
                    has_changed |= sizes.insert(value, size + 1).is_none();
                }
            }
        }
    }
    sizes.into_keys().collect()
}

/// Builds a copy of a value and of all that it is computed from.
fn recompute<'c>(
    build: &Builder<'c>,
    value: Value<'c>,
    known: &mut HashMap<Value<'c>, Value<'c>>,
) -> Value<'c> {
    if value.opcode().is_some() && !known.contains_key(&value) {
        let operands =
            Vec::from_iter(value.operands().into_iter().map(|it| recompute(build, it, known)));
        known.insert(value, build.copy(value, &operands));
    }
    known.get(&value).copied().unwrap_or(value)
}

/// The values that are live in the block of each barrier.
fn live_values<'c>(
    item: Function<'c>,
    barriers: &[Value<'c>],
) -> Result<Vec<Vec<Value<'c>>>, Stop> {
    let mut predecessors = HashMap::<_, Vec<_>>::new();
    for block in clforge_ir::blocks(item) {
        let successors = block.terminator().into_iter().flat_map(Value::successors);
        successors.for_each(|to| predecessors.entry(to).or_default().push(block));
    }
    let numbers = HashMap::<_, _>::from_iter(barriers.iter().copied().zip(0..));
    let (mut live, budget) = (vec![Vec::new(); barriers.len()], Budget::new());
    for value in instructions(item) {
        // A `phi` uses its operand at the end of the block that it comes from.
        let places = |user: Value<'c>| match user.is(&[LLVMPHI]) {
            true => user
                .incoming()
                .into_iter()
                .filter(|&(it, _)| it == value)
                .map(|(_, from)| from)
                .collect(),
            false => vec![user.block()],
        };
        let (mut pending, mut seen) =
            (Vec::from_iter(value.users().into_iter().flat_map(places)), HashSet::new());
        while let Some(block) = pending.pop() {
            if block != value.block() && seen.insert(block) {
                budget.spend(1)?;
                numbers.get(&block).inspect(|&&number: &&usize| live[number].push(value));
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
    }
    Ok(live)
}

/// Makes all uses of a value load it from a new variable, and returns that.
fn demote<'c>(value: Value<'c>, item: Function<'c>) -> Value<'c> {
    let first = clforge_ir::blocks(item)[0].instructions()[0];
    let (variable, mut loads) = (Builder::before(first).variable(value.ty()), HashMap::new());
    for user in value.users() {
        for index in (0..user.operands().len()).filter(|&index| user.operand(index) == value) {
            let end = user.is(&[LLVMPHI]).then(|| user.incoming()[index].1.terminator()).flatten();
            let place = end.unwrap_or(user);
            let load = loads
                .entry(place)
                .or_insert_with(|| Builder::before(place).load(value.ty(), variable));
            user.set_operand(index, *load);
        }
    }
    blocks::after(value).store(value, variable);
    variable
}

/// The blocks that can be reached from `start` without passing a barrier, and the blocks of the barriers that end them.
fn reach<'c>(
    start: Value<'c>,
    barriers: &HashMap<Value<'c>, usize>,
) -> (Vec<Value<'c>>, Vec<Value<'c>>) {
    let (mut blocks, mut exits, mut seen) = (vec![start], Vec::new(), HashSet::from([start]));
    let mut next = 0;
    while let Some(branch) = blocks.get(next).and_then(|block| block.terminator()) {
        for to in branch.successors().into_iter().filter(|&to| seen.insert(to)) {
            if barriers.contains_key(&to) { exits.push(to) } else { blocks.push(to) }
        }
        next += 1;
    }
    (blocks, exits)
}

/// Tells the work-group functions that a work-item returns, as `group/exchange.h` describes.
fn mark_returned<'c>(before: Value<'c>, own: &Parameters<'c>) {
    let (build, word) = (Builder::before(before), own.linear_id.ty());
    let slot = build.binary(LLVMMul, own.linear_id, word.constant(abi::MAILBOX_SIZE.into()));
    build.store(
        word.zero(),
        build.offset(build.advance(own.exchange_slots, slot), size_of::<u64>()),
    );
}
