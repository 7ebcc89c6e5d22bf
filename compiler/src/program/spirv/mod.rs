//! The steps for SPIR-V's OpenCL flavour.

mod atomics;
pub(super) mod back_end;
mod instructions;
mod intrinsics;
pub(super) mod legalize;
mod widths;

use clforge_catalog::{Artifact, Kernel};
use clforge_ir::{Machine, Vectorize, is_defined, name};
use inkwell::module::{Linkage, Module};
use rspirv::binary::Disassemble;

pub(super) use legalize::legalize;

use super::{Emit, Job, Program};
use crate::passes::{inline, linkage, own_function, retarget, signature};
use crate::spirv::words;
use crate::{Error, SpirModule};

pub(super) fn compile<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    program: Program<'c>,
) -> Result<Artifact, Error> {
    let Job { context, options, machine, .. } = job;
    let prints = program.module.get_function("printf").is_some();
    let with_pointers = retarget::to_cpu(context, program.module.clone())?;
    let kernel =
        |name: &String| Ok(Kernel { prints, ..signature::of(&with_pointers, machine, name)? });
    let kernels = program.kernel_names.iter().map(kernel).collect::<Result<_, Error>>()?;

    let builtins = job.link(&program)?;
    let Program { module, kernel_names, .. } = program;
    if let Some(call) =
        legalize::instructions(&module).into_iter().find(|call| call.is_mistyped_call())
    {
        return Err(Error::Unsupported(format!(
            "{} calls {} with other types than clang 22 gives it",
            spir.name(),
            call.callee().unwrap_or_default()
        )));
    }
    let out_of_line = inline::plan(&module, &builtins, options.inlining);
    // Clang emits a kernel as a stub that calls its body.
    let body = |kernel| own_function(&module, &format!("__clang_ocl_kern_imp_{kernel}")).ok();
    kernel_names.iter().filter_map(body).for_each(inline::force);
    machine.claim_functions(&module);
    linkage::keep_only(&module, machine, |symbol| {
        out_of_line.contains(symbol)
            || kernel_names.iter().any(|name| linkage::own_symbol(name) == symbol)
    })?;
    machine.run(&module, "always-inline,default<O2>", Vectorize::No)?;
    for kernel in &kernel_names {
        own_function(&module, kernel)?.as_global_value().set_name(kernel);
    }
    Ok(Artifact { code: generate(&module, machine, options.emit)?, kernels })
}

/// From a linked and optimised module, whose kernels have their final names, to a `.spv` module or another form.
/// The machine's triple sets the version of SPIR-V. A function that is only declared is imported, unless it is one
/// of SPIR-V's instructions or an OpenCL builtin that the back end knows.
pub(super) fn generate(module: &Module, machine: &Machine, emit: Emit) -> Result<Vec<u8>, Error> {
    machine.adopt(module);
    // A consumer would take a function with a builtin's name for its own.
    let kernels = signature::kernel_names(module);
    for function in module.get_functions().filter(|&f| is_defined(f) && !kernels.contains(&name(f)))
    {
        function.set_linkage(Linkage::Internal);
        function
            .as_global_value()
            .set_name(&format!("f_{}", name(function).replace(['.', '_'], "")));
    }
    atomics::spell_out(module, machine)?;
    legalize::compare_addresses(module)?;
    legalize::widen_joined_masks(module)?;
    legalize(module, machine)?;
    match emit {
        Emit::Ir => return Ok(module.print_to_string().to_bytes().to_vec()),
        Emit::Bitcode => return Ok(clforge_ir::bitcode(module)),
        Emit::Object | Emit::Assembly => {}
    }
    instructions::hide(module);
    let mut words = back_end::generate(module)?;
    instructions::reveal(&mut words)?;
    if emit == Emit::Object {
        return Ok(words.bytes());
    }
    let module = rspirv::dr::load_bytes(words.bytes()).map_err(|cause| {
        Error::Unsupported(format!("rspirv cannot disassemble the module: {cause}"))
    })?;
    Ok((module.disassemble() + "\n").into())
}
