//! Gives each kernel its exported launch function, and its loop over the work-items along dimension 0.
//!
//! `support/group_loops.c` in the library has the outer loops. For a kernel `k`, the pass adds:
//!
//! ```c
//! int __clforge_launch_k(...) { return __clforge_run_groups(..., k.row); }
//! void k.row(void **arguments, clforge_work_item *first, long count, char *local_memory) {
//!   for (; id + width <= count; id += width) k.lanes(..., id);   // if the kernel has been vectorised
//!   for (; id < count; id++) k.cl(...);
//! }
//! ```
//!
//! A kernel with a barrier gets a coroutine in place of the loop, from `barriers`.

use std::mem::offset_of;

use clforge_catalog::Extension::Sve;
use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::Opcode::LLVMAnd;
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{
    Builder, Function, Linkage, Module, Types, Value, add_function, add_global, attributes,
    by_value, name, parameter_attributes, parameters, set_initializer, value_of,
};
use clforge_kernel_lib::Unit;

use super::barriers::{self, BarrierCallers};
use super::variants::Variants;
use super::vectorize::{self, Vectorized};
use super::{Cpu, independence, optimize};
use crate::Error;
use crate::passes::{function, inline, own_function, work_item};
use crate::pipeline::{Compilation, Pass};

/// The library's loops over work-groups, for kernels without barriers.
pub(super) const RUN_GROUPS: &str = "__clforge_run_groups";
/// The library's loops over work-groups, for kernels with barriers.
const RUN_GROUPS_WITH_BARRIERS: &str = "__clforge_run_barrier_groups";
/// How the name ends of a function that holds a work-item loop.
const LOOP_SUFFIX: &str = ".row";
/// The name of the first block of the scalar work-item loop.
pub(super) const LOOP_HEADER: &str = "work_item";

/// Gives each kernel `alwaysinline`, so that it becomes the body of its work-item loop.
pub(super) const INLINE_KERNELS: Pass = Pass::new("inline-kernels", |c| {
    for kernel in &c.kernel_names {
        inline::force_kernel(&c.module, own_function(&c.module, kernel)?);
    }
    Ok(())
});

/// Links the library's loops over work-groups, such as `@__clforge_run_groups`, and for a program with barriers also
/// its scheduler of coroutines.
pub(super) const LINK_SCHEDULERS: Pass = Pass::new("link-schedulers", |c| {
    let link = |unit| {
        let part = clforge_ir::parse_bitcode(c.module.get_context(), &c.build.unit_bitcode(unit)?)?;
        Ok::<_, Error>(clforge_ir::link(&c.module, part)?)
    };
    link(Unit::GROUP_LOOPS)?;
    if !c.notes.get::<BarrierCallers>().is_empty() {
        link(Unit::BARRIER_SCHEDULER)?;
        barriers::link_support(&c.module)?;
    }
    Ok(())
});

pub(super) const PASS: Pass = Pass::new("add-launch-functions", |c| {
    let (callers, variants) = (c.notes.get::<BarrierCallers>(), c.notes.get::<Variants>());
    c.kernels.iter().try_for_each(|kernel| add_launch(c, kernel, &callers, &variants))
});

/// Gives `optnone` to the work-item loops of a program whose builtins stay calls, which makes it quicker to compile.
/// With SVE it does nothing, as LLVM's quick instruction selector crashes on some vectors.
pub(super) const MARK_LOOPS_OPTNONE: Pass = Pass::infallible("mark-loops-optnone", |c| {
    if optimize::has_real_calls(&c.options) && !c.options.isa.has(Sve) {
        work_item_loops(&c.module).for_each(leave_unoptimized);
    }
});

/// The functions that hold a work-item loop.
pub(super) fn work_item_loops<'c>(module: &Module<'c>) -> impl Iterator<Item = Function<'c>> {
    module.get_functions().filter(|&function| name(function).ends_with(LOOP_SUFFIX))
}

/// Spares LLVM's time on a function that is little but calls. Its passes take nearly as long over that as over any.
fn leave_unoptimized(function: Function) {
    attributes(function).add("noinline");
    attributes(function).add("optnone");
}

fn add_launch(
    c: &Compilation,
    kernel: &Kernel,
    callers: &BarrierCallers,
    variants: &Variants,
) -> Result<(), Error> {
    let (module, types, vectorized) = (&c.module, Types::of(&c.module), Vectorized::of(c, kernel));
    let (pointer, word) = (types.pointer(0), types.integer(64));
    let (run, last_arguments) = if callers.has(own_function(module, &kernel.name)?) {
        let coroutine = |vectorized| {
            let step = add_single_step(c, kernel, vectorized)?;
            Ok::<_, Error>(value_of(barriers::add_coroutine(
                module,
                &kernel.name,
                vectorized,
                step,
            )))
        };
        let scalar = coroutine(None)?;
        let vector = if vectorized.is_some() { coroutine(vectorized)? } else { scalar };
        let width = word.constant(vectorized.map_or(1, |vectorized| vectorized.width.into()));
        (RUN_GROUPS_WITH_BARRIERS, vec![scalar, vector, width])
    } else {
        (RUN_GROUPS, vec![value_of(add_loop(c, kernel, variants, vectorized)?)])
    };

    let ty = types.integer(32).function(&[pointer, pointer, word, word, pointer]);
    let launch = add_function(module, &abi::launch_symbol(&kernel.name), ty);
    attributes(launch).add("nounwind");
    leave_unoptimized(launch);
    let (build, run) = (Builder::in_new_block(launch, ""), function(module, run)?);
    let arguments = [parameters(launch), last_arguments].concat();
    let switch = (Cpu::of(c)?.float_state)(c.options.flush_subnormals);
    build.ret(Some(switch.around(&build, || build.call_function(run, &arguments))));

    let local_size = add_global(module, &abi::local_size_symbol(&kernel.name), word, 0);
    set_initializer(local_size, word.constant(kernel.local_size as u64));
    local_size.set_constant(true);
    Ok(())
}

/// The start of a function with the signature of a work-item loop, up to where it has the kernel's arguments.
struct Prologue<'c> {
    function: Function<'c>,
    build: Builder<'c>,
    body: Function<'c>,
    /// The kernel's arguments, and last the work-item's frame.
    arguments: Vec<Value<'c>>,
    /// The address of the local id in dimension 0, within the frame.
    id: Value<'c>,
}

impl<'c> Prologue<'c> {
    fn new(c: &Compilation<'_, 'c>, kernel: &Kernel, inlining: &str) -> Result<Self, Error> {
        let (types, body) = (Types::of(&c.module), own_function(&c.module, &kernel.name)?);
        let (pointer, word) = (types.pointer(0), types.integer(64));
        let ty = types.void().function(&[pointer, pointer, word, pointer]);
        let function = add_function(&c.module, &format!("{}{LOOP_SUFFIX}", kernel.name), ty);
        function.set_linkage(Linkage::Internal);
        attributes(function).add("nounwind");
        attributes(function).add(inlining);
        let [values, first, local_memory] = [0, 1, 3].map(|index| parameters(function)[index]);
        let build = Builder::in_new_block(function, "start");
        let frame = private_copy::<abi::WorkItem>(&build, first);
        build.store(local_memory, build.offset(frame, work_item::LOCAL_MEMORY_OFFSET));
        let id = build.offset(frame, offset_of!(abi::WorkItem, local_id));
        let argument = |(index, parameter): (usize, &clforge_catalog::Parameter)| {
            let address = build.load(pointer, build.offset(values, 8 * index));
            if let Some(ty) = by_value(body, index) {
                let copy = build.variable(ty).aligned(abi::MAX_ALIGNMENT as u32);
                build.copy_memory(copy, address, word.constant(c.machine.size_of(ty) as u64), 1);
                return copy;
            }
            let load = |ty| build.load(ty, address).aligned(1);
            match parameter.kind {
                ParameterKind::Local => build.advance(local_memory, load(word)),
                // No store can change a private descriptor, so LLVM reads each field once, and what the
                // kernel learns of the format holds for all its reads and writes.
                ParameterKind::Image(_) => private_copy::<abi::Image>(&build, load(pointer)),
                _ => load(parameters(body)[index].ty()),
            }
        };
        // `clforge_launch` in `clforge.h` describes how the arguments are passed.
        let arguments = kernel.parameters.iter().enumerate().map(argument).chain([frame]).collect();
        Ok(Self { function, build, body, arguments, id })
    }

    fn call_vectorized(&self, vectorized: Vectorized<'c>, id: Value<'c>) {
        self.build.call_function(vectorized.function, &[&self.arguments[..], &[id]].concat());
    }

    /// Builds a loop from `first` up to `end`, and returns its latch. `may_be_empty` adds a test before the first
    /// iteration.
    fn repeat(
        &self,
        [first, end]: [Value<'c>; 2],
        step: u32,
        name: &str,
        may_be_empty: bool,
        body: &dyn Fn(Value<'c>),
    ) -> Value<'c> {
        let build = &self.build;
        let (before, header, after) =
            (build.current_block(), build.block().named(name), build.block());
        if may_be_empty {
            build.branch(build.compare(LLVMIntEQ, first, end), after, header);
        } else {
            build.jump(header);
        }
        build.enter(header);
        let id = build.phi(first.ty()).named("local_id");
        body(id);
        let next = build.add_without_wrap(id, id.ty().constant(step.into()));
        id.add_edge(first, before);
        id.add_edge(next, header);
        let latch = build.branch(build.compare(LLVMIntEQ, next, end), after, header);
        build.enter(after);
        latch
    }
}

/// Builds a private copy of one of the structs in `clforge.h`.
pub(super) fn private_copy<'c, T>(build: &Builder<'c>, original: Value<'c>) -> Value<'c> {
    let word = build.types().integer(64);
    let copy = build.variable(word.array(size_of::<T>() / 8));
    build.copy_memory(copy, original, word.constant(size_of::<T>() as u64), 8);
    copy
}

/// Builds a call of a kernel, with the attributes of its parameters.
pub(super) fn call_kernel<'c>(build: &Builder<'c>, body: Function<'c>, arguments: &[Value<'c>]) {
    let call = build.call_function(body, arguments);
    for index in 0..arguments.len() {
        parameter_attributes(call, index).copy_from(parameter_attributes(body, index));
    }
}

/// Adds the function that a coroutine inlines. It runs the one work-item that it is given, or the vector from that
/// one on.
fn add_single_step<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
    vectorized: Option<Vectorized<'c>>,
) -> Result<Function<'c>, Error> {
    let start = Prologue::new(c, kernel, "alwaysinline")?;
    let build = &start.build;
    match vectorized {
        Some(vectorized) => {
            start.call_vectorized(vectorized, build.load(build.types().integer(64), start.id))
        }
        None => call_kernel(build, start.body, &start.arguments),
    }
    build.ret(None);
    Ok(start.function)
}

/// Adds the work-item loop. It runs as many whole vectors of work-items as there are, and the rest one by one.
fn add_loop<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
    variants: &Variants,
    vectorized: Option<Vectorized<'c>>,
) -> Result<Function<'c>, Error> {
    let start = Prologue::new(c, kernel, "noinline")?;
    let (build, count) = (&start.build, parameters(start.function)[2]);
    let mut first = count.ty().zero();
    if let Some(vectorized) = vectorized {
        let end =
            build.binary(LLVMAnd, count, count.ty().constant(!u64::from(vectorized.width - 1)));
        let end = build.select(
            vectorize::images::have_assumed_format(build, kernel, &start.arguments),
            end,
            first,
        );
        let latch = start.repeat([first, end], vectorized.width, "lanes", true, &|id| {
            start.call_vectorized(vectorized, id)
        });
        independence::mark_finished(&c.module, latch);
        first = end;
    }
    // There is at least one work-item, but the vector loop may have taken them all.
    let latch = start.repeat([first, count], 1, LOOP_HEADER, vectorized.is_some(), &|id| {
        build.store(id, start.id);
        call_kernel(build, start.body, &start.arguments);
    });
    match vectorized {
        Some(_) => independence::mark_finished(&c.module, latch),
        None => independence::mark_work_item_loop(&c.module, latch, variants.width()),
    }
    build.ret(None);
    Ok(start.function)
}
