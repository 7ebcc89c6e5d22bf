//! Replaces the work-item hook with a parameter.
//!
//! The parameter points to a frame: a `clforge_work_item`. Once the functions that take it are inlined, LLVM splits the
//! frame into registers.
//!
//! ```llvm
//! define i64 @id() {
//!   %frame = call ptr @__clforge_work_item()   ; becomes
//! define i64 @id(ptr %frame) {
//! ```

use std::collections::HashMap;
use std::mem::offset_of;

use clforge_catalog::abi;
use clforge_ir::{
    Builder, Function, Module, Types, Value, append_parameter, attributes, calls, declare,
    delete_function, name, parameter_attributes, parameters, result_attributes, signature,
    value_of,
};

use super::call_graph::has_only_direct_calls;
use crate::Error;
use crate::pipeline::Pass;

/// Where the address of local memory lies in the frame.
pub(crate) const LOCAL_MEMORY_OFFSET: usize = offset_of!(abi::WorkItem, local_memory);

pub(crate) const PASS: Pass =
    Pass::new("pass-work-item", |c| pass_as_parameter(&c.module, &c.kernel_names));

fn hook<'c>(module: &Module<'c>) -> Function<'c> {
    declare(module, abi::WORK_ITEM_HOOK, Types::of(module).pointer(0).function(&[]))
}

/// Builds the address of the running work-group's local memory.
pub(crate) fn local_memory<'c>(_: &Module<'c>, build: &Builder<'c>) -> Value<'c> {
    let pointer = build.types().pointer(0);
    build.load(
        pointer,
        build.offset(build.call(abi::WORK_ITEM_HOOK, pointer, &[]), LOCAL_MEMORY_OFFSET),
    )
}

/// Gives a last parameter for the frame to the kernels, and to each function that leads to the hook.
fn pass_as_parameter(module: &Module, kernels: &[String]) -> Result<(), Error> {
    let (hook, pointer) = (hook(module), Types::of(module).pointer(0));
    if signature(hook).result() != pointer {
        return Err(Error::Mismatch(format!("{} must return a pointer", abi::WORK_ITEM_HOOK)));
    }
    let kernels = kernels.iter().filter_map(|kernel| super::own_function(module, kernel).ok());
    let users = super::leading_to(module, kernels.chain([hook]));

    let old = Vec::from_iter(
        module.get_functions().filter(|function| users.contains(function) && *function != hook),
    );
    let new: HashMap<_, _> =
        old.iter().map(|&old| (old, append_parameter(module, old, pointer))).collect();
    for function in old.iter().map(|old| new[old]) {
        // Clang says that the work-item functions read no memory, which is no longer so.
        attributes(function).remove("memory");
        attributes(function).remove("speculatable");
        let Some(frame) = parameters(function).pop() else { continue };
        for call in calls(function) {
            match call.called_function() {
                Some(callee) if callee == hook => call.erase(Some(frame)),
                Some(callee) if new.contains_key(&callee) => add_frame(call, new[&callee], frame)?,
                _ => {}
            }
        }
    }
    // A block's literal holds the address of its function, though clang calls that directly.
    let all_direct = has_only_direct_calls(module);
    for function in old.into_iter().chain([hook]) {
        match new.get(&function) {
            _ if !value_of(function).is_used() => {}
            Some(&replacement) if all_direct => value_of(function).replace(value_of(replacement)),
            _ => {
                let cause =
                    "the program calls through a function pointer, which OpenCL C does not allow";
                return Err(Error::Unsupported(cause.into()));
            }
        }
        delete_function(function);
    }
    Ok(())
}

/// Replaces a call by one of `callee`, with the frame as a further argument.
fn add_frame<'c>(old: Value<'c>, callee: Function<'c>, frame: Value<'c>) -> Result<(), Error> {
    if old.ty() != signature(callee).result() {
        return Err(Error::Mismatch(format!(
            "{} is called with the wrong result type",
            name(callee)
        )));
    }
    let new = Builder::before(old).call_function(callee, &[old.arguments(), vec![frame]].concat());
    new.set_calling_convention(old.calling_convention());
    for index in 0..old.arguments().len() {
        parameter_attributes(new, index).copy_from(parameter_attributes(old, index));
    }
    result_attributes(new).copy_from(result_attributes(old));
    old.erase(Some(new));
    Ok(())
}
