//! Finds the kernels, and what each takes.

use clforge_catalog::image::Shape;
use clforge_catalog::{Kernel, Parameter, ParameterKind, Space, StackUse};
use clforge_ir::{Machine, by_value, function_metadata, is_defined, name};
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;
use inkwell::values::{BasicMetadataValueEnum, FunctionValue};

use crate::Error;

pub(crate) fn operands<'c>(
    kernel: FunctionValue<'c>,
    kind: &str,
) -> Vec<BasicMetadataValueEnum<'c>> {
    function_metadata(kernel, kind).and_then(|node| node.get_node_values()).unwrap_or_default()
}

/// Only before retargeting does the calling convention tell kernels from other functions.
pub(crate) fn kernel_names(module: &Module) -> Vec<String> {
    let is_kernel =
        |f: &FunctionValue| f.get_call_conventions() == LLVMCallConv::LLVMSPIRKERNELCallConv as u32;
    module
        .get_functions()
        .filter(|&function| is_defined(function))
        .filter(is_kernel)
        .map(name)
        .collect()
}

pub(crate) fn of(module: &Module, machine: &Machine, name: &str) -> Result<Kernel, Error> {
    let function = super::own_function(module, name)?;
    let operands = |kind| operands(function, kind);
    let (spaces, spellings, bases) = (
        operands("kernel_arg_addr_space"),
        operands("kernel_arg_type"),
        operands("kernel_arg_base_type"),
    );

    let parameter = |(index, value): (usize, inkwell::values::BasicValueEnum)| {
        let base = text(bases.get(index)?)?;
        let space = number(spaces.get(index)?)?;
        let kind = match by_value(function, index as u32) {
            Some(ty) => ParameterKind::Value(machine.size_of(&ty)),
            None if !value.is_pointer_value() => {
                ParameterKind::Value(machine.size_of(&value.get_type()))
            }
            None if base == "sampler_t" => ParameterKind::Sampler,
            None if space == Space::Local as u64 => ParameterKind::Local,
            None => Shape::ALL
                .into_iter()
                .find(|shape| base.strip_suffix("_t") == Some(shape.name()))
                .map_or(ParameterKind::Buffer, ParameterKind::Image),
        };
        Some(Parameter { kind, type_name: text(spellings.get(index)?)? })
    };
    let parameters = function.get_param_iter().enumerate().map(parameter).collect::<Option<_>>();
    let parameters = parameters.ok_or_else(|| {
        Error::Unsupported(format!("the kernel {name} lacks its kernel_arg_addr_space, kernel_arg_type or kernel_arg_base_type metadata"))
    })?;
    let required: Vec<_> = operands("reqd_work_group_size").iter().filter_map(number).collect();
    Ok(Kernel {
        name: name.into(),
        parameters,
        local_size: 0,
        prints: false,
        required_group_size: required.try_into().ok(),
        stack: StackUse::default(),
    })
}

pub(crate) fn number(operand: &BasicMetadataValueEnum) -> Option<u64> {
    if let BasicMetadataValueEnum::IntValue(value) = operand {
        value.get_zero_extended_constant()
    } else {
        None
    }
}

pub(crate) fn text(operand: &BasicMetadataValueEnum) -> Option<String> {
    let BasicMetadataValueEnum::MetadataValue(node) = operand else { return None };
    Some(String::from_utf8_lossy(node.get_string_value()?).into_owned())
}
