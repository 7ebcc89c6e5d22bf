//! Gives each kernel its exported launch function, which calls the library's loops over work-groups.
//!
//! For a kernel `k` without barriers, the pass adds what `work_item_loops` describes, and:
//!
//! ```c
//! int __clforge_launch_k(...) { return __clforge_run_groups(..., k.items, k.vectors, ...); }
//! ```
//!
//! A kernel with barriers runs `k.group` if it has been vectorised, and otherwise the coroutines of `barriers`.

use std::mem::offset_of;

use clforge_catalog::Extension::Sve;
use clforge_catalog::{Kernel, abi};
use clforge_ir::Opcode::{LLVMAnd, LLVMMul, LLVMOr};
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntUGE};
use clforge_ir::{
    Builder, Function, Linkage, Types, Value, add_function, add_global, attributes, cycles,
    is_defined, parameters, set_initializer, value_of,
};
use clforge_kernel_lib::Unit;

use super::barriers::{self, BarrierCallers};
use super::vectorize::{Form, Vectorized};
use super::{Cpu, optimize, stack, work_item_loops};
use crate::Error;
use crate::passes::{function, inline, own_function, reachable};
use crate::pipeline::{Compilation, Pass};

/// The library's loops over work-groups, for kernels without barriers.
const RUN_GROUPS: &str = "__clforge_run_groups";
/// The library's loops over work-groups, for vectorised kernels with barriers.
const RUN_REGIONS: &str = "__clforge_run_region_groups";
/// The library's loops over work-groups, for scalar kernels with barriers.
const RUN_COROUTINES: &str = "__clforge_run_barrier_groups";
/// The loops that are the same in every program, and have been optimised.
pub(super) const SHARED_LOOPS: [&str; 2] = [RUN_GROUPS, RUN_REGIONS];

/// The largest state of a vector with which the largest work-group fits on the stack, even with one work-item in each row.
const MAX_SMALL_STATE: u64 = 8 << 10;
/// The number of work-items that a scalar kernel's work-groups are merged for, as if it had vectors of this width.
const SCALAR_ROW: u32 = 16;

/// `enum merging` of `support/group_loops.c`.
enum Merging {
    None,
    ToFillVectors,
    All,
}

/// Gives each kernel `alwaysinline`, so that it becomes the body of its work-item loop.
pub(super) const INLINE_KERNELS: Pass = Pass::new("inline-kernels", |c| {
    for kernel in &c.kernel_names {
        inline::force_kernel(&c.module, own_function(&c.module, kernel)?);
    }
    Ok(())
});

/// Links the library's loops over work-groups that the kernels need, such as `@__clforge_run_groups`.
pub(super) const LINK_SCHEDULERS: Pass = Pass::new("link-schedulers", |c| {
    let link = |unit| {
        let part = clforge_ir::parse_bitcode(c.module.get_context(), &c.build.unit_bitcode(unit)?)?;
        Ok::<_, Error>(clforge_ir::link(&c.module, part)?)
    };
    let callers = c.notes.get::<BarrierCallers>();
    let (mut has_groups, mut has_regions, mut has_coroutines) = (false, false, false);
    for kernel in &c.kernels {
        let (waits, vectorized) =
            (callers.has(own_function(&c.module, &kernel.name)?), Vectorized::of(c, kernel));
        has_groups |= !waits;
        has_regions |= waits && vectorized.is_some();
        has_coroutines |= waits && vectorized.is_none_or(|(it, _)| needs_coroutines(it));
    }
    let units = [
        (Unit::GROUP_LOOPS, has_groups),
        (Unit::REGION_LOOPS, has_regions),
        (Unit::BARRIER_SCHEDULER, has_coroutines),
    ];
    units.into_iter().filter(|&(_, is_needed)| is_needed).try_for_each(|(unit, _)| link(unit))?;
    if has_coroutines { barriers::link_support(&c.module) } else { Ok(()) }
});

pub(super) const PASS: Pass = Pass::new("add-launch-functions", |c| {
    let callers = c.notes.get::<BarrierCallers>();
    for index in 0..c.kernels.len() {
        add_launch(c, &c.kernels[index], &callers)?;
        if let Some((Vectorized { width, form: Form::Group { state_size, .. }, .. }, _)) =
            Vectorized::of(c, &c.kernels[index])
        {
            let least_lanes = if state_size > MAX_SMALL_STATE { width / 2 } else { 1 };
            c.kernels[index].stack.per_work_item =
                state_size.div_ceil(least_lanes.into()) + stack::SCHEDULER_BYTES;
        }
    }
    Ok(())
});

/// Gives `optnone` to the work-item loops of a program whose builtins stay calls, which makes it quicker to compile.
/// With SVE it does nothing, as LLVM's quick instruction selector crashes on some vectors.
pub(super) const MARK_LOOPS_OPTNONE: Pass = Pass::infallible("mark-loops-optnone", |c| {
    if optimize::has_real_calls(&c.options) && !c.options.isa.has(Sve) {
        work_item_loops::scalar_loops(&c.module).for_each(leave_unoptimized);
    }
});

/// Spares LLVM's time on a function that is little but calls. Its passes take nearly as long over that as over any.
fn leave_unoptimized(function: Function) {
    attributes(function).add("noinline");
    attributes(function).add("optnone");
}

/// Whether some local sizes do not suit the vector code of a kernel with barriers.
fn needs_coroutines(vectorized: Vectorized) -> bool {
    matches!(vectorized.form, Form::Group { state_size, has_sub_groups } if has_sub_groups || state_size > MAX_SMALL_STATE)
}

/// Builds the condition that a range suits the vector code of a kernel that [needs coroutines](needs_coroutines).
fn suits<'c>(
    build: &Builder<'c>,
    range: Value<'c>,
    Vectorized { width, form, .. }: Vectorized,
) -> Value<'c> {
    let word = build.types().integer(64);
    let size = |field: usize, dimension: usize| {
        build.load(word, build.offset(range, field + 8 * dimension))
    };
    let [x, y, z] = [0, 1, 2].map(|dimension| size(offset_of!(abi::Range, local_size), dimension));
    let mut all = build.integer(1, 1);
    if matches!(form, Form::Group { state_size, .. } if state_size > MAX_SMALL_STATE) {
        all = build.compare(LLVMIntUGE, x, word.constant((width / 2).into()));
    }
    if matches!(form, Form::Group { has_sub_groups: true, .. }) {
        // No sub-group may reach from one row into the next.
        let sizes = build.binary(LLVMOr, x, size(offset_of!(abi::Range, global_size), 0));
        let rest = build.binary(LLVMAnd, sizes, word.constant((width - 1).into()));
        let has_one_row = build.compare(LLVMIntEQ, build.binary(LLVMMul, y, z), word.constant(1));
        let fits = build.binary(LLVMOr, build.compare(LLVMIntEQ, rest, word.zero()), has_one_row);
        all = build.binary(LLVMAnd, all, fits);
    }
    all
}

/// The arguments that describe a kernel without barriers to `__clforge_run_groups`.
fn describe<'c>(c: &Compilation<'_, 'c>, kernel: &Kernel) -> Result<Vec<Value<'c>>, Error> {
    let (types, vectorized) = (Types::of(&c.module), Vectorized::of(c, kernel));
    let (width, dimension, least_lanes) = match vectorized {
        Some((Vectorized { width, dimension, form: Form::Vector { least_lanes } }, _)) => {
            (width, dimension, least_lanes)
        }
        _ => (SCALAR_ROW, 0, SCALAR_ROW),
    };
    let scalar = (least_lanes > 1).then(|| work_item_loops::add_scalar(c, kernel)).transpose()?;
    let vector = vectorized.map(|it| work_item_loops::add_vectors(c, kernel, it)).transpose()?;
    let has_loops = |function| {
        is_defined(function)
            && !attributes(function).has("noinline")
            && !cycles(function).is_empty()
    };
    let merging =
        match reachable([own_function(&c.module, &kernel.name)?]).into_iter().any(has_loops) {
            _ if !kernel.ignores_groups => Merging::None,
            true if dimension == 0 => Merging::ToFillVectors,
            _ => Merging::All,
        };
    let functions =
        [scalar, vector].map(|function| function.map_or(types.pointer(0).zero(), value_of));
    let numbers = [width.into(), dimension as u64, least_lanes.into(), merging as u64];
    Ok([&functions[..], &numbers.map(|number| types.integer(64).constant(number))].concat())
}

fn add_launch(c: &Compilation, kernel: &Kernel, callers: &BarrierCallers) -> Result<(), Error> {
    let (module, types, vectorized) = (&c.module, Types::of(&c.module), Vectorized::of(c, kernel));
    let (pointer, word) = (types.pointer(0), types.integer(64));
    let ty = types.integer(32).function(&[pointer, pointer, word, word, pointer]);
    let launch = add_function(module, &abi::launch_symbol(&kernel.name), ty);
    attributes(launch).add("nounwind");
    leave_unoptimized(launch);
    let (build, switch) =
        (Builder::in_new_block(launch, ""), (Cpu::of(c)?.float_state)(c.options.flush_subnormals));
    let saved = switch.enter(&build);
    let finish = |run: &str, own: &[Value]| {
        let status =
            build.call_function(function(module, run)?, &[&parameters(launch), own].concat());
        switch.leave(&build, saved);
        build.ret(Some(status));
        Ok::<_, Error>(())
    };
    let with_coroutines = || {
        let step = work_item_loops::add_step(c, kernel)?;
        finish(RUN_COROUTINES, &[value_of(barriers::add_coroutine(module, &kernel.name, step))])
    };

    match vectorized {
        Some((
            vectorized @ Vectorized { width, form: Form::Group { state_size, .. }, .. },
            lanes,
        )) => {
            if needs_coroutines(vectorized) {
                let [vector, scalar] = [(); 2].map(|()| build.block());
                build.branch(suits(&build, parameters(launch)[1], vectorized), vector, scalar);
                build.enter(scalar);
                with_coroutines()?;
                build.enter(vector);
            }
            let group = value_of(work_item_loops::add_group(c, kernel, lanes)?);
            finish(RUN_REGIONS, &[group, word.constant(width.into()), word.constant(state_size)])?;
        }
        _ if callers.has(own_function(module, &kernel.name)?) => with_coroutines()?,
        _ => finish(RUN_GROUPS, &describe(c, kernel)?)?,
    }
    vectorized.inspect(|(_, lanes)| lanes.set_linkage(Linkage::Internal));

    let local_size = add_global(module, &abi::local_size_symbol(&kernel.name), word, 0);
    set_initializer(local_size, word.constant(kernel.local_size as u64));
    local_size.set_constant(true);
    Ok(())
}
