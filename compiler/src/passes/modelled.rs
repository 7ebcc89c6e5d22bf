//! Makes a GPU's finished module into a program that a processor can run: its intrinsics become calls of a
//! model, and each entry point gets a kernel that calls it as the GPU's runtime would.

use clforge_catalog::{Kernel, ParameterKind, Target, abi};
use clforge_ir::abi::{function_type, vector_type};
use clforge_ir::{Machine, calls, delete_function, name, replace_uses};
use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{Linkage, Module};
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AggregateValueEnum, BasicValue, FunctionValue};

use super::grid::DYNAMIC_MEMORY;
use super::{function, inline, linkage};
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
    let intrinsics: Vec<_> = module
        .get_functions()
        .filter(|&f| name(f).starts_with(target.arch.intrinsic_prefix()))
        .collect();
    for intrinsic in intrinsics {
        let symbol = name(intrinsic).replacen("llvm", "model", 1).replace('.', "_");
        if model.get_function(&symbol).is_none() {
            return Err(Error::Unsupported(format!(
                "the model of {target} lacks {}",
                name(intrinsic)
            )));
        }
        replace_calls(module, intrinsic, &symbol)?;
    }
    host.adopt(module);
    host.adopt(&model);
    clforge_ir::link(module, model)?;
    kernels.iter().try_for_each(|kernel| add_kernel(module, kernel))?;
    linkage::keep_only(module, host, |symbol| {
        kernels.iter().any(|kernel| symbol == linkage::own_symbol(&kernel.name))
    })
}

/// The model gives a struct of like members as a vector.
fn replace_calls<'c>(
    module: &Module<'c>,
    intrinsic: FunctionValue<'c>,
    symbol: &str,
) -> Result<(), Error> {
    let (context, ty) = (module.get_context(), intrinsic.get_type());
    let members = match ty.get_return_type() {
        Some(BasicTypeEnum::StructType(members)) => Some(members),
        _ => None,
    };
    let as_vector = members.and_then(|members| {
        let (first, count) = (members.get_field_type_at_index(0)?, members.count_fields() as usize);
        Some(vector_type(first, count).into())
    });
    let model = module.add_function(
        symbol,
        function_type(context, as_vector.or(ty.get_return_type()), &ty.get_param_types()),
        None,
    );
    let builder = context.create_builder();
    let sites = module
        .get_functions()
        .flat_map(calls)
        .filter(|(_, call)| call.get_called_fn_value() == Some(intrinsic));
    for (instruction, call) in sites.collect::<Vec<_>>() {
        builder.position_before(&instruction);
        let arguments = (0..call.count_arguments())
            .filter_map(|index| Some(instruction.get_operand(index)?.value()?.into()));
        let replacement = builder.build_call(model, &arguments.collect::<Vec<_>>(), "")?;
        match (members, replacement.try_as_basic_value().basic()) {
            (Some(members), Some(vector)) => {
                let mut whole = AggregateValueEnum::from(members.get_poison());
                for index in 0..members.count_fields() {
                    let lane = context.i32_type().const_int(index.into(), false);
                    whole = builder.build_insert_value(
                        whole,
                        builder.build_extract_element(vector.into_vector_value(), lane, "")?,
                        index,
                        "",
                    )?;
                }
                replace_uses(instruction, whole.as_basic_value_enum());
            }
            _ => replace_uses(instruction, replacement),
        }
        instruction.erase_from_basic_block();
    }
    delete_function(intrinsic);
    Ok(())
}

fn add_kernel(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (context, entry) =
        (module.get_context(), function(module, &gpu_symbol(&abi::ptx_entry(&kernel.name)))?);
    entry.set_call_conventions(LLVMCallConv::LLVMCCallConv as u32);
    inline::force(entry);
    let (word, mut types) = (context.i64_type(), entry.get_type().get_param_types());
    let is_local = |index: usize| kernel.parameters[index].kind == ParameterKind::Local;
    types.pop();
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
    arguments.push(grid.into());
    let call = builder.build_call(entry, &arguments, "")?;
    for index in 0..entry.count_params() {
        for kept in entry.attributes(AttributeLoc::Param(index)) {
            call.add_attribute(AttributeLoc::Param(index), kept);
        }
        if index < outer.count_params() && clforge_ir::by_value(entry, index).is_some() {
            entry
                .attributes(AttributeLoc::Param(index))
                .into_iter()
                .for_each(|kept| outer.add_attribute(AttributeLoc::Param(index), kept));
        }
    }
    builder.build_return(None)?;
    Ok(())
}
