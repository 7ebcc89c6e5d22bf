//! Makes what the vectoriser reads: one function for a work-item, with what it calls inlined.

use std::collections::VecDeque;
use std::mem::offset_of;

use clforge_catalog::{Kernel, abi};
use clforge_ir::{
    Builder, Function, Linkage, Type, Types, Value, add_function, attributes, by_value, calls,
    instructions, is_defined, name, parameter_attributes, parameters, signature,
};

use crate::backend::cpu::vectorize::stop::Stop;
use crate::backend::cpu::vectorize::{Vectorizer, markers};
use crate::backend::cpu::work_item_loops::{call_with_attributes, private_copy};
use crate::passes::{inline, own_function};

/// No more callees are inlined into a function past this many instructions.
const MAX_INSTRUCTIONS: usize = 12_000;
const MAX_CALL_DEPTH: usize = 8;
/// No work-group may be longer in any dimension. `support/group_loops.c` keeps to this when it merges work-groups.
const MAX_LOCAL_SIZE: u64 = 1 << 30;

/// The parameters that follow the kernel's arguments in the function of a work-item, and in each of its regions.
pub(in super::super) struct Parameters<'c> {
    /// A `clforge_work_item` that has all but the local ids.
    pub(in super::super) frame: Value<'c>,
    pub(in super::super) local_id: [Value<'c>; 3],
    // The rest only have values in a kernel that is split into regions.
    pub(in super::super) linear_id: Value<'c>,
    /// The private memory of the work-item's vector.
    pub(in super::super) private_memory: Value<'c>,
    pub(in super::super) exchange_slots: Value<'c>,
}

impl<'c> Parameters<'c> {
    pub(in super::super) const COUNT: usize = 7;

    pub(in super::super) fn of(function: Function<'c>, kernel: &Kernel) -> Self {
        let all = parameters(function);
        let [frame, x, y, z, linear_id, private_memory, exchange_slots] =
            std::array::from_fn(|index| all[kernel.parameters.len() + index]);
        Self { frame, local_id: [x, y, z], linear_id, private_memory, exchange_slots }
    }
}

/// Adds an internal function that returns nothing, with the attributes that the target's functions have.
pub(in super::super) fn add_empty<'c>(
    v: &Vectorizer<'_, 'c>,
    types: &[Type<'c>],
) -> (Function<'c>, Builder<'c>) {
    let function = add_function(v.module, "item", Types::of(v.module).void().function(types));
    function.set_linkage(Linkage::Internal);
    v.machine.claim(function);
    (function, Builder::in_new_block(function, ""))
}

/// Adds the function that runs one work-item of a kernel.
pub(in super::super) fn of_kernel<'c>(
    v: &Vectorizer<'_, 'c>,
    kernel: &Kernel,
) -> Result<Function<'c>, Stop> {
    let (types, body) = (Types::of(v.module), own_function(v.module, &kernel.name)?);
    let (word, pointer) = (types.integer(64), types.pointer(0));
    let (item, build) =
        add_empty(v, &[&signature(body).parameters()[..], &[word; 4], &[pointer; 2]].concat());
    let (own, count) = (Parameters::of(item, kernel), kernel.parameters.len());
    // LLVM then reads a struct argument where it is, and makes no private copy of it.
    for index in (0..count).filter(|&index| by_value(body, index).is_some()).chain([count]) {
        ["noalias", "readonly"]
            .into_iter()
            .for_each(|name| parameter_attributes(item, index).add(name));
    }
    let frame = private_copy::<abi::WorkItem>(&build, own.frame);
    let required = kernel.required_group_size.filter(|_| !kernel.ignores_groups);
    for (dimension, id) in own.local_id.into_iter().enumerate() {
        let field = |start: usize| build.offset(frame, start + 8 * dimension);
        let size = required
            .map(|sizes| sizes[dimension])
            .filter(|size| (1..MAX_LOCAL_SIZE).contains(size));
        // So an id that is cut to an `int` is known not to wrap around.
        parameter_attributes(item, count + 1 + dimension)
            .set_range_below(size.unwrap_or(MAX_LOCAL_SIZE));
        build.store(id, field(offset_of!(abi::WorkItem, local_id)));
        size.map(|size| {
            build.store(word.constant(size), field(offset_of!(abi::WorkItem, range.local_size)))
        });
    }
    let call = call_with_attributes(&build, body, &[&parameters(item)[..count], &[frame]].concat());
    build.ret(None);
    inline_all(call)?;
    if v.replaces_collectives {
        super::collectives::replace(item, &own);
    }

    for call in calls(item) {
        if call.callee().is_some_and(|symbol| symbol == abi::MAILBOXES_HOOK) {
            call.erase(Some(own.exchange_slots));
        } else if call.called_function().is_some_and(is_defined)
            && call.arguments().last() == Some(&frame)
        {
            // If the frame itself escaped, every id would come from memory, and so have no shape.
            let copy = Builder::before(frame).copy(frame, &frame.operands());
            let size = word.constant(size_of::<abi::WorkItem>() as u64);
            Builder::before(call).copy_memory(copy, frame, size, 8);
            call.set_operand(call.arguments().len() - 1, copy);
        }
    }
    Ok(item)
}

/// Adds a function that does what `callee` does, and passes any result to an exit.
pub(in super::super) fn of_callee<'c>(
    v: &Vectorizer<'_, 'c>,
    callee: Function<'c>,
) -> Result<Function<'c>, Stop> {
    let (item, build) = add_empty(v, &signature(callee).parameters());
    let call = call_with_attributes(&build, callee, &parameters(item));
    if !call.ty().is_void() {
        markers::exit(&build, &name(item), &[call]);
    }
    build.ret(None);
    inline_all(call)?;
    Ok(item)
}

/// Adds a copy of the function of a work-item.
pub(in super::super) fn copy<'c>(v: &Vectorizer<'_, 'c>, item: Function<'c>) -> Function<'c> {
    let (new, build) = add_empty(v, &signature(item).parameters());
    for index in 0..item.count_params() as usize {
        parameter_attributes(new, index).copy_from(parameter_attributes(item, index));
    }
    let (start, blocks) = (build.current_block(), clforge_ir::blocks(item));
    let mut copies = parameters(item).into_iter().zip(parameters(new)).collect();
    super::blocks::copy(&build, &blocks, None, &mut copies);
    build.enter(start);
    super::private::variables(new).into_iter().for_each(|variable| _ = build.take(variable));
    build.jump(copies[&blocks[0]]);
    new
}

/// Inlines a call, and then the calls that it brings, as far as the limits allow.
fn inline_all(call: Value) -> Result<(), Stop> {
    let item = call.function();
    if !call.inline() {
        return Err(Stop::because("it has a computed goto"));
    }
    // The conversions of pixels are too large to repeat at each access. They get a vector form of their own.
    let is_open = |&callee: &Function| {
        is_defined(callee)
            && !attributes(callee).has("noinline")
            && !inline::converts_pixels(callee)
    };
    let mut size = instructions(item).len();
    for _ in 0..MAX_CALL_DEPTH {
        let (before, mut pending) = (size, VecDeque::from(calls(item)));
        while let Some(call) = pending.pop_front().filter(|_| size < MAX_INSTRUCTIONS) {
            if let Some(callee) = call.called_function().filter(is_open) {
                size += if call.inline() { instructions(callee).len() } else { 0 };
            }
        }
        if size == before {
            break;
        }
    }
    Ok(())
}

/// Replaces the x86 intrinsic with which a write rounds its colour by LLVM's general one. That can be widened, and
/// becomes the same instruction.
pub(super) fn generalise_rounding(item: Function) {
    for call in calls(item) {
        if call.callee().is_some_and(|symbol| symbol == "llvm.x86.sse2.cvtps2dq") {
            let build = Builder::before(call);
            call.erase(Some(build.call("llvm.lrint.v4i32.v4f32", call.ty(), &[call.operand(0)])));
        }
    }
}
