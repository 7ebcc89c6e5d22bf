//! Implements `clSetKernelArg`.

use std::sync::Arc;

use clforge_catalog::ParameterKind;
use clforge_runtime::Argument;

use super::Kernel;
use super::binding::Binding;
use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::Host;
use crate::handle;
use crate::memory::Memory;
use crate::sampler::Sampler;

pub(crate) fn set(kernel: Arc<Kernel>, index: u32, size: usize, value: Host) -> Result {
    let (interface, index) = (kernel.interface(), index as usize);
    let parameter = interface.kernel.parameters.get(index);
    let parameter = parameter.or_fail(CL_INVALID_ARG_INDEX, "the kernel has no such argument")?;
    let expected = match parameter.kind {
        ParameterKind::Value(size) => size,
        ParameterKind::Local => size.max(1),
        _ => size_of::<cl_mem>(),
    };
    if size != expected {
        let (name, ty) = (&interface.kernel.name, &parameter.type_name);
        let cause =
            format!("argument {index} of {name} has the type {ty}, which {size} bytes are not");
        return Err(Error::new(CL_INVALID_ARG_SIZE, cause));
    }
    let (context, address) = (&kernel.program.context, || value.value().unwrap_or(0));
    let argument = match parameter.kind {
        ParameterKind::Value(_) => {
            ensure(!value.is_null(), CL_INVALID_ARG_VALUE, "the value's pointer is null")?;
            Binding::Plain(Argument::Value(value.bytes(size)?.to_vec()))
        }
        ParameterKind::Local => {
            ensure(value.is_null(), CL_INVALID_ARG_VALUE, "local memory has a size and no value")?;
            Binding::Plain(Argument::Local(size))
        }
        ParameterKind::Sampler => {
            let sampler = handle::find::<Sampler>(address())?;
            context.owns(&sampler)?;
            Binding::Plain(Argument::Sampler(sampler.value))
        }
        ParameterKind::Buffer if address() == 0 => Binding::Plain(Argument::Null),
        kind => {
            let memory = handle::find::<Memory>(address())?;
            context.owns(&memory)?;
            let given = memory
                .layout
                .map_or(ParameterKind::Buffer, |layout| ParameterKind::Image(layout.shape));
            ensure(
                given == kind,
                CL_INVALID_MEM_OBJECT,
                "the object is not of the argument's type",
            )?;
            let bans = match interface.declared[index].access.as_str() {
                "read_only" => CL_MEM_WRITE_ONLY,
                "write_only" => CL_MEM_READ_ONLY,
                _ => 0,
            };
            let cause = "the image's flags forbid the argument's access";
            ensure(!memory.flags.has(bans), CL_INVALID_ARG_VALUE, cause)?;
            Binding::Memory(Arc::downgrade(&memory))
        }
    };
    kernel.arguments.lock()[index] = Some(argument);
    Ok(())
}
