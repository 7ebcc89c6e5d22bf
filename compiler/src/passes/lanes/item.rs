//! Makes what the vectoriser reads: one function for a work-item, with all that it calls in it.

use std::mem::offset_of;

use clforge_catalog::{Kernel, abi};
use clforge_ir::{
    Machine, Vectorize, attribute, byte_offset, calls, has_attribute, instructions, is_defined,
    name,
};
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionOpcode};

use super::{ffi, images};
use crate::Error;
use crate::ffi::Opcode::LLVMLoad;
use crate::ffi::Value;
use crate::passes::meeting::Waiters;
use crate::passes::{callees, entry, linkage, own_function, reachable};

const TIDY: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
/// It leaves the loops' counters as they are: widened to 64 bits, they would take twice the registers.
const SIMPLIFY: &str = "loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,simplifycfg,lower-switch,loop-simplify";
/// A small private array is often indexed by a loop that has a known count.
const UNROLL: &str = "loop(loop-rotate,loop-unroll-full)";
/// Past this, a work-item takes no more of its callees in.
const MAX_INSTRUCTIONS: usize = 20_000;
/// With fewer, taking short vectors apart is most of the work.
const MIN_SHORT_OPERATIONS: usize = 4;
const MAX_CALL_DEPTH: usize = 8;
/// No work-group may be longer in dimension 0.
const MAX_LOCAL_SIZE: u64 = 1 << 30;

/// Whether a kernel has anything that LLVM's loop vectoriser is not good at. It is not yet simplified.
pub(crate) fn may_gain(
    kernel: &Kernel,
    body: FunctionValue,
    waiters: &Waiters,
    register_bits: u32,
) -> bool {
    let own = Vec::from_iter(
        reachable([body]).into_iter().filter(|&function| linkage::is_own(&name(function))),
    );
    if images::of(kernel).next().is_some() {
        let has_floats = |callee| {
            ["read_imagef", "write_imagef"].iter().any(|builtin| name(callee).contains(builtin))
        };
        return !waiters.has(body)
            && images::of(kernel).all(|(_, shape)| !shape.is_depth() && !shape.is_multisample())
            && own.into_iter().flat_map(callees).any(has_floats);
    }
    let is_on_short_vectors = |value: &Value| {
        let size = value.ty().lanes().zip(value.ty().bits());
        value.opcode() != Some(LLVMLoad)
            && size.is_some_and(|(lanes, bits)| lanes <= 4 && lanes * bits < register_bits)
    };
    waiters.has(body)
        || own.iter().any(|function| function.count_basic_blocks() > 1)
        || own.into_iter().flat_map(Value::all_in).filter(is_on_short_vectors).count()
            >= MIN_SHORT_OPERATIONS
}

pub(super) fn add_all<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernels: &[&Kernel],
) -> Result<Vec<FunctionValue<'c>>, Error> {
    let items = kernels.iter().map(|kernel| add(module, kernel));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    machine.claim_functions(module);
    let mut growing = items.clone();
    for _ in 0..MAX_CALL_DEPTH {
        growing.retain(|&item| take_callees_in(item));
        if !growing.is_empty() {
            machine.run(module, "always-inline", Vectorize::No)?;
        }
        growing.iter().try_for_each(|&item| ffi::run(item, TIDY))?;
    }
    for &item in &items {
        if instructions(item).any(|each| each.get_opcode() == InstructionOpcode::Alloca) {
            ffi::run(item, &format!("{UNROLL},{TIDY}"))?;
        }
        images::generalise_rounding(module, item);
        ffi::run(item, SIMPLIFY)?;
    }
    Ok(items)
}

/// Marks the calls to inline, and says whether there are any.
fn take_callees_in(item: FunctionValue) -> bool {
    let is_open = |&callee: &FunctionValue| {
        is_defined(callee) && !has_attribute(callee, AttributeLoc::Function, "noinline")
    };
    let open = Vec::from_iter(
        calls(item)
            .filter_map(|(_, call)| Some((call, call.get_called_fn_value().filter(is_open)?))),
    );
    let size: usize = open
        .iter()
        .map(|&(_, callee)| callee)
        .chain([item])
        .map(|function| instructions(function).count())
        .sum();
    if open.is_empty() || size > MAX_INSTRUCTIONS {
        return false;
    }
    let always = attribute(item.get_type().get_context(), "alwaysinline");
    open.iter().for_each(|(call, _)| call.add_attribute(AttributeLoc::Function, always));
    true
}

/// It calls the kernel with a copy of the frame, which has the id that is its last parameter.
fn add<'c>(module: &Module<'c>, kernel: &Kernel) -> Result<FunctionValue<'c>, Error> {
    let (context, body) = (module.get_context(), own_function(module, &kernel.name)?);
    let (builder, word) = (context.create_builder(), context.i64_type());
    let mut types = body.get_type().get_param_types();
    types.push(word.into());
    let item = module.add_function(
        &format!("{}.item", kernel.name),
        context.void_type().fn_type(&types, false),
        None,
    );
    builder.position_at_end(context.append_basic_block(item, ""));
    let mut parameters = item.get_params();
    let (Some(id), Some(first)) = (parameters.pop(), parameters.pop()) else {
        return Err(clforge_ir::Error("a kernel has no frame".into()).into());
    };
    // So an id that is cut to an `int` is known not to wrap around.
    item.add_attribute(
        AttributeLoc::Param(item.count_params() - 1),
        ffi::below(word, MAX_LOCAL_SIZE),
    );
    let frame = entry::private_copy::<abi::WorkItem>(&builder, word, first.into_pointer_value())?;
    let offset = word.const_int(offset_of!(abi::WorkItem, local_id) as u64, false);
    builder.build_store(byte_offset(&builder, frame, offset), id)?;
    let mut arguments =
        Vec::from_iter(parameters.into_iter().map(Into::into).chain([frame.into()]));
    images::assume(&builder, context, kernel, &mut arguments)?;
    entry::call_kernel(&builder, body, &arguments)?;
    builder.build_return(None)?;
    Ok(item)
}
