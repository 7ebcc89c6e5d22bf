//! The steps for Intel's GPUs. A program leaves as LLVM IR with GenISA's intrinsics, or as SPIR-V for IGC.

mod bind;
mod ffi;
mod implicit;
mod model;
mod sampler;
mod spirv;
mod trace;

use std::collections::HashSet;

use clforge_catalog::{Artifact, Kernel, abi};
use clforge_ir::{Vectorize, calls, name, remove_attribute};
use clforge_lowering::genisa::{INTRINSIC, describe_intrinsics, round_correctly};
use inkwell::module::Module;
use inkwell::targets::TargetTriple;
use inkwell::values::{BasicValueEnum, InstructionValue};

use self::trace::Traced;
use super::{Emit, Finished, Job, Options, Program, cpu};
use crate::passes::{inline, linkage, locals, own_function, print, work_item};
use crate::{Error, Library, SpirModule};

pub(super) fn compile<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    program: Program<'c>,
) -> Result<Artifact, Error> {
    let is_spirv = matches!(job.options.emit, Emit::Object | Emit::Assembly);
    let (module, mut kernels) =
        if is_spirv { for_spirv(job, spir, program)? } else { to_intrinsics(job, spir, program)? };
    let variables = locals::names(&module);
    if !variables.is_empty() {
        // IGC places them itself, so only their size is kept.
        let copy = module.clone();
        locals::place(&copy, work_item::local_memory, &job.machine, &variables, &mut kernels)?;
    }
    for kernel in &kernels {
        own_function(&module, &kernel.name)?.as_global_value().set_name(&kernel.name);
    }
    let code = if is_spirv {
        let module = spirv::restore_types(job.context, module)?;
        super::spirv::generate(&module, &job.machine, job.options.emit)?
    } else {
        module.set_triple(&TargetTriple::create(job.options.target.triple));
        job.emit(&module)?
    };
    Ok(Artifact { code, kernels })
}

pub(super) fn compile_for_model<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    program: Program<'c>,
    options: &Options,
    model: &SpirModule,
) -> Result<Artifact, Error> {
    let (module, kernels) = to_intrinsics(job, spir, program)?;
    let options = Options { emit: options.emit, ..Options::new(options.isa) };
    let host = Job::new(job.context, &Library::Own, options)?;
    model::adapt(&module, &host.machine, &kernels, model.parse(job.context)?)?;
    let kernel_names = kernels.iter().map(|kernel| kernel.name.clone()).collect();
    let program = Program { module, kernel_names, prints: false };
    let (module, kernels) = cpu::finish(&host, program, Some(kernels))?;
    Ok(Artifact { code: host.emit(&module)?, kernels })
}

fn to_intrinsics<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    mut program: Program<'c>,
) -> Result<Finished<'c>, Error> {
    program.prints = print::pack_arguments(&program.module, &job.machine)?;
    let (module, kernels) = lower(job, spir, program, bind::to_tables)?;
    kernels.iter().try_for_each(|kernel| implicit::add(&module, kernel))?;
    job.machine.run(&module, "strip-dead-prototypes", Vectorize::No)?;
    clforge_ir::verify(&module)?;
    Ok((module, kernels))
}

fn for_spirv<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    program: Program<'c>,
) -> Result<Finished<'c>, Error> {
    spirv::leave_to_igc(&program.module);
    lower(job, spir, program, spirv::to_builtins)
}

/// `bind` rewrites the operations on images and samplers.
fn lower<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    mut program: Program<'c>,
    bind: fn(&Module<'c>, Vec<Traced<'_, 'c>>) -> Result<(), Error>,
) -> Result<Finished<'c>, Error> {
    let Job { context, options, machine, .. } = job;
    trace::mark_constant_samplers(&program.module);
    let builtins = job.link(&program)?;
    program.module = trace::to_pointers(context, program.module, spir)?;
    let kernels = job.signatures(&program)?;
    // The calls that clforge itself has added do not yet have SPIR's convention.
    for (_, call) in program.module.get_functions().flat_map(calls) {
        if let Some(callee) = call.get_called_fn_value() {
            call.set_call_convention(callee.get_call_conventions());
        }
    }

    let Program { module, kernel_names, .. } = program;
    let entries: HashSet<_> = kernel_names.iter().map(|name| linkage::own_symbol(name)).collect();
    let mut out_of_line = inline::plan(&module, &builtins, options.inlining);
    for function in trace::carriers(&module) {
        out_of_line.remove(&name(function));
        inline::force(function);
    }
    // Clang emits a kernel as a stub that calls its body.
    let body = |kernel| own_function(&module, &format!("__clang_ocl_kern_imp_{kernel}")).ok();
    kernel_names.iter().filter_map(body).for_each(inline::force);
    machine.claim_functions(&module);
    linkage::keep_only(&module, machine, |symbol| {
        entries.contains(symbol) || out_of_line.contains(symbol)
    })?;
    bind(&module, trace::follow(&module, machine, spir, &kernels)?)?;

    describe_intrinsics(&module);
    machine.run(&module, "always-inline,default<O2>", Vectorize::No)?;
    round_correctly(&module)?;
    describe_intrinsics(&module);
    check_fences(&module, spir)?;
    module.strip_debug_info();
    kernels.iter().try_for_each(|kernel| finish_kernel(&module, kernel))?;
    Ok((module, kernels))
}

/// The arguments of a call.
fn arguments(call: InstructionValue<'_>) -> Vec<BasicValueEnum<'_>> {
    let operands = 0..call.get_num_operands().saturating_sub(1);
    operands.filter_map(|index| call.get_operand(index)?.value()).collect()
}

/// An error at the place in the source that `instruction` came from.
fn refuse(spir: &SpirModule, instruction: InstructionValue, cause: &str) -> Error {
    let place = crate::ffi::place_in_source(instruction).unwrap_or_else(|| spir.name().into());
    Error::Unsupported(format!("{place}: {cause}"))
}

/// Their operands become bits of the instruction.
fn check_fences(module: &Module, spir: &SpirModule) -> Result<(), Error> {
    let is_constant =
        |value: &BasicValueEnum| value.is_int_value() && value.into_int_value().is_const();
    for (instruction, call) in module.get_functions().flat_map(calls) {
        let callee = call.get_called_fn_value().map(name).unwrap_or_default();
        let is_fence = callee.starts_with(INTRINSIC) && callee.ends_with("memoryfence");
        if is_fence && !arguments(instruction).iter().all(is_constant) {
            return Err(refuse(spir, instruction, "the arguments of a fence must be constants"));
        }
    }
    Ok(())
}

/// IGC would choose how many lanes a thread has, where the library counts on the size of a sub-group.
fn finish_kernel(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let function = own_function(module, &kernel.name)?;
    remove_attribute(function, "alwaysinline");
    let sees_lanes = |symbol: String| {
        let stem = symbol.strip_prefix(INTRINSIC).unwrap_or_default();
        ["Wave", "wave", "simdLaneId"].iter().any(|start| stem.starts_with(start))
    };
    if crate::passes::reachable([function]).into_iter().map(name).any(sees_lanes) {
        ffi::attach_number(function, "intel_reqd_sub_group_size", abi::SUB_GROUP_SIZE);
    }
    Ok(())
}
