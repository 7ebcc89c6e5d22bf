//! Sets the arguments of a kernel, and the memory that it reaches through other pointers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use clforge_catalog::{Parameter, ParameterKind};
use clforge_runtime::Argument;

use super::Kernel;
use super::binding::Binding;
use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::Host;
use crate::handle;
use crate::info::unknown;
use crate::memory::Memory;
use crate::sampler::Sampler;

fn parameter(kernel: &Kernel, index: usize) -> Result<&Parameter> {
    let parameter = kernel.interface().kernel.parameters.get(index);
    parameter.or_fail(CL_INVALID_ARG_INDEX, "the kernel has no such argument")
}

pub(crate) fn set(kernel: Arc<Kernel>, index: u32, size: usize, value: Host) -> Result {
    let (interface, index) = (kernel.interface(), index as usize);
    let parameter = parameter(&kernel, index)?;
    let expected = match parameter.kind {
        ParameterKind::Value(size) => size,
        ParameterKind::Local => size,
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

/// Implements `clSetKernelArgSVMPointer` and `clSetKernelArgMemPointerINTEL`.
pub(crate) fn set_pointer(kernel: Arc<Kernel>, index: u32, pointer: Host) -> Result {
    let takes_one = parameter(&kernel, index as usize)?.kind == ParameterKind::Buffer;
    ensure(takes_one, CL_INVALID_ARG_VALUE, "the argument is no global or constant pointer")?;
    kernel.arguments.lock()[index as usize] = Some(match pointer.is_null() {
        true => Binding::Plain(Argument::Null),
        false => Binding::Pointer(pointer),
    });
    Ok(())
}

/// Implements `clSetKernelExecInfo`. A kernel can reach all memory anyway, so only a blocking free needs to know.
pub(crate) fn set_execution_info(
    kernel: Arc<Kernel>,
    name: u32,
    size: usize,
    value: Host,
) -> Result {
    let is_valid = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
            size.is_multiple_of(size_of::<usize>()) && (size == 0 || !value.is_null())
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
        | CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => {
            size == size_of::<cl_bool>() && !value.is_null()
        }
        _ => return unknown(name),
    };
    ensure(is_valid, CL_INVALID_VALUE, "the value is null, or has the wrong size")?;
    if size > 0 && value.bytes(size)?.to_vec().iter().any(|&byte| byte != 0) {
        kernel.has_indirect_access.store(true, Ordering::Relaxed);
    }
    Ok(())
}
