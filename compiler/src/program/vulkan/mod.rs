//! The steps for SPIR-V's Vulkan flavour.
//!
//! A shader has no addresses, no vectors past four lanes, and no promise of how it divides. So the program becomes
//! scalar code on integers and floats, which reaches memory by the word through small functions.

mod arithmetic;
mod entry;
mod ffi;
mod finish;
mod halves;
mod lanes;
mod memory;
mod places;
mod pointers;
mod resources;

use clforge_catalog::{Artifact, Kernel, abi};
use clforge_ir::{
    Machine, Vectorize, attribute, has_attribute, is_defined, name, remove_attribute,
};
use clforge_kernel_lib::Unit;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use rspirv::binary::{Assemble, Disassemble};

use super::spirv::back_end;
use super::spirv::legalize::{instructions, legalize};
use super::{Emit, Job, Program};
use crate::ffi::{Before, Opcode};
use crate::passes::{inline, linkage, locals, retarget};
use crate::{Error, SpirModule};

/// With a later version the back end gives dot products to instructions that few devices have.
const TRIPLE: &str = "spirv1.5-unknown-vulkan1.2-compute";

const SCALARIZE: &str =
    "function(scalarizer,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce)";
/// The back end's own structurizer is sure only of nested conditions, and of loops with one exit.
const STRUCTURIZE: &str =
    "function(lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg,dce)";

fn lacks(what: impl Into<String>, reason: &str) -> Error {
    Error::Lacks { target: "vulkan", what: what.into(), reason: reason.into() }
}

pub(super) fn compile<'c>(
    job: &Job<'_, 'c>,
    _: &SpirModule,
    program: Program<'c>,
) -> Result<Artifact, Error> {
    let Job { options, machine, .. } = job;
    let (module, kernels) = flatten(job, program)?;

    let mut resources = places::name(&module)?;
    memory::split_into_words(&module, &mut resources)?;
    pointers::eliminate(&module, machine)?;
    lanes::repack(&module)?;
    machine.run(&module, SCALARIZE, Vectorize::No)?;
    legalize(&module, machine)?;
    halves::compute_in_floats(&module)?;
    arithmetic::pin_down(&module)?;
    resources.define(&module)?;

    structurize(&module, machine)?;
    Machine::with(options.target, TRIPLE, "")?.adopt(&module);
    let code = match options.emit {
        Emit::Ir | Emit::Bitcode => job.emit(&module)?,
        Emit::Assembly => (generate(&module)?.disassemble() + "\n").into(),
        Emit::Object => {
            generate(&module)?.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
        }
    };
    Ok(Artifact { code, kernels })
}

fn is_entry(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol(""))
}

/// Links and optimises. Only the library's functions of scalars remain beside the entry points.
fn flatten<'c>(
    job: &Job<'_, 'c>,
    mut program: Program<'c>,
) -> Result<(Module<'c>, Vec<Kernel>), Error> {
    let Job { context, machine, build, .. } = job;
    if program.prints {
        return Err(lacks("printf", "a shader has no buffer to print into"));
    }
    job.link(&program)?;
    for unit in Unit::LIBM {
        clforge_ir::link_needed(&program.module, &build.shard(unit)?)?;
    }
    let local_variables = locals::names(&program.module);
    program.module = retarget::to_one_space(context, program.module)?;
    let mut kernels = job.signatures(&program)?;
    let module = program.module;
    locals::place(&module, places::local_memory, machine, &local_variables, &mut kernels)?;

    let is_helper = |symbol: &str| {
        symbol.starts_with(arithmetic::HELPER_PREFIX) || linkage::is_code_generator_helper(symbol)
    };
    let may_stay = |function| {
        let is_slow_path = has_attribute(function, AttributeLoc::Function, "noinline")
            && !name(function).ends_with(&linkage::own_symbol(""));
        (is_slow_path || is_helper(&name(function))) && ffi::takes_only_scalars(function)
    };
    let functions = || module.get_functions().filter(|&function| is_defined(function));
    functions().for_each(|f| if may_stay(f) { inline::forbid(f) } else { inline::force(f) });
    entry::add_all(&module, &kernels)?;
    machine.claim_functions(&module);
    clforge_ir::verify(&module)?;
    linkage::keep_only(&module, machine, |symbol| {
        is_entry(symbol) || is_helper(symbol) || symbol.starts_with(memory::LOOP_PREFIX)
    })?;
    machine.run(&module, "always-inline,default<O2>", Vectorize::No)?;

    memory::copy_in_loops(&module);
    linkage::keep_only(&module, machine, |symbol| is_entry(symbol) || is_helper(symbol))?;
    machine.run(&module, "always-inline,globaldce", Vectorize::No)?;
    if let Some(left) = functions().find(|&f| !is_entry(&name(f)) && !may_stay(f)) {
        let symbol = name(left);
        let own = symbol.strip_suffix(&linkage::own_symbol("")).unwrap_or(&symbol);
        return Err(lacks(
            format!("recursion, or address, of the function {own}"),
            "a shader has no stack and no function pointers",
        ));
    }
    Ok((module, kernels))
}

fn structurize(module: &Module, machine: &Machine) -> Result<(), Error> {
    linkage::keep_only(module, machine, is_entry)?;
    for end in instructions(module) {
        if end.opcode() == Some(Opcode::LLVMUnreachable) {
            Before::new(module, end).leave(end);
            end.erase(None);
        }
    }
    machine.run(module, STRUCTURIZE, Vectorize::No)?;
    Ok(clforge_ir::verify(module)?)
}

fn generate(module: &Module) -> Result<rspirv::dr::Module, Error> {
    // The code generator's own passes would undo the structure.
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        inline::forbid(function);
        ["minsize", "optsize"].into_iter().for_each(|wish| remove_attribute(function, wish));
        function.add_attribute(AttributeLoc::Function, attribute(module.get_context(), "optnone"));
    }
    finish::disguise_exchanges(module);
    finish::complete(&back_end::generate(module)?.bytes())
}
