//! Makes a GPU's finished module into a program that a CPU can run: its intrinsics become calls of a
//! model, and each entry point gets a kernel that calls it as the GPU's runtime would.

use clforge_catalog::{Artifact, Extension, Kernel, ParameterKind, Target, abi};
use clforge_ir::{
    Builder, Function, Linkage, Machine, Module, Opcode, Types, Value, add_function, by_value,
    calling_convention, calls, name, parameter_attributes, parameters, set_initializer, signature,
    value_of, value_type,
};

use super::entry::DYNAMIC_MEMORY;
use super::model_code::{Model, import};
use super::{relaxed, stand_in};
use crate::backend::cpu;
use crate::passes::{function, inline, linkage};
use crate::pipeline::Compilation;
use crate::{Error, Options};

/// The model's function that fills the last argument of an entry point.
const DESCRIBE_GRID: &str = "model_describe_grid";

/// What a symbol of the GPU's code is called beside the model.
pub(crate) fn gpu_symbol(name: &str) -> String {
    format!("{name}.gpu")
}

/// Compiles the result of a GPU's passes for the CPU of `host`.
pub(crate) fn compile(gpu: Compilation, model: &Model, host: Options) -> Result<Artifact, Error> {
    let (target, kernels) = (gpu.options.target, gpu.kernels.clone());
    let mut c = gpu.continue_for(host)?;
    adapt(&c.module, &c.machine, target, &kernels, model)?;
    c.kernels = kernels.iter().map(|kernel| on_host(kernel, target)).collect();
    Ok(Artifact { kernels, ..cpu::compile_modelled(c)? })
}

fn adapt(
    module: &Module,
    host: &Machine,
    target: &Target,
    kernels: &[Kernel],
    model: &Model,
) -> Result<(), Error> {
    let declarations = model.declarations(module)?;
    // The builtins that the GPU's code holds must not clash with those that the model calls.
    linkage::rename_definitions(module, gpu_symbol);
    relaxed::replace_operations(module, &declarations);
    let hiding =
        Vec::from_iter(module.get_functions().flat_map(calls).filter(|call| call.is_hiding()));
    hiding.into_iter().for_each(|call| call.erase(Some(call.operand(0))));
    let is_assembly = |call: &Value| call.called_function().is_none();
    if module.get_functions().flat_map(calls).any(|call| is_assembly(&call)) {
        return Err(Error::NeedsHardware("inline assembly".into()));
    }
    let is_modelled = |&function: &Function| {
        name(function).starts_with(target.arch.intrinsic_prefix())
            || (name(function).starts_with("llvm.")
                && stand_in::find(&declarations, function).is_some())
    };
    let is_on_vectors = |function: Function| {
        !name(function).starts_with(target.arch.intrinsic_prefix())
            && signature(function).result().lanes().is_some()
    };
    if module.get_functions().filter(is_modelled).any(is_on_vectors) {
        host.claim_functions(module);
        host.run(module, "function(scalarizer)")?;
    }
    let intrinsics: Vec<_> = module.get_functions().filter(is_modelled).collect();
    for intrinsic in intrinsics {
        let Some(own) = stand_in::find(&declarations, intrinsic) else {
            return Err(Error::NeedsHardware(name(intrinsic)));
        };
        stand_in::replace_calls(module, intrinsic, own)?;
    }
    host.adopt(module);
    import(module, &declarations, DESCRIBE_GRID)?;
    model.link_into(module, &declarations)?;
    kernels.iter().try_for_each(|kernel| add_kernel(module, kernel))?;
    keep_kernels(module, host, kernels)
}

/// Drops what the kernels do not use, but for the helpers of the CPU's code generator.
pub(crate) fn keep_kernels(
    module: &Module,
    host: &Machine,
    kernels: &[Kernel],
) -> Result<(), Error> {
    linkage::keep_only(module, host, |symbol| {
        linkage::is_code_generator_helper(symbol)
            || kernels.iter().any(|kernel| symbol == linkage::own_symbol(&kernel.name))
    })
}

/// The signature of the kernel that [`adapt`] adds.
fn on_host(kernel: &Kernel, target: &Target) -> Kernel {
    // The one `local` variable that is left is the GPU's shared memory, which must lie at the start.
    let mut kernel = Kernel { local_size: 0, ..kernel.clone() };
    // A CPU's kernel would copy the descriptor, and AMD's are longer than its own.
    for parameter in kernel.parameters.iter_mut().filter(|_| target.has(Extension::AmdImages)) {
        if let ParameterKind::Image(_) = parameter.kind {
            parameter.kind = ParameterKind::Value(size_of::<u64>() as _);
        }
    }
    kernel
}

fn add_kernel(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (types, entry) =
        (Types::of(module), function(module, &gpu_symbol(&abi::ptx_entry(&kernel.name)))?);
    entry.set_call_conventions(calling_convention::C);
    inline::force(entry);
    let (word, pointer, mut own_types) =
        (types.integer(64), types.pointer(0), signature(entry).parameters());
    let is_local = |index: usize| kernel.parameters[index].kind == ParameterKind::Local;
    let grid_type = own_types.pop().unwrap_or(pointer);
    (0..own_types.len())
        .filter(|&index| is_local(index))
        .for_each(|index| own_types[index] = pointer);
    let outer =
        add_function(module, &linkage::own_symbol(&kernel.name), types.void().function(&own_types));

    let build = Builder::in_new_block(outer, "");
    let grid = build.variable(word.array(size_of::<abi::WorkItem>() / 8));
    build.call_function(function(module, DESCRIBE_GRID)?, &[grid]).with_callee_convention();
    let memory = module.get_global(DYNAMIC_MEMORY).inspect(|&memory| {
        set_initializer(memory, value_type(memory).zero());
        memory.set_linkage(Linkage::Internal);
    });
    let arguments = parameters(outer).into_iter().enumerate().map(|(index, value)| match memory {
        _ if !is_local(index) => value,
        Some(memory) => {
            build.binary(Opcode::LLVMSub, build.address(value), build.address(value_of(memory)))
        }
        // The kernel does not use its local memory.
        None => word.zero(),
    });
    let mut arguments = Vec::from_iter(arguments);
    arguments.push(build.cast_pointer(grid, grid_type));
    let call = build.call_function(entry, &arguments);
    for index in 0..arguments.len() {
        let original = parameter_attributes(entry, index);
        parameter_attributes(call, index).copy_from(original);
        if let Some(ty) = by_value(entry, index).filter(|_| index < own_types.len()) {
            parameter_attributes(outer, index).set_type("byval", ty);
            original
                .number("align")
                .inspect(|&bytes| parameter_attributes(outer, index).set_number("align", bytes));
        }
    }
    build.ret(None);
    Ok(())
}
