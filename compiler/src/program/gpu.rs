//! The steps for NVIDIA's and AMD's GPUs, where each work-item is a thread.

use clforge_catalog::Arch;
use clforge_ir::Vectorize;
use inkwell::llvm_sys::LLVMCallConv::{LLVMCCallConv, LLVMSPIRFUNCCallConv};

use super::{Finished, Inlining, Job, Program};
use crate::Error;
use crate::passes::{entry, grid, inline, linkage, locals, retarget, scratch, stock, work_item};

/// A program that has met the library, the builtins that it calls, and its `local` variables.
type Linked<'c> = (Program<'c>, Vec<String>, Vec<String>);

fn link_nvptx<'c>(job: &Job<'_, 'c>, mut program: Program<'c>) -> Result<Linked<'c>, Error> {
    program.module = retarget::to_nvptx(job.context, program.module)?;
    let builtins = job.link(&program)?;
    let local_variables = locals::names(&program.module);
    program.module = retarget::merge_nvptx_spaces(job.context, program.module)?;
    Ok((program, builtins, local_variables))
}

fn link_amdgcn<'c>(job: &Job<'_, 'c>, mut program: Program<'c>) -> Result<Linked<'c>, Error> {
    let mut local_variables = locals::names(&program.module);
    program.module = retarget::to_amdgcn(job.context, program.module)?;
    job.machine.adopt(&program.module);
    let builtins = job.link(&program)?;
    local_variables.extend(locals::names(&program.module));
    for function in program.module.get_functions() {
        if function.get_call_conventions() == LLVMSPIRFUNCCallConv as u32 {
            function.set_call_conventions(LLVMCCallConv as u32);
        }
    }
    Ok((program, builtins, local_variables))
}

pub(super) fn finish<'c>(job: &Job<'_, 'c>, program: Program<'c>) -> Result<Finished<'c>, Error> {
    let Job { options, machine, build, .. } = job;
    let arch = options.target.arch;
    let link = if arch == Arch::Amdgcn { link_amdgcn } else { link_nvptx };
    let (program, builtins, local_variables) = link(job, program)?;
    let mut kernels = job.signatures(&program)?;

    let Program { module, kernel_names, .. } = program;
    // On NVIDIA's, only the dynamic shared memory can be larger than 48 KiB.
    locals::place(&module, grid::local_memory, machine, &local_variables, &mut kernels)?;
    work_item::pass_as_parameter(&module, &kernel_names)?;
    let out_of_line = inline::plan(&module, &builtins, options.inlining);
    kernels.iter().try_for_each(|kernel| grid::add_entry(&module, kernel, arch))?;
    if arch == Arch::Amdgcn {
        scratch::place(&module)?;
    }
    // Only now do the calls and the wrappers agree on their convention.
    if options.inlining == Inlining::Stock {
        stock::optimize(&module, build)?;
    }
    machine.claim_functions(&module);
    clforge_ir::verify(&module)?;
    linkage::keep_only(&module, machine, |symbol| {
        entry::is_exported(symbol) || out_of_line.contains(symbol)
    })?;
    machine.run(&module, "always-inline,default<O3>", Vectorize::No)?;
    Ok((module, kernels))
}
