//! Builds the functions that the library's loops over work-groups call. Each reads the kernel's arguments, and runs some
//! work-items.
//!
//! | Function | Runs | Its type in the library |
//! |---|---|---|
//! | `k.items` | A rectangle of work-items, one after another | `work_item_loops` of `support/group_loops.c` |
//! | `k.vectors` | A rectangle of work-items, vector by vector | `work_item_loops` |
//! | `k.group` | A work-group with barriers, in vectors | `group_function` of `support/region_loops.c` |
//! | `k.step` | One work-item with barriers, within its coroutine | |

use std::mem::offset_of;

use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::Opcode::{LLVMLShr, LLVMSub};
use clforge_ir::Predicate::LLVMIntULT;
use clforge_ir::{
    Builder, Function, Linkage, Module, Type, Types, Value, add_function, attributes, by_value,
    instructions, name, parameter_attributes, parameters,
};

use super::vectorize::Vectorized;
use super::{loop_hints, vector_code};
use crate::Error;
use crate::passes::{own_function, work_item};
use crate::pipeline::Compilation;

/// A longer kernel stays a call. Some of LLVM's passes take time in the square of a loop's accesses, and hoist more out of
/// such a loop than there are registers for.
const MAX_INSTRUCTIONS_IN_A_LOOP: usize = 2000;
/// Shorter vector code gets a second copy with a constant mask, as the mask is much of its cost.
const MAX_INSTRUCTIONS_TO_COPY: usize = 500;
const SCALAR_SUFFIX: &str = ".items";

/// The functions that run work-items one after another.
pub(super) fn scalar_loops<'c>(module: &Module<'c>) -> impl Iterator<Item = Function<'c>> {
    module.get_functions().filter(|&function| name(function).ends_with(SCALAR_SUFFIX))
}

/// The start of such a function, up to where it has the kernel's arguments.
struct Prologue<'c> {
    function: Function<'c>,
    build: Builder<'c>,
    body: Function<'c>,
    /// The kernel's arguments, and last the work-item's frame.
    arguments: Vec<Value<'c>>,
}

impl<'c> Prologue<'c> {
    /// The function takes the array of arguments, a work-item, the parameters `own`, and the local memory.
    fn new(
        c: &Compilation<'_, 'c>,
        kernel: &Kernel,
        suffix: &str,
        result: Type<'c>,
        own: &[Type<'c>],
    ) -> Result<Self, Error> {
        let (types, body) = (Types::of(&c.module), own_function(&c.module, &kernel.name)?);
        let (pointer, word) = (types.pointer(0), types.integer(64));
        let ty = result.function(&[&[pointer; 2], own, &[pointer]].concat());
        let function = add_function(&c.module, &format!("{}{suffix}", kernel.name), ty);
        function.set_linkage(Linkage::Internal);
        attributes(function).add("nounwind");
        attributes(function).add("noinline");
        let [values, first, local_memory] =
            [0, 1, own.len() + 2].map(|index| parameters(function)[index]);
        let build = Builder::in_new_block(function, "start");
        let frame = private_copy::<abi::WorkItem>(&build, first);
        build.store(local_memory, build.offset(frame, work_item::LOCAL_MEMORY_OFFSET));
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
        Ok(Self { function, build, body, arguments })
    }

    fn for_rectangle(
        c: &Compilation<'_, 'c>,
        kernel: &Kernel,
        suffix: &str,
    ) -> Result<Self, Error> {
        let types = Types::of(&c.module);
        Self::new(c, kernel, suffix, types.void(), &[types.integer(64); 2])
    }

    /// The address of a local id within the frame.
    fn id_field(&self, dimension: usize) -> Value<'c> {
        let frame = self.arguments[self.arguments.len() - 1];
        self.build.offset(frame, offset_of!(abi::WorkItem, local_id) + 8 * dimension)
    }

    /// The local ids at which the function starts. They must be read before any is changed.
    fn first_ids(&self) -> [Value<'c>; 3] {
        [0, 1, 2].map(|dimension| {
            self.build.load(self.build.types().integer(64), self.id_field(dimension))
        })
    }

    /// Where the local ids of a rectangle end in a dimension.
    fn end(&self, dimension: usize) -> Value<'c> {
        parameters(self.function)[2 + dimension]
    }

    /// Builds a loop that runs at least once, and returns its latch.
    fn repeat(
        &self,
        [first, end]: [Value<'c>; 2],
        step: u32,
        body: &dyn Fn(Value<'c>),
    ) -> Value<'c> {
        let build = &self.build;
        let [header, after] = [(); 2].map(|()| build.block());
        let before = build.jump(header).block();
        build.enter(header);
        let id = build.phi(first.ty()).named("local_id");
        body(id);
        let next = build.add_without_wrap(id, id.ty().constant(step.into()));
        let latch = build.branch(build.compare(LLVMIntULT, next, end), header, after);
        id.add_edge(first, before);
        id.add_edge(next, latch.block());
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

/// Builds a call of a function, with the attributes of its parameters.
pub(super) fn call_with_attributes<'c>(
    build: &Builder<'c>,
    body: Function<'c>,
    arguments: &[Value<'c>],
) -> Value<'c> {
    let call = build.call_function(body, arguments).with_callee_convention();
    for index in 0..arguments.len() {
        parameter_attributes(call, index).copy_from(parameter_attributes(body, index));
    }
    call
}

/// Adds `k.step`, which a coroutine inlines.
pub(super) fn add_step<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
) -> Result<Function<'c>, Error> {
    let start = Prologue::new(c, kernel, ".step", Types::of(&c.module).void(), &[])?;
    crate::passes::inline::force(start.function);
    call_with_attributes(&start.build, start.body, &start.arguments);
    start.build.ret(None);
    Ok(start.function)
}

/// Adds `k.items`.
pub(super) fn add_scalar<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
) -> Result<Function<'c>, Error> {
    let start = Prologue::for_rectangle(c, kernel, SCALAR_SUFFIX)?;
    let (build, first) = (&start.build, start.first_ids());
    let outer = start.repeat([first[1], start.end(1)], 1, &|y| {
        build.store(y, start.id_field(1));
        let inner = start.repeat([first[0], start.end(0)], 1, &|x| {
            build.store(x, start.id_field(0));
            let call = call_with_attributes(build, start.body, &start.arguments);
            if instructions(start.body).len() > MAX_INSTRUCTIONS_IN_A_LOOP {
                attributes(call).add("noinline");
            }
        });
        // What the work-item vectoriser has reported must stay true.
        loop_hints::mark_work_item_loop(&c.module, inner, kernel.vectorization.is_none());
    });
    loop_hints::mark_work_item_loop(&c.module, outer, false);
    build.ret(None);
    Ok(start.function)
}

/// Adds `k.vectors`, whose inner loop is along the dimension of the vectors.
pub(super) fn add_vectors<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
    (Vectorized { width, dimension, .. }, lanes): (Vectorized, Function<'c>),
) -> Result<Function<'c>, Error> {
    let start = Prologue::for_rectangle(c, kernel, ".vectors")?;
    let (build, first, across) = (&start.build, start.first_ids(), 1 - dimension);
    let has_mask = parameters(lanes).last().is_some_and(|mask| mask.is_used());
    let has_copy_for_full_vectors =
        has_mask && kernel.ignores_groups && instructions(lanes).len() <= MAX_INSTRUCTIONS_TO_COPY;
    start.repeat([first[across], start.end(across)], 1, &|outer| {
        start.repeat([first[dimension], start.end(dimension)], width, &|inner| {
            let (word, mut ids) = (inner.ty(), first);
            (ids[across], ids[dimension]) = (outer, inner);
            let left = build.binary(LLVMSub, start.end(dimension), inner);
            let run = |mask| {
                build.call_function(lanes, &[&start.arguments[..], &ids, &[mask]].concat());
            };
            let run_with_mask = || {
                let count = build.call("llvm.umin.i64", word, &[left, word.constant(width.into())]);
                let unused = build.binary(LLVMSub, word.constant(64), count);
                run(build.binary(LLVMLShr, word.ones(), unused));
            };
            if !has_copy_for_full_vectors {
                return run_with_mask();
            }
            let [full, partial, end] = [(); 3].map(|()| build.block());
            let is_last = build.compare(LLVMIntULT, left, word.constant(width.into()));
            let seldom = [is_last, build.integer(1, 0)];
            build.branch(build.call("llvm.expect.i1", is_last.ty(), &seldom), partial, full);
            build.enter(full);
            run(word.ones());
            build.jump(end);
            build.enter(partial);
            run_with_mask();
            build.jump(end);
            build.enter(end);
        });
    });
    build.ret(None);
    vector_code::mark(start.function);
    Ok(start.function)
}

/// Adds `k.group`.
pub(super) fn add_group<'c>(
    c: &Compilation<'_, 'c>,
    kernel: &Kernel,
    lanes: Function<'c>,
) -> Result<Function<'c>, Error> {
    let types = Types::of(&c.module);
    let start = Prologue::new(c, kernel, ".group", types.integer(32), &[types.pointer(0); 3])?;
    let arguments = [&start.arguments[..], &parameters(start.function)[2..5]].concat();
    start.build.ret(Some(start.build.call_function(lanes, &arguments)));
    vector_code::mark(start.function);
    Ok(start.function)
}
