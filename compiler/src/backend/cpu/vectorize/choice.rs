//! Chooses the dimension along which a kernel is vectorised, the width, and how its short vectors are held.

use clforge_catalog::{Kernel, abi};
use clforge_ir::Opcode::{LLVMGetElementPtr, LLVMPHI, LLVMStore};
use clforge_ir::{Evolution, Function, Layout, Value, instructions};

use super::Vectorizer;
use super::cost::{self, Vector};
use super::emit::Packing;
use super::flow::Flow;
use super::kind::Kind;
use super::prepare::item::{self, Parameters};
use super::prepare::{self, private};
use super::shape::{Scope, Shape, Shapes};
use super::stop::Stop;

/// A mask must fit into an `i64`.
const MAX_WIDTH: u32 = 64;
/// The work-items in a row of a work-group that can usually be counted on.
const USUAL_ROW: u32 = 16;
/// The most that a vector of more lanes than that may cost, relative to a narrower one.
const UNUSED_LANES: f64 = 1.35;
/// The most instructions in vector code that is wider than it need be.
const MAX_SIZE_TO_WIDEN: f64 = 1500.0;
/// The most bytes of private memory for a vector.
const MAX_PRIVATE_MEMORY: u64 = 512 << 10;
/// The most bytes of private memory for one work-item of a kernel with barriers. The largest work-group then still fits
/// on the stack, with half the lanes unused.
const MAX_PRIVATE_MEMORY_WITH_BARRIERS: u64 = 6 << 10;
/// A wider vector, or another dimension, is chosen only if it costs at most this fraction as much.
const WIDER: f64 = 0.87;
const WIDER_IN_A_GROUP: f64 = 0.75;
const OTHER_DIMENSION: f64 = 0.7;

pub(super) struct Choice<'c> {
    /// The function of a work-item, ready for this choice.
    pub(super) item: Function<'c>,
    pub(super) dimension: usize,
    pub(super) vector: Vector,
    /// The number of work-items that scalar code runs in the time of one vector.
    pub(super) break_even: f64,
    pub(super) has_branches: bool,
    pub(super) has_loops: bool,
}

/// The shapes of the parameters of a work-item's function that are not uniform.
pub(super) fn ids<'c>(
    item: Function<'c>,
    kernel: &Kernel,
    dimension: usize,
) -> Vec<(Value<'c>, Shape)> {
    let own = Parameters::of(item, kernel);
    vec![(own.local_id[dimension], Shape::Linear(1)), (own.linear_id, Shape::Linear(1))]
}

/// `waits` says whether the kernel has barriers or group functions. Scalar code is slow at those, so it has no chance.
pub(super) fn make<'c>(
    v: &Vectorizer<'_, 'c>,
    item: Function<'c>,
    kernel: &Kernel,
    waits: bool,
) -> Result<Choice<'c>, Stop> {
    let (layout, scope) = (Layout(v.module), Scope::Vector(USUAL_ROW));
    let private_size = private::measure(item, layout)?;
    let too_much = || {
        let largest =
            private::variables(item).into_iter().max_by_key(|&it| private::size_of(it, layout));
        let place = largest.into_iter().flat_map(Value::users).find_map(Value::source_location);
        Stop::Scalar { reason: "its private memory is too large", place }
    };
    if private_size > if waits { MAX_PRIVATE_MEMORY_WITH_BARRIERS } else { MAX_PRIVATE_MEMORY / 16 }
    {
        return Err(too_much());
    }

    let flow = Flow::of(item, v.variants)?;
    let shapes = Shapes::of(&flow, ids(item, kernel, 0), layout, scope)?;
    let scalar = cost::scalar(&shapes, &Evolution::of(item), v.unit);
    let (has_branches, has_loops) = (flow.blocks.len() > 1, !flow.loops.is_empty());
    let has_sub_groups = flow.all_of(Kind::ActiveLanes).next().is_some();
    let carries_a_vector = |each: Value| each.is(&[LLVMPHI]) && each.ty().lanes().is_some();
    let may_keep_vectors = !waits
        && flow.innermost_loops().any(|places| flow.instructions_in(places).any(carries_a_vector));
    let mut forms = vec![(item, Packing::ByComponent)];
    forms.extend(may_keep_vectors.then(|| (item::copy(v, item), Packing::ByWorkItem)));

    let mut best = None::<(f64, Choice, Option<Value>)>;
    for (item, packing) in forms {
        prepare::pack(v, item, packing)?;
        let flow = Flow::of(item, v.variants)?;
        let has_rows = Parameters::of(item, kernel).local_id[1].is_used();
        for dimension in 0..if has_rows && !waits { 2 } else { 1 } {
            let shapes = Shapes::of(&flow, ids(item, kernel, dimension), layout, scope)?;
            let mut widths = widths(v, &shapes, kernel, dimension, packing, has_rows);
            widths.retain(|&width| u64::from(width) * private_size <= MAX_PRIVATE_MEMORY);
            let mut found = None::<(f64, Vector, Option<Value>)>;
            for width in if has_sub_groups { vec![abi::SUB_GROUP_SIZE] } else { widths } {
                let vector = Vector { width, packing, unit: v.unit };
                let (cost, worst) = vector.cost(&shapes);
                let pays = |&(least, narrower, _): &(f64, Vector, _)| {
                    let margin = match kernel.required_group_size {
                        Some(_) => WIDER,
                        None if kernel.ignores_groups => WIDER,
                        // The rows may be too short for more lanes, so those must cost little even if they are unused.
                        None if width > USUAL_ROW => {
                            UNUSED_LANES * f64::from(narrower.width) / f64::from(width)
                        }
                        None if has_rows => WIDER_IN_A_GROUP,
                        None => WIDER,
                    };
                    cost / f64::from(width) < margin * least
                        && vector.size(&shapes) <= MAX_SIZE_TO_WIDEN
                };
                if found.as_ref().is_none_or(pays) {
                    found = Some((cost / f64::from(width), vector, worst));
                }
            }
            let Some((cost, vector, worst)) = found else { continue };
            let handicapped = if dimension == 0 { cost } else { cost / OTHER_DIMENSION };
            if best.as_ref().is_none_or(|(least, ..)| handicapped < *least) {
                let break_even = cost * f64::from(vector.width) / scalar;
                best = Some((
                    handicapped,
                    Choice { item, dimension, vector, break_even, has_branches, has_loops },
                    worst,
                ));
            }
        }
    }
    match best {
        None => Err(Stop::because("its work-groups are too narrow")),
        Some((_, choice, worst))
            if !waits && choice.break_even > 0.95 * f64::from(choice.vector.width) =>
        {
            let reason = "vector code would be slower";
            Err(worst.map_or(Stop::because(reason), |worst| Stop::at(worst, reason)))
        }
        Some((_, choice, _)) => Ok(choice),
    }
}

/// The widths that are worth an estimate, from the least on.
fn widths<'c>(
    v: &Vectorizer<'_, 'c>,
    shapes: &Shapes<'_, 'c>,
    kernel: &Kernel,
    dimension: usize,
    packing: Packing,
    has_rows: bool,
) -> Vec<u32> {
    let (flow, register) = (shapes.flow, v.unit.register_bits);
    let is_data = |&each: &Value<'c>| {
        shapes.get(each) == Shape::Varying
            && each.users().iter().any(|it| !it.is(&[LLVMGetElementPtr]))
    };
    let stored =
        flow.instructions().filter(|each| each.is(&[LLVMStore])).map(|store| store.operand(0));
    let widest =
        flow.instructions().filter(is_data).chain(stored).filter_map(|it| it.ty().bits()).max();
    let (of_floats, of_widest) = (register / 32, register / widest.unwrap_or(32).clamp(8, 64));
    let calls_a_variant = flow
        .instructions()
        .any(|it| matches!(flow.kind(it), Kind::Builtin(_)) && !shapes.runs_once(it));
    let of_variants =
        v.variants.width().filter(|_| calls_a_variant).map(|width| width.lanes() as u32);
    // Several registers at once hide the latency of a loop. With no loop, the next vector does that.
    let (least, most) = match (packing, of_variants, flow.loops.is_empty()) {
        (Packing::ByWorkItem, ..) => (2, 8),
        (_, Some(lanes), true) => (lanes, lanes),
        (_, Some(lanes), false) => (lanes, 4 * lanes),
        // Where rows are long, more lanes share the tests of masks and addresses that a branch needs.
        (_, None, true) if kernel.ignores_groups && flow.blocks.len() > 1 => {
            (of_floats, of_widest.max(of_floats).max((4 * of_floats).min(32)))
        }
        (_, None, true) => (of_floats, of_widest.max(of_floats)),
        (_, None, false) => (of_widest.clamp(4, of_floats), 4 * of_floats),
    };
    let limit = match kernel.required_group_size {
        _ if kernel.ignores_groups => MAX_WIDTH,
        Some(sizes) => sizes[dimension].min(MAX_WIDTH.into()).next_power_of_two() as u32,
        // A vector that is always half empty is slow, as each access takes the way for a partial mask.
        None if has_rows || flow.loops.is_empty() => USUAL_ROW,
        None => MAX_WIDTH,
    };
    (1..=MAX_WIDTH.ilog2())
        .map(|log| 1 << log)
        .filter(|width| (least.min(limit)..=most.min(limit)).contains(width))
        .collect()
}

/// Refuses a kernel with no loop that stores vectors of its own, if those fill a register or it does little else. That
/// saves the time of the analysis.
pub(super) fn check_own_vectors(body: Function, register_bits: u32) -> Result<(), Stop> {
    /// The fewest operations that may pay for taking the vectors apart. About ten find the work-item's id and its data.
    const MIN_OPERATIONS: usize = 32;
    let all = instructions(body);
    let bits = |value: Value| Some(value.ty().lanes()? * value.ty().bits()?);
    let stores = all.iter().filter(|each| each.is(&[LLVMStore]));
    let Some((store, widest)) =
        stores.filter_map(|&it| Some((it, bits(it.operand(0))?))).max_by_key(|it| it.1)
    else {
        return Ok(());
    };
    let calls = all.iter().any(|each| each.called_function().is_some_and(clforge_ir::is_defined));
    if (widest >= register_bits || all.len() < MIN_OPERATIONS && !calls)
        && clforge_ir::cycles(body).is_empty()
    {
        return Err(Stop::at(store, "its own vectors make good use of the registers"));
    }
    Ok(())
}
