//! Makes a coroutine of each kernel whose work-items wait for each other, as at a barrier.
//!
//! All that leads to a wait is inlined, so that each wait has one place in one function. The places are
//! numbered in the order of the flow of control, and `support/meetings.c` in the library schedules by them.

use std::collections::HashSet;

use clforge_catalog::abi;
use clforge_ir::{Machine, Vectorize, calls, instructions, name, replace_uses};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue, InstructionOpcode, InstructionValue};

use super::lanes::Wide;
use super::places::{self, Place};
use super::{function, inline, stack};
use crate::Error;
use crate::ffi::value_of;

const START_SUFFIX: &str = ".start";
/// The function of the library that says which work-item makes an asynchronous copy.
pub(super) const COPIER: &str = "__clforge_copier";
const LEAVE: &str = "__clforge_leave";
const LEFT: &str = "left";

/// What C cannot say. A suspended coroutine goes on to `__clforge_leave`, which becomes a branch.
const SUPPORT: &str = r#"
declare void @__clforge_leave()

define void @__clforge_suspend() alwaysinline nounwind {
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %leave [i8 0, label %resumed]
leave:
  call void @__clforge_leave()
  unreachable
resumed:
  ret void
}

define void @__clforge_resume(ptr %frame) alwaysinline nounwind {
  call void @llvm.coro.resume(ptr %frame)
  ret void
}
"#;

/// A `start_function`, around the function that runs one work-item. LLVM's C interface has no tokens.
/// It returns the handle: LLVM takes the frame for fresh memory, and would drop the stores to one that
/// does not escape.
const START: &str = r#"
declare void @item(ptr, ptr, i64, ptr)
declare void @marker(i64, i64, i64) nounwind

define i64 @start(ptr %arguments, ptr %item, ptr %member, ptr %local_memory, ptr %frame) presplitcoroutine noinline nounwind {
  %id = call token @llvm.coro.id(i32 128, ptr null, ptr null, ptr null)
  %only_size = icmp eq ptr %frame, null
  br i1 %only_size, label %size, label %run
size:
  %bytes = call i64 @llvm.coro.size.i64()
  %alignment = call i64 @llvm.coro.align.i64()
  call void @marker(i64 %bytes, i64 %alignment, i64 LANES)
  %mask = sub i64 0, %alignment
  %negated = sub i64 0, %bytes
  %below = and i64 %negated, %mask
  %aligned = sub i64 0, %below
  ret i64 %aligned
run:
  %handle = call ptr @llvm.coro.begin(token %id, ptr %frame)
  call void @item(ptr %arguments, ptr %item, i64 1, ptr %local_memory)
  br label %left
left:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  %address = ptrtoint ptr %handle to i64
  ret i64 %address
}
"#;
const MEMBER_PARAMETER: u32 = 2;

/// The functions that lead to a wait, or to the mailboxes.
pub(crate) struct Waiters(HashSet<String>);

impl Waiters {
    pub(crate) fn of(module: &Module) -> Self {
        let hooks = [abi::WAIT_HOOK, abi::MAILBOXES_HOOK]
            .into_iter()
            .filter_map(|hook| module.get_function(hook));
        let mut found: HashSet<_> =
            super::leading_to(module, hooks).into_iter().map(name).collect();
        found.retain(|symbol| !abi::HOOKS.contains(&symbol.as_str()));
        Self(found)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, function: FunctionValue) -> bool {
        self.0.contains(&name(function))
    }

    /// Makes them all inline, even those that were to stay `out_of_line`.
    pub(crate) fn force(&self, module: &Module, out_of_line: &mut HashSet<String>) {
        // Waits on two branches are two places, though the branches are alike. And one wait stays one place, though
        // LLVM could save a branch after it by copying it into the branches before.
        if let Some(wait) = module.get_function(abi::WAIT_HOOK) {
            for name in ["nomerge", "convergent"] {
                let attribute = clforge_ir::attribute(module.get_context(), name);
                wait.add_attribute(AttributeLoc::Function, attribute);
            }
        }
        out_of_line.retain(|symbol| !self.0.contains(symbol));
        for function in module.get_functions().filter(|&function| self.has(function)) {
            inline::force(function);
            function.set_linkage(Linkage::Internal);
            // Another work-item may write what a `restrict` pointer points to, while this one waits.
            for place in (0..function.count_params()).map(AttributeLoc::Param) {
                function.remove_enum_attribute(place, Attribute::get_named_enum_kind_id("noalias"));
            }
        }
    }
}

/// Whether some function waits for its sub-group, or may.
pub(crate) fn has_sub_groups(module: &Module) -> bool {
    let work_group = module.get_context().i32_type().const_int(abi::WORK_GROUP.into(), false);
    let mut waits = module.get_functions().flat_map(|function| calls_of(function, abi::WAIT_HOOK));
    waits.any(|wait| wait.get_operand(0).and_then(|scope| scope.value()) != Some(work_group.into()))
}

fn link_text(module: &Module, machine: &Machine, text: &str) -> Result<(), Error> {
    let part = clforge_ir::parse_text(module.get_context(), text.as_bytes())?;
    machine.adopt(&part);
    Ok(clforge_ir::link(module, part)?)
}

/// `loops` is the bitcode of `support/meetings.c`.
pub(crate) fn link_support(module: &Module, machine: &Machine, loops: &[u8]) -> Result<(), Error> {
    clforge_ir::link(module, clforge_ir::parse_bitcode(module.get_context(), loops)?)?;
    link_text(module, machine, SUPPORT)
}

/// Adds the coroutine that runs `item`, whose type is that of a row function. That runs one work-item, or those of
/// `wide`.
pub(super) fn add_start<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &str,
    wide: Option<Wide<'c>>,
    item: FunctionValue<'c>,
) -> Result<FunctionValue<'c>, Error> {
    let (stem, lanes) = wide.map_or((kernel.into(), 1), |wide| (name(wide.function), wide.width));
    // Dots keep these names apart from any that a program can have.
    let text = ["item", "start", "marker"].iter().fold(START.into(), |text: String, own| {
        text.replace(&format!("@{own}"), &format!("@.{own}"))
    });
    link_text(module, machine, &text.replace("LANES", &lanes.to_string()))?;
    let replace = |declared: FunctionValue<'c>, by| {
        declared.replace_all_uses_with(by);
        clforge_ir::delete_function(declared);
    };
    replace(function(module, ".item")?, item);
    let (marker, symbol) = (function(module, ".marker")?, stack::frame_marker(kernel));
    match module.get_function(&symbol) {
        Some(known) => replace(marker, known),
        None => marker.as_global_value().set_name(&symbol),
    }
    let start = function(module, ".start")?;
    start.as_global_value().set_name(&format!("{stem}{START_SUFFIX}"));
    Ok(start)
}

/// Whether the symbol must last until [`split`] has used it.
pub(crate) fn is_needed(symbol: &str) -> bool {
    ["__clforge_wait_at", "__clforge_mailboxes_of", "__clforge_copier_of"].contains(&symbol)
}

/// Turns each wait into a suspension. LLVM's usual passes then split the coroutines.
pub(crate) fn split(module: &Module, machine: &Machine) -> Result<(), Error> {
    let starts = || {
        module
            .get_functions()
            .filter(|&function| name(function).ends_with(START_SUFFIX))
            .collect::<Vec<_>>()
    };
    machine.run(module, "always-inline,globaldce", Vectorize::No)?;
    starts().into_iter().try_for_each(|start| number_places(module, start))?;
    starts().into_iter().try_for_each(check_variables)?;
    // A block's literal keeps a copy of its function for now, which nothing calls.
    let is_hook =
        |function| [abi::WAIT_HOOK, abi::MAILBOXES_HOOK].contains(&name(function).as_str());
    if super::reachable(starts()).into_iter().any(is_hook) {
        return Err(Error::Unsupported("a barrier or a group function is reached through recursion or a computed goto, which OpenCL C does not allow".into()));
    }
    module
        .get_functions()
        .filter(|&function| is_needed(&name(function)))
        .for_each(|function| function.set_linkage(Linkage::Internal));
    machine.run(module, "always-inline,globaldce", Vectorize::No)?;

    let builder = module.get_context().create_builder();
    for start in starts() {
        let left = start
            .get_basic_block_iter()
            .find(|block| block.get_name().to_bytes() == LEFT.as_bytes());
        let left = left.ok_or_else(|| clforge_ir::Error("a coroutine has lost its end".into()))?;
        for (leave, block) in
            calls_of(start, LEAVE).into_iter().filter_map(|call| Some((call, call.get_parent()?)))
        {
            block
                .get_terminator()
                .into_iter()
                .chain([leave])
                .for_each(InstructionValue::erase_from_basic_block);
            builder.position_at_end(block);
            builder.build_unconditional_branch(left)?;
        }
    }
    Ok(machine.run(module, "coro-early", Vectorize::No)?)
}

fn calls_of<'c>(caller: FunctionValue<'c>, callee: &str) -> Vec<InstructionValue<'c>> {
    let is_callee = |function| name(function) == callee;
    calls(caller)
        .filter(|(_, call)| call.get_called_fn_value().is_some_and(is_callee))
        .map(|(instruction, _)| instruction)
        .collect()
}

fn number_places<'c>(module: &Module<'c>, start: FunctionValue<'c>) -> Result<(), Error> {
    let (context, Some(member)) = (module.get_context(), start.get_nth_param(MEMBER_PARAMETER))
    else {
        return Ok(());
    };
    let (builder, word) = (context.create_builder(), context.i32_type());
    let wait_at = function(module, "__clforge_wait_at")?;
    for question in [abi::MAILBOXES_HOOK, COPIER] {
        let answer = function(module, &format!("{question}_of"))?;
        for call in calls_of(start, question) {
            builder.position_before(&call);
            replace_uses(call, builder.build_call(answer, &[member.into()], "")?);
            call.erase_from_basic_block();
        }
    }

    let scope_of = |wait: InstructionValue<'c>| wait.get_operand(0).and_then(|scope| scope.value());
    let [work_group, sub_group] = [abi::WORK_GROUP, abi::SUB_GROUP]
        .map(|scope| BasicValueEnum::from(word.const_int(scope.into(), false)));
    let places = places::in_order(start, &calls_of(start, abi::WAIT_HOOK), &|wait| {
        scope_of(wait) != Some(work_group)
    });
    for (number, place) in (0..).zip(places) {
        let wait_before = |instruction, scope: BasicValueEnum<'c>| {
            builder.position_before(&instruction);
            builder.build_call(
                wait_at,
                &[member.into(), scope.into(), word.const_int(number, false).into()],
                "",
            )
        };
        match place {
            Place::Wait(call) => {
                replace_uses(call, wait_before(call, scope_of(call).unwrap_or(work_group))?);
                call.erase_from_basic_block();
            }
            Place::Turn(branches) => branches
                .into_iter()
                .try_for_each(|branch| wait_before(branch, sub_group).map(drop))?,
        }
    }
    Ok(())
}

/// The frames of the coroutines have a fixed size, and lie at multiples of the largest type's alignment.
fn check_variables(start: FunctionValue) -> Result<(), Error> {
    let refuse = |what: String| {
        Err(Error::Unsupported(format!("in a kernel that waits, as at a barrier, {what}")))
    };
    let is_variable = |each: &InstructionValue| each.get_opcode() == InstructionOpcode::Alloca;
    for variable in instructions(start).filter(is_variable) {
        let is_repeated = variable.get_parent().is_some_and(is_in_a_loop);
        if is_repeated || value_of(variable).operand(0).number().is_none() {
            return refuse(
                "__builtin_alloca needs a constant size, and cannot be in a loop".into(),
            );
        }
        if value_of(variable).alignment() as usize > abi::MAX_ALIGNMENT {
            let most = abi::MAX_ALIGNMENT;
            return refuse(format!("a private variable needs more than {most}-byte alignment"));
        }
    }
    Ok(())
}

fn is_in_a_loop(block: BasicBlock) -> bool {
    let (mut pending, mut seen) = (vec![block], HashSet::new());
    while let Some(from) = pending.pop().filter(|_| block.get_first_use().is_some()) {
        let branch = from.get_terminator().into_iter();
        let operands = branch.flat_map(|branch| branch.get_operands()).flatten();
        pending
            .extend(operands.filter_map(|operand| operand.block()).filter(|&to| seen.insert(to)));
    }
    seen.contains(&block)
}
