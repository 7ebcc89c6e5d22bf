//! The work-item vectoriser. It runs neighbouring work-items in the lanes of a vector where LLVM's loop vectoriser
//! cannot, or does badly: through the kernel's own loops, branches and barriers, and its short vectors.
//!
//! Between barriers, work-items that do not race cannot see each other, so they may run in step. For a kernel `k` that is
//! likely to gain, the pass adds `k.lanes`, in which a mask stands for each branch that may diverge:
//!
//! ```llvm
//! %x = load float, ptr %p   ; where %p rises by 4 from one work-item to the next, becomes
//! %x = load <8 x float>, ptr %p
//! ```
//!
//! docs/vectorising.md describes the steps.

mod budget;
mod cost;
mod emit;
mod flow;
pub(super) mod images;
mod item;
mod kind;
mod memory;
mod operations;
mod shape;
mod values;

use std::collections::{HashMap, HashSet};

use clforge_catalog::{Kernel, Target};
use clforge_ir::{
    Function, Kind as TypeKind, Layout, Linkage, Module, Opcode, Value, add_function, instructions,
    name, parameters, run_on_function, signature,
};

use super::barriers::{self, BarrierCallers};
use super::optimize;
use super::variants::Variants;
use crate::passes::{inline, linkage, own_function};
use crate::pipeline::{Compilation, Pass};
use crate::{Error, Inlining};
use flow::Flow;
use kind::Kind;
use shape::Shapes;

pub(super) const PASS: Pass = Pass::new("vectorize-work-items", |c| {
    if c.options.inlining == Inlining::On && c.may_vectorize {
        let widths = vectorize_all(c)?;
        c.notes.set(widths);
    }
    Ok(())
});

/// Leaves only scalar arithmetic and two-way branches, and gives each loop one way back.
const PREPARE: &str =
    "expand-reductions,scalarizer,early-cse,instsimplify,adce,lower-switch,loop-simplify,lcssa";
const MAX_WIDTH: u32 = 16;

/// A function that runs `width` neighbouring work-items. It takes the kernel's arguments and frame, and then the
/// local id of the first in dimension 0.
#[derive(Clone, Copy)]
pub(crate) struct Vectorized<'c> {
    pub(crate) function: Function<'c>,
    pub(crate) width: u32,
}

/// The width of each kernel that has been vectorised, by its name.
#[derive(Clone, Default)]
struct Widths(HashMap<String, u32>);

impl<'c> Vectorized<'c> {
    /// The vector form of a kernel, if the pass has made one.
    pub(super) fn of(c: &Compilation<'_, 'c>, kernel: &Kernel) -> Option<Self> {
        let width = *c.notes.get::<Widths>().0.get(&kernel.name)?;
        Some(Self { function: c.module.get_function(&symbol(kernel))?, width })
    }
}

fn symbol(kernel: &Kernel) -> String {
    format!("{}.lanes", kernel.name)
}

/// Adds a vector form of each kernel that can have one, and is likely to be faster for it.
fn vectorize_all(c: &Compilation) -> Result<Widths, Error> {
    let Compilation { module, machine, options, .. } = c;
    let (callers, variants) = (c.notes.get::<BarrierCallers>(), c.notes.get::<Variants>());
    let (mut chosen, mut symbols, mut widths) = (Vec::new(), HashSet::new(), Widths::default());
    for kernel in &c.kernels {
        let function = own_function(module, &kernel.name)?;
        function.set_linkage(Linkage::External);
        symbols.insert(name(function));
        chosen.extend(
            item::is_candidate(kernel, function, &callers, options.isa.register_bits)
                .then_some(kernel),
        );
    }
    // Where sub-groups reconverge depends on the loops as the program has them.
    if chosen.is_empty() || barriers::has_sub_groups(module) {
        return Ok(widths);
    }
    machine.claim_functions(module);
    linkage::keep_only(module, machine, |symbol| {
        symbols.contains(symbol)
            || variants.holds(symbol)
            || linkage::is_code_generator_helper(symbol)
    })?;
    machine.run(module, optimize::INLINE_PIPELINE)?;
    for (kernel, item) in chosen.iter().zip(item::add_all(module, machine, &chosen)?) {
        if let Some(Vectorized { function, width }) =
            vectorize(module, item, options.isa, &variants)?
        {
            function.as_global_value().set_name(&symbol(kernel));
            widths.0.insert(kernel.name.clone(), width);
        }
        clforge_ir::delete_function(item);
    }
    Ok(widths)
}

/// Vectorises the function of one work-item. `None` if that is not possible, or is unlikely to pay.
fn vectorize<'c>(
    module: &Module<'c>,
    item: Function<'c>,
    target: &Target,
    variants: &Variants,
) -> Result<Option<Vectorized<'c>>, Error> {
    let (Some(flow), Some(id)) = (Flow::of(item), parameters(item).pop()) else { return Ok(None) };
    let (scalar, width) =
        (cost::scalar(&flow, target.register_bits), width(item, &flow, target, variants));
    run_on_function(item, PREPARE)?;
    let kind = |old| Some((old, kind::of(old, variants)?));
    let Some(flow) = Flow::of(item) else { return Ok(None) };
    let Some(kinds) = flow.instructions().map(kind).collect::<Option<HashMap<_, _>>>() else {
        return Ok(None);
    };

    let Some(shapes) = Shapes::of(&flow, id, Layout(module), width) else {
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
    let per_lane = cost::per_lane(&flow, &shapes, |old| &kinds[&old], target.register_bits);
    // The function may do nothing but return, as when the kernel wants another format of image.
    let stores = flow.instructions().any(|old| old.opcode() == Some(Opcode::LLVMStore));
    if !stores || !(0..flow.exit()).all(is_possible) || per_lane > cost::MAX_RATIO * scalar {
        return Ok(None);
    }
    let function = add_function(module, "", signature(item));
    function.set_linkage(Linkage::Internal);
    emit::define([item, function], &flow, &shapes, &kinds, target);
    let has_few_blocks = budget::has_few_blocks(function);
    if has_few_blocks {
        run_on_function(function, "mem2reg")?;
    }
    if !has_few_blocks || !budget::has_little_code(function) {
        clforge_ir::delete_function(function);
        return Ok(None);
    }
    inline::force(function);
    Ok(Some(Vectorized { function, width }))
}

/// The number of lanes: a register of floats, or two where that hides the latency of a loop that needs few registers.
/// A work-group that is narrower runs as scalar code.
fn width(item: Function, flow: &Flow, target: &Target, variants: &Variants) -> u32 {
    let instructions = instructions(item);
    let calls_a_variant = |old: &Value| matches!(kind::of(*old, variants), Some(Kind::Builtin(_)));
    if let Some(width) = variants.width().filter(|_| instructions.iter().any(calls_a_variant)) {
        return width.lanes() as u32;
    }
    let is_heavy = |old: &Value| {
        matches!(old.ty().kind(), TypeKind::LLVMVectorTypeKind | TypeKind::LLVMDoubleTypeKind)
            || matches!(kind::of(*old, variants), Some(Kind::Barrier))
    };
    let registers = if flow.loops.is_empty() || instructions.iter().any(is_heavy) { 1 } else { 2 };
    (registers * target.register_bits / 32).min(MAX_WIDTH)
}
