//! Makes what the vectoriser reads: one function for a work-item, with all that it calls in it.

use std::mem::offset_of;

use clforge_catalog::{Kernel, abi};
use clforge_ir::Opcode::{LLVMAlloca, LLVMLoad};
use clforge_ir::{
    Builder, Function, Machine, Module, Types, Value, add_function, attributes, calls,
    instructions, is_defined, name, parameter_attributes, parameters, run_on_function, signature,
};

use super::images;
use crate::Error;
use crate::backend::cpu::barriers::BarrierCallers;
use crate::backend::cpu::launch;
use crate::passes::{callees, linkage, own_function, reachable};

const TIDY: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
/// Brings loops into LLVM's canonical form. It leaves their counters as they are: widened to 64 bits, they would take
/// twice the registers.
const SIMPLIFY: &str = "loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,simplifycfg,lower-switch,loop-simplify";
/// Unrolls the loops that have a known count, as such a loop often indexes a small private array.
const UNROLL: &str = "loop(loop-rotate,loop-unroll-full)";
/// No more callees are inlined into a work-item past this many instructions.
const MAX_INSTRUCTIONS: usize = 20_000;
/// The fewest operations on short vectors that make a straight-line kernel a candidate. With fewer, taking the
/// vectors apart is most of the work.
const MIN_SHORT_OPERATIONS: usize = 4;
const MAX_CALL_DEPTH: usize = 8;
/// No work-group may be longer in dimension 0.
const MAX_LOCAL_SIZE: u64 = 1 << 30;

/// Whether a kernel has anything that LLVM's loop vectoriser is not good at. The kernel need not be simplified yet.
pub(super) fn is_candidate(
    kernel: &Kernel,
    body: Function,
    barrier_callers: &BarrierCallers,
    register_bits: u32,
) -> bool {
    let own = Vec::from_iter(
        reachable([body]).into_iter().filter(|&function| linkage::is_own(&name(function))),
    );
    if images::of(kernel).next().is_some() {
        let has_floats = |callee| {
            ["read_imagef", "write_imagef"].iter().any(|builtin| name(callee).contains(builtin))
        };
        return !barrier_callers.has(body)
            && images::of(kernel).all(|(_, shape)| !shape.is_depth() && !shape.is_multisample())
            && own.into_iter().flat_map(callees).any(has_floats);
    }
    let is_on_short_vectors = |value: &Value| {
        let size = value.ty().lanes().zip(value.ty().bits());
        value.opcode() != Some(LLVMLoad)
            && size.is_some_and(|(lanes, bits)| lanes <= 4 && lanes * bits < register_bits)
    };
    barrier_callers.has(body)
        || own.iter().any(|function| function.count_basic_blocks() > 1)
        || own.into_iter().flat_map(instructions).filter(is_on_short_vectors).count()
            >= MIN_SHORT_OPERATIONS
}

/// Adds the function of one work-item for each kernel.
pub(super) fn add_all<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernels: &[&Kernel],
) -> Result<Vec<Function<'c>>, Error> {
    let items = kernels.iter().map(|kernel| add(module, kernel));
    let items = items.collect::<Result<Vec<_>, _>>()?;
    machine.claim_functions(module);
    let mut growing = items.clone();
    for _ in 0..MAX_CALL_DEPTH {
        growing.retain(|&item| take_callees_in(item));
        if !growing.is_empty() {
            machine.run(module, "always-inline")?;
        }
        growing.iter().try_for_each(|&item| run_on_function(item, TIDY))?;
    }
    for &item in &items {
        if instructions(item).iter().any(|each| each.is(&[LLVMAlloca])) {
            run_on_function(item, &format!("{UNROLL},{TIDY}"))?;
        }
        images::generalise_rounding(item);
        run_on_function(item, SIMPLIFY)?;
    }
    Ok(items)
}

/// Marks the calls to inline, and says whether there are any.
fn take_callees_in(item: Function) -> bool {
    let is_open = |&callee: &Function| is_defined(callee) && !attributes(callee).has("noinline");
    let open = Vec::from_iter(
        calls(item)
            .into_iter()
            .filter_map(|call| Some((call, call.called_function().filter(is_open)?))),
    );
    let size: usize = open
        .iter()
        .map(|&(_, callee)| callee)
        .chain([item])
        .map(|function| instructions(function).len())
        .sum();
    if open.is_empty() || size > MAX_INSTRUCTIONS {
        return false;
    }
    open.iter().for_each(|&(call, _)| attributes(call).add("alwaysinline"));
    true
}

/// Adds a function that calls the kernel with a copy of the frame. Its last parameter is the local id in that copy.
fn add<'c>(module: &Module<'c>, kernel: &Kernel) -> Result<Function<'c>, Error> {
    let (types, body) = (Types::of(module), own_function(module, &kernel.name)?);
    let ty =
        types.void().function(&[signature(body).parameters(), vec![types.integer(64)]].concat());
    let item = add_function(module, &format!("{}.item", kernel.name), ty);
    let (build, mut arguments) = (Builder::in_new_block(item, ""), parameters(item));
    let (Some(id), Some(first)) = (arguments.pop(), arguments.pop()) else {
        return Err(clforge_ir::Error("a kernel has no frame".into()).into());
    };
    // So an id that is cut to an `int` is known not to wrap around.
    parameter_attributes(item, arguments.len() + 1).set_range_below(MAX_LOCAL_SIZE);
    let frame = launch::private_copy::<abi::WorkItem>(&build, first);
    build.store(id, build.offset(frame, offset_of!(abi::WorkItem, local_id)));
    arguments.push(frame);
    images::assume(&build, kernel, &mut arguments);
    launch::call_kernel(&build, body, &arguments);
    build.ret(None);
    Ok(item)
}
