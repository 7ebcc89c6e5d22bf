//! Rewrites the scalar function of one work-item, so that it makes good vector code. Each step keeps its meaning.

mod accumulators;
mod blocks;
pub(super) mod collectives;
mod copies;
pub(super) mod indices;
pub(super) mod item;
pub(super) mod private;
pub(super) mod regions;
mod strided;
mod waiting;

use clforge_ir::{Function, Layout, Value, instructions};

use super::emit::Packing;
use super::flow::Flow;
use super::shape::{Scope, Shape, Shapes};
use super::stop::Stop;
use super::{Vectorizer, budget};

const TIDY: &str =
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg<bonus-inst-threshold=6>";
/// Hoists what is invariant, and unrolls short loops, as those often index a private array. It leaves the counters as they
/// are: widened to 64 bits, those that vary would take twice the registers.
const LOOPS: &str = "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch),simplifycfg,\
    instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full)";
/// LLVM's global value numbering takes more than linear time, so only a function of at most this size gets it.
const MAX_FOR_GVN: usize = 3000;
/// Leaves only scalar arithmetic.
const SCALARIZE: &str = "expand-reductions,scalarizer,early-cse,instsimplify,adce";

/// Optimises a function that has inlined its callees, and checks that its work-items can run in step.
pub(super) fn simplify<'c>(v: &Vectorizer<'_, 'c>, function: Function<'c>) -> Result<(), Stop> {
    v.machine.run_on(function, &format!("lower-expect,lower-constant-intrinsics,{TIDY}"))?;
    budget::check_scalar(function)?;
    if !clforge_ir::cycles(function).is_empty() {
        v.machine.run_on(function, &format!("{LOOPS},{TIDY}"))?;
    }
    if copies::expand(function, Layout(v.module)) {
        v.machine.run_on(function, "sroa,early-cse")?;
    }
    // With `pre`, GVN would add a `phi` to save a computation. Where lanes reconverge, that would lose its shape.
    if instructions(function).len() <= MAX_FOR_GVN && function.count_basic_blocks() > 1 {
        v.machine
            .run_on(function, "gvn<no-pre>,dse,instcombine<no-verify-fixpoint>,simplifycfg,adce")?;
    }
    item::generalise_rounding(function);
    waiting::outline_retries(v.module, function);
    waiting::check(function)
}

/// Keeps sums in registers, and splits the short vectors if `packing` wants that.
pub(super) fn pack<'c>(
    v: &Vectorizer<'_, 'c>,
    function: Function<'c>,
    packing: Packing,
) -> Result<(), Stop> {
    accumulators::promote(v, function)?;
    if packing == Packing::ByComponent {
        v.machine.run_on(function, SCALARIZE)?;
    }
    Ok(())
}

/// Rewrites the accesses to memory for vectors of `width` lanes, given the shapes of the parameters.
pub(super) fn arrange_memory<'c>(
    v: &Vectorizer<'_, 'c>,
    function: Function<'c>,
    parameters: &[(Value<'c>, Shape)],
    (width, packing): (u32, Packing),
) -> Result<(), Stop> {
    // Each step changes the function, so each has an analysis of its own.
    let step = |change: &mut dyn FnMut(&Shapes<'_, 'c>)| {
        let flow = Flow::of(function, v.variants)?;
        change(&Shapes::of(
            &flow,
            parameters.iter().copied(),
            Layout(v.module),
            Scope::Vector(width),
        )?);
        Ok::<_, Stop>(v.machine.run_on(function, "early-cse,adce")?)
    };
    let (mut has_gaps, mut has_rows) = (false, false);
    step(&mut |shapes| {
        has_gaps = packing == Packing::ByComponent
            && shapes.flow.instructions().any(|it| strided::lies_apart(it, shapes));
        has_rows = has_gaps && strided::mark_loops(function, shapes);
        indices::widen(function, shapes);
    })?;
    if has_rows {
        v.machine.run_on(function, strided::UNROLL)?;
    }
    if has_gaps {
        step(&mut |shapes| strided::combine(function, shapes))?;
    }
    if private::variables(function).is_empty() {
        return Ok(());
    }
    step(&mut |shapes| private::lay_out(function, shapes, packing))
}
