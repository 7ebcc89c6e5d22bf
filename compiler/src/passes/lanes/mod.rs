//! Vectorises a kernel across its work-items, where LLVM's loop vectoriser cannot or does badly: through the
//! kernel's own loops, branches and barriers, and its short vectors.
//!
//! Between barriers, work-items that do not race cannot see each other, so they may run in step.

mod budget;
mod cost;
mod emit;
mod ffi;
mod flow;
pub(super) mod images;
mod item;
mod kind;
mod memory;
mod operations;
pub(crate) mod pins;
mod shape;
mod values;

use std::collections::HashMap;

use clforge_catalog::{Kernel, Target};
use clforge_ir::Machine;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;

use super::{inline, widen};
use crate::Error;
use crate::ffi::{Kind as TypeKind, Layout, Opcode, Value, value_of};
use flow::Flow;
pub(crate) use item::may_gain;
use kind::Kind;
use shape::Shapes;

/// Leaves only scalar arithmetic and two-way branches, and gives each loop one way back.
const PREPARE: &str =
    "expand-reductions,scalarizer,early-cse,instsimplify,adce,lower-switch,loop-simplify,lcssa";
const MAX_WIDTH: u32 = 16;

/// A function that runs `width` neighbouring work-items. It takes the kernel's arguments and frame, and then the
/// local id of the first in dimension 0.
#[derive(Clone, Copy)]
pub(crate) struct Wide<'c> {
    pub(super) function: FunctionValue<'c>,
    pub(super) width: u32,
}

/// Adds one for each kernel that can have one, and is likely to be faster for it. The kernels must be simplified.
pub(crate) fn add<'c>(
    module: &Module<'c>,
    machine: &Machine,
    target: &Target,
    kernels: &[&Kernel],
    twins: &widen::Plan,
) -> Result<HashMap<String, Wide<'c>>, Error> {
    let mut found = HashMap::new();
    for (kernel, item) in kernels.iter().zip(item::add_all(module, machine, kernels)?) {
        if let Some(wide) = vectorise(module, item, target, twins)? {
            wide.function.as_global_value().set_name(&format!("{}.lanes", kernel.name));
            found.insert(kernel.name.clone(), wide);
        }
        clforge_ir::delete_function(item);
    }
    Ok(found)
}

fn vectorise<'c>(
    module: &Module<'c>,
    item: FunctionValue<'c>,
    target: &Target,
    twins: &widen::Plan,
) -> Result<Option<Wide<'c>>, Error> {
    let (Some(flow), Some(id)) = (Flow::of(item), item.get_last_param()) else { return Ok(None) };
    let (alone, width) =
        (cost::alone(&flow, target.register_bits), width(item, &flow, target, twins));
    ffi::run(item, PREPARE)?;
    let kind = |old| Some((old, kind::of(old, twins)?));
    let Some(flow) = Flow::of(item) else { return Ok(None) };
    let Some(kinds) = flow.instructions().map(kind).collect::<Option<HashMap<_, _>>>() else {
        return Ok(None);
    };

    let Some(shapes) = Shapes::of(&flow, value_of(id), Layout(module), width) else {
        return Ok(None);
    };
    // At a barrier, the lanes that are not running must have returned.
    let is_possible = |place: usize| {
        flow.blocks[place].instructions.iter().all(|old| match kinds[old] {
            Kind::Once => shapes.runs_once(*old),
            Kind::Copier => shapes.is_full(place),
            Kind::Barrier => shapes.frontiers[place].iter().all(|&other| flow.only_returns(other)),
            _ => true,
        })
    };
    let together = cost::together(&flow, &shapes, |old| &kinds[&old], target.register_bits);
    // It may only return, as when it wants another format of image.
    let stores = flow.instructions().any(|old| old.opcode() == Some(Opcode::LLVMStore));
    if !stores || !(0..flow.exit()).all(is_possible) || together > cost::WORTHWHILE * alone {
        return Ok(None);
    }
    let function = module.add_function("", item.get_type(), Some(Linkage::Internal));
    emit::define([item, function], &flow, &shapes, &kinds, target)?;
    let has_few_blocks = budget::has_few_blocks(function);
    if has_few_blocks {
        ffi::run(function, "mem2reg")?;
    }
    if !has_few_blocks || !budget::has_little_code(function) {
        clforge_ir::delete_function(function);
        return Ok(None);
    }
    inline::force(function);
    Ok(Some(Wide { function, width }))
}

/// A register of floats, or two where that hides the latency of a loop that is light on registers. A row that is
/// shorter runs as scalars.
fn width(item: FunctionValue, flow: &Flow, target: &Target, twins: &widen::Plan) -> u32 {
    let instructions = Value::all_in(item);
    let calls_a_twin = |old: &Value| matches!(kind::of(*old, twins), Some(Kind::Builtin(_)));
    if let Some(width) = twins.width().filter(|_| instructions.iter().any(calls_a_twin)) {
        return width.lanes() as u32;
    }
    let is_heavy = |old: &Value| {
        matches!(old.ty().kind(), TypeKind::LLVMVectorTypeKind | TypeKind::LLVMDoubleTypeKind)
            || matches!(kind::of(*old, twins), Some(Kind::Barrier))
    };
    let registers = if flow.loops.is_empty() || instructions.iter().any(is_heavy) { 1 } else { 2 };
    (registers * target.register_bits / 32).min(MAX_WIDTH)
}
