//! The steps for a GPU, where each work-item is a thread.

use clforge_ir::Vectorize;

use super::{Finished, Inlining, Job, Program};
use crate::Error;
use crate::passes::{entry, grid, inline, linkage, locals, retarget, stock, work_item};

pub(super) fn finish<'c>(
    job: &Job<'_, 'c>,
    mut program: Program<'c>,
) -> Result<Finished<'c>, Error> {
    let Job { context, options, machine, build, .. } = job;
    program.module = retarget::to_nvptx(context, program.module)?;
    let builtins = job.link(&program)?;
    let local_variables = locals::names(&program.module);
    program.module = retarget::merge_nvptx_spaces(context, program.module)?;
    let mut kernels = job.signatures(&program)?;

    let Program { module, kernel_names, .. } = program;
    // Only the dynamic shared memory can be larger than 48 KiB.
    locals::place(&module, grid::local_memory, machine, &local_variables, &mut kernels)?;
    // Only now do the calls and the wrappers agree on their convention.
    if options.inlining == Inlining::Stock {
        stock::optimize(&module, build)?;
    }
    work_item::pass_as_parameter(&module, &kernel_names)?;
    let out_of_line = inline::plan(&module, &builtins, options.inlining);
    kernels.iter().try_for_each(|kernel| grid::add_entry(&module, kernel))?;
    machine.claim_functions(&module);
    clforge_ir::verify(&module)?;
    linkage::keep_only(&module, machine, |symbol| {
        entry::is_exported(symbol) || out_of_line.contains(symbol)
    })?;
    machine.run(&module, "always-inline,default<O3>", Vectorize::No)?;
    Ok((module, kernels))
}
