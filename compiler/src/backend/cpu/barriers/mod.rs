//! Makes a coroutine of each scalar kernel whose work-items wait for each other, at a barrier or in a group function.
//!
//! All that leads to a barrier is inlined, so that each barrier has one place in one function. The places are numbered
//! in the order of the control flow, and the library's scheduler resumes the work-items with the least number first.
//!
//! ```llvm
//! call i32 @__clforge_wait(i32 %scope)   ; becomes a call that is inlined, and suspends
//! call i32 @__clforge_wait_at(ptr %member, i32 %scope, i32 3)
//! ```

mod coroutine;
mod order;
pub(super) mod recomputation;

use std::collections::HashSet;

use clforge_catalog::abi;
use clforge_ir::{
    Builder, Function, Linkage, Machine, Module, Opcode, Types, Value, attributes, blocks, calls,
    cycles, instructions, name, parameter_attributes, parameters,
};

pub(super) use coroutine::add as add_coroutine;
use order::Place;

use crate::Error;
use crate::passes::{function, inline, leading_to, reachable};
use crate::pipeline::{Compilation, Pass};

/// The function of the library that says which work-item makes an asynchronous copy.
pub(super) const COPIER: &str = "__clforge_copier";
const LEAVE: &str = "__clforge_leave";
/// The hooks whose callers must be part of a coroutine.
const HOOKS: [&str; 2] = [abi::WAIT_HOOK, abi::MAILBOXES_HOOK];

/// The scheduler's function that stands for each hook which only asks for something.
const ANSWERS: [(&str, &str); 2] =
    [(abi::MAILBOXES_HOOK, "__clforge_exchange_slots_of"), (COPIER, "__clforge_copier_of")];

/// Gives `alwaysinline` to every function that leads to a barrier, even to one that was to stay out of line.
pub(super) const INLINE_CALLERS: Pass = Pass::infallible("inline-barrier-callers", inline_callers);

/// Turns each barrier into a suspension. LLVM's optimiser later splits the coroutines there.
pub(super) const SUSPEND: Pass = Pass::new("suspend-at-barriers", |c| {
    if coroutines(&c.module).is_empty() { Ok(()) } else { suspend(&c.module, &c.machine) }
});

/// The symbols of the functions that lead to a barrier, or to the exchange slots of group functions.
#[derive(Clone, Default)]
pub(super) struct BarrierCallers(HashSet<String>);

impl BarrierCallers {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, function: Function) -> bool {
        self.0.contains(&name(function))
    }
}

fn inline_callers(c: &mut Compilation) {
    let hooks = HOOKS.into_iter().filter_map(|hook| c.module.get_function(hook));
    let found = leading_to(&c.module, hooks).into_iter().map(name);
    let callers =
        BarrierCallers(found.filter(|symbol| !abi::HOOKS.contains(&symbol.as_str())).collect());
    // Barriers on two branches are two places, though the branches are alike. And one barrier stays one place, though
    // LLVM could save a branch after it by copying it into the branches before.
    if let Some(wait) = c.module.get_function(abi::WAIT_HOOK) {
        attributes(wait).add("nomerge");
        attributes(wait).add("convergent");
    }
    c.out_of_line.retain(|symbol| !callers.0.contains(symbol));
    for function in c.module.get_functions().filter(|&function| callers.has(function)) {
        inline::force(function);
        function.set_linkage(Linkage::Internal);
        // Another work-item may write what a `restrict` pointer points to, while this one waits.
        for index in 0..function.count_params() as usize {
            parameter_attributes(function, index).remove("noalias");
        }
    }
    c.notes.set(callers);
}

/// Whether a barrier is for a sub-group, or may be.
pub(super) fn may_be_of_sub_group(barrier: Value) -> bool {
    barrier.operand(0).number() != Some(abi::WORK_GROUP.into())
}

fn is_barrier(instruction: Value) -> bool {
    instruction.callee().is_some_and(|symbol| symbol == abi::WAIT_HOOK)
}

pub(super) fn is_for_work_group(instruction: Value) -> bool {
    is_barrier(instruction) && !may_be_of_sub_group(instruction)
}

pub(super) fn is_for_sub_group(instruction: Value) -> bool {
    is_barrier(instruction) && may_be_of_sub_group(instruction)
}

/// Whether a function is one of the hooks for barriers and for exchange slots.
pub(super) fn is_hook(function: Function) -> bool {
    HOOKS.contains(&name(function).as_str())
}

/// Links the functions with which the library's scheduler suspends and resumes a coroutine.
pub(super) fn link_support(module: &Module) -> Result<(), Error> {
    let support = clforge_ir::parse_text(module.get_context(), include_bytes!("support.ll"))?;
    clforge_ir::copy_target(module, &support);
    Ok(clforge_ir::link(module, support)?)
}

/// Whether the symbol must last until [`SUSPEND`] has used it.
pub(super) fn is_needed(symbol: &str) -> bool {
    symbol == "__clforge_wait_at" || ANSWERS.iter().any(|&(_, answer)| answer == symbol)
}

fn coroutines<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    module.get_functions().filter(|&function| name(function).ends_with(coroutine::SUFFIX)).collect()
}

fn suspend(module: &Module, machine: &Machine) -> Result<(), Error> {
    let coroutines = || coroutines(module);
    machine.run(module, "always-inline,globaldce")?;
    coroutines().into_iter().try_for_each(|start| number_places(module, start))?;
    coroutines().into_iter().try_for_each(check_variables)?;
    // Only what a coroutine reaches counts: a block's literal keeps a copy of its function for now, which nothing calls.
    if reachable(coroutines()).into_iter().any(is_hook) {
        return Err(Error::Unsupported("a barrier or a group function is reached through recursion or a computed goto, which OpenCL C does not allow".into()));
    }
    module
        .get_functions()
        .filter(|&function| is_needed(&name(function)))
        .for_each(|function| function.set_linkage(Linkage::Internal));
    machine.run(module, "always-inline,globaldce")?;

    for start in coroutines() {
        let exit = blocks(start).into_iter().find(|block| block.name() == coroutine::EXIT);
        let exit = exit.ok_or_else(|| clforge_ir::Error("a coroutine has lost its end".into()))?;
        for leave in calls_of(start, LEAVE) {
            let end = leave.block().terminator();
            let build = Builder::before(leave);
            build.enter(leave.block());
            end.into_iter().chain([leave]).for_each(|old| old.erase(None));
            build.jump(exit);
        }
    }
    Ok(machine.run(module, "coro-early")?)
}

fn calls_of<'c>(caller: Function<'c>, callee: &str) -> Vec<Value<'c>> {
    calls(caller)
        .into_iter()
        .filter(|call| call.callee().is_some_and(|name| name == callee))
        .collect()
}

/// Replaces the hooks in a coroutine by the scheduler's functions, which take its record and each barrier's number.
fn number_places<'c>(module: &Module<'c>, start: Function<'c>) -> Result<(), Error> {
    let Some(&member) = parameters(start).get(coroutine::MEMBER_PARAMETER) else { return Ok(()) };
    let (int, wait_at) = (Types::of(module).integer(32), function(module, "__clforge_wait_at")?);
    for (question, answer) in ANSWERS {
        let answer = function(module, answer)?;
        for call in calls_of(start, question) {
            call.erase(Some(Builder::before(call).call_function(answer, &[member])));
        }
    }
    for (number, place) in (0..).zip(order::places(start, &calls_of(start, abi::WAIT_HOOK))) {
        let wait_before = |instruction, scope| {
            Builder::before(instruction)
                .call_function(wait_at, &[member, scope, int.constant(number)])
        };
        match place {
            Place::Barrier(call) => call.erase(Some(wait_before(call, call.operand(0)))),
            Place::EndOfIteration(branches) => branches
                .into_iter()
                .for_each(|branch| _ = wait_before(branch, int.constant(abi::SUB_GROUP.into()))),
        }
    }
    Ok(())
}

/// Refuses a variable that a coroutine's frame cannot hold. The frames have a fixed size, and lie at multiples of the
/// largest type's alignment.
fn check_variables(start: Function) -> Result<(), Error> {
    let refuse = |what: String| {
        Err(Error::Unsupported(format!("in a kernel that waits, as at a barrier, {what}")))
    };
    let in_loops =
        HashSet::<_>::from_iter(cycles(start).into_iter().flat_map(|cycle| cycle.blocks));
    for variable in instructions(start).into_iter().filter(|each| each.is(&[Opcode::LLVMAlloca])) {
        if in_loops.contains(&variable.block()) || variable.operand(0).number().is_none() {
            return refuse(
                "__builtin_alloca needs a constant size, and cannot be in a loop".into(),
            );
        }
        if variable.alignment() as usize > abi::MAX_ALIGNMENT {
            let most = abi::MAX_ALIGNMENT;
            return refuse(format!("a private variable needs more than {most}-byte alignment"));
        }
    }
    Ok(())
}
