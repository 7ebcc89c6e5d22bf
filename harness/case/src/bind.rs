//! Binds a test's `arg_in` and `arg_out` values to the parameters of a kernel.

use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_check::values::pack;
use clforge_runtime::Argument;

use crate::image;
use crate::parse::Test;
use crate::value::{Array, Data, Spec, Value};

fn specs(test: &Test) -> impl Iterator<Item = &Spec> {
    test.inputs.iter().chain(&test.outputs)
}

pub(crate) fn arguments(test: &Test, kernel: &Kernel) -> Result<Vec<Argument>, String> {
    if let Some(spec) = specs(test).find(|spec| spec.index >= kernel.parameters.len()) {
        return Err(format!(
            "{} has no argument {}: it takes {}, counted from 0",
            kernel.name,
            spec.index,
            kernel.parameters.len()
        ));
    }
    let argument = |(index, kind): (usize, ParameterKind)| {
        let spec = specs(test)
            .find(|spec| spec.index == index)
            .ok_or_else(|| format!("argument {index} of {} is not given", kernel.name))?;
        let read_back = test.outputs.iter().any(|output| output.index == index);
        let is_input = test.inputs.iter().any(|input| input.index == index);
        let bytes = |array: &Array| {
            if is_input {
                pack(array.ty, &array.lanes())
            } else {
                vec![Argument::UNSET; array.size()]
            }
        };
        Ok(match &spec.value {
            Value::Plain(array @ Array { data: Data::Null, .. })
            | Value::Buffer(array @ Array { data: Data::Null, .. }) => match kind {
                // piglit's tester passes the size of a `cl_mem`, whatever the file says.
                ParameterKind::Local if matches!(spec.value, Value::Buffer(_)) => {
                    Argument::Local(8)
                }
                ParameterKind::Local => Argument::Local(array.size()),
                _ if read_back => {
                    return Err(format!("argument {index} is NULL, so it cannot be an output"));
                }
                _ => Argument::Null,
            },
            Value::Plain(array) => Argument::Value(bytes(array)),
            Value::Buffer(array) => {
                Argument::Buffer { bytes: bytes(array), alignment: abi::MAX_ALIGNMENT, read_back }
            }
            Value::Image(array, layout) => Argument::Image {
                layout: *layout,
                pixels: image::spread(layout, array.ty, &bytes(array)),
                read_back,
            },
            &Value::Within { argument, offset, size } => {
                Argument::Within { argument, offset, size }
            }
            Value::Local(size) => Argument::Local(*size),
            Value::Sampler(sampler) => Argument::Sampler(*sampler),
        })
    };
    kernel.parameters.iter().map(|parameter| parameter.kind).enumerate().map(argument).collect()
}
