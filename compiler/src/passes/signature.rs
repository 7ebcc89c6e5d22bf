//! Finds the kernels, and reads what each takes from its parameters and its metadata.
//!
//! For example, `kernel void k(global int *p, local int *t, float4 x)` takes a buffer, local memory and a value of 16
//! bytes.

use clforge_catalog::image::Shape;
use clforge_catalog::{Kernel, Parameter, ParameterKind, Space, StackUse};
use clforge_ir::calling_convention::SPIR_KERNEL;
use clforge_ir::{Function, Machine, Module, Value, by_value, is_defined, name, value_of};

use crate::Error;
use crate::pipeline::{Compilation, Pass};

pub(crate) const PASS: Pass = Pass::new("read-signatures", read_all);

pub(crate) fn read_all(c: &mut Compilation) -> Result<(), Error> {
    let kernel =
        |name: &String| Ok(Kernel { prints: c.prints, ..of(&c.module, &c.machine, name)? });
    c.kernels = c.kernel_names.iter().map(kernel).collect::<Result<_, Error>>()?;
    Ok(())
}

/// The names of a module's kernels. Only before retargeting does the calling convention tell kernels from other
/// functions.
pub(crate) fn kernel_names(module: &Module) -> Vec<String> {
    let is_kernel = |f: &Function| f.get_call_conventions() == SPIR_KERNEL;
    module
        .get_functions()
        .filter(|&function| is_defined(function))
        .filter(is_kernel)
        .map(name)
        .collect()
}

pub(crate) fn of(module: &Module, machine: &Machine, name: &str) -> Result<Kernel, Error> {
    let function = super::own_function(module, name)?;
    let operands = |kind| value_of(function).metadata_operands(kind);
    let (spaces, spellings, bases) = (
        operands("kernel_arg_addr_space"),
        operands("kernel_arg_type"),
        operands("kernel_arg_base_type"),
    );

    let parameter = |(index, value): (usize, Value)| {
        let base = bases.get(index)?.text()?;
        let space = spaces.get(index)?.number()?;
        let kind = match by_value(function, index) {
            Some(ty) => ParameterKind::Value(machine.size_of(ty)),
            None if !value.ty().is_pointer() && value.ty().extension_name().is_none() => {
                ParameterKind::Value(machine.size_of(value.ty()))
            }
            None if base == "sampler_t" => ParameterKind::Sampler,
            None if space == Space::Local as u64 => ParameterKind::Local,
            None => Shape::ALL
                .into_iter()
                .find(|shape| base.strip_suffix("_t") == Some(shape.name()))
                .map_or(ParameterKind::Buffer, ParameterKind::Image),
        };
        Some(Parameter { kind, type_name: spellings.get(index)?.text()? })
    };
    let parameters = clforge_ir::parameters(function)
        .into_iter()
        .enumerate()
        .map(parameter)
        .collect::<Option<_>>();
    let parameters = parameters.ok_or_else(|| {
        Error::Unsupported(format!("the kernel {name} lacks its kernel_arg_addr_space, kernel_arg_type or kernel_arg_base_type metadata"))
    })?;
    let required: Vec<_> =
        operands("reqd_work_group_size").iter().filter_map(|size| size.number()).collect();
    Ok(Kernel {
        name: name.into(),
        parameters,
        local_size: 0,
        prints: false,
        required_group_size: required.try_into().ok(),
        stack: StackUse::default(),
        vectorization: None,
        ignores_groups: false,
    })
}
