//! Makes a GPU's finished module into a program that a processor can run: its intrinsics become calls of a
//! model, and each entry point gets a kernel that calls it as the GPU's runtime would.

use clforge_catalog::{Extension, Kernel, ParameterKind, Target, abi};
use clforge_ir::abi::function_type;
use clforge_ir::{Machine, Vectorize, name};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{Linkage, Module};
use inkwell::types::AnyType;
use inkwell::values::FunctionValue;

use super::grid::DYNAMIC_MEMORY;
use super::{function, inline, linkage, stand_in};
use crate::Error;

/// The model's function that fills the last argument of an entry point.
const DESCRIBE_GRID: &str = "model_describe_grid";

fn gpu_symbol(name: &str) -> String {
    format!("{name}.gpu")
}

pub(crate) fn adapt<'c>(
    module: &Module<'c>,
    host: &Machine,
    target: &Target,
    kernels: &[Kernel],
    model: Module<'c>,
) -> Result<(), Error> {
    // The builtins that the GPU's code holds must not meet those that the model calls.
    linkage::rename_definitions(module, gpu_symbol);
    let is_modelled = |&function: &FunctionValue| {
        name(function).starts_with(target.arch.intrinsic_prefix())
            || (name(function).starts_with("llvm.") && stand_in::find(&model, function).is_some())
    };
    let is_on_vectors = |function: FunctionValue| {
        !name(function).starts_with(target.arch.intrinsic_prefix())
            && function.get_type().get_return_type().is_some_and(|ty| ty.is_vector_type())
    };
    if module.get_functions().filter(is_modelled).any(is_on_vectors) {
        host.claim_functions(module);
        host.run(module, "function(scalarizer)", Vectorize::No)?;
    }
    let intrinsics: Vec<_> = module.get_functions().filter(is_modelled).collect();
    for intrinsic in intrinsics {
        let Some(own) = stand_in::find(&model, intrinsic) else {
            let intrinsic = name(intrinsic);
            return Err(Error::Unsupported(format!("the model of {target} lacks {intrinsic}")));
        };
        stand_in::replace_calls(module, intrinsic, own)?;
    }
    host.adopt(module);
    host.adopt(&model);
    clforge_ir::link(module, model)?;
    kernels.iter().try_for_each(|kernel| add_kernel(module, kernel))?;
    linkage::keep_only(module, host, |symbol| {
        kernels.iter().any(|kernel| symbol == linkage::own_symbol(&kernel.name))
    })
}

/// The signature of the kernel that [`adapt`] adds.
pub(crate) fn on_host(kernel: &Kernel, target: &Target) -> Kernel {
    // The one `local` variable that is left is the GPU's shared memory, which must lie at the start.
    let mut kernel = Kernel { local_size: 0, ..kernel.clone() };
    // A processor's kernel would copy the descriptor, and AMD's are longer than its own.
    for parameter in kernel.parameters.iter_mut().filter(|_| target.has(Extension::AmdImages)) {
        if let ParameterKind::Image(_) = parameter.kind {
            parameter.kind = ParameterKind::Value(size_of::<u64>() as _);
        }
    }
    kernel
}

fn add_kernel(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (context, entry) =
        (module.get_context(), function(module, &gpu_symbol(&abi::ptx_entry(&kernel.name)))?);
    entry.set_call_conventions(LLVMCallConv::LLVMCCallConv as u32);
    inline::force(entry);
    let (word, mut types) = (context.i64_type(), entry.get_type().get_param_types());
    let is_local = |index: usize| kernel.parameters[index].kind == ParameterKind::Local;
    let grid_type = types.pop().map(|ty| ty.into_pointer_type());
    let pointer = context.ptr_type(Default::default());
    (0..types.len())
        .filter(|&index| is_local(index))
        .for_each(|index| types[index] = pointer.into());
    let outer = module.add_function(
        &linkage::own_symbol(&kernel.name),
        function_type(context, None, &types),
        None,
    );

    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(outer, ""));
    let grid = builder.build_alloca(word.array_type(size_of::<abi::WorkItem>() as u32 / 8), "")?;
    let describe = function(module, DESCRIBE_GRID)?;
    builder
        .build_call(describe, &[grid.into()], "")?
        .set_call_convention(describe.get_call_conventions());
    let memory = module.get_global(DYNAMIC_MEMORY).inspect(|memory| {
        memory.set_initializer(&context.i8_type().array_type(0).const_zero());
        memory.set_linkage(Linkage::Internal);
    });
    let mut arguments = Vec::new();
    for (index, value) in outer.get_param_iter().enumerate() {
        arguments.push(match memory.filter(|_| is_local(index)) {
            Some(memory) => {
                let [at, start] = [value.into_pointer_value(), memory.as_pointer_value()]
                    .map(|address| builder.build_ptr_to_int(address, word, ""));
                builder.build_int_sub(at?, start?, "")?.into()
            }
            // Nothing uses it.
            None if is_local(index) => word.const_zero().into(),
            None => value.into(),
        });
    }
    arguments.push(builder.build_pointer_cast(grid, grid_type.unwrap_or(pointer), "")?.into());
    let call = builder.build_call(entry, &arguments, "")?;
    for index in 0..entry.count_params() {
        for kept in entry.attributes(AttributeLoc::Param(index)) {
            call.add_attribute(AttributeLoc::Param(index), kept);
        }
        if let Some(ty) =
            clforge_ir::by_value(entry, index).filter(|_| index < outer.count_params())
        {
            let (place, id) = (AttributeLoc::Param(index), Attribute::get_named_enum_kind_id);
            let byval = context.create_type_attribute(id("byval"), ty.as_any_type_enum());
            for kept in [byval].into_iter().chain(entry.get_enum_attribute(place, id("align"))) {
                outer.add_attribute(place, kept);
            }
        }
    }
    builder.build_return(None)?;
    Ok(())
}
