//! Implements the queries about a kernel, its arguments, its work-groups and its sub-groups.

use std::sync::Arc;

use clforge_catalog::abi::SUB_GROUP_SIZE;
use clforge_catalog::{ParameterKind, Space};
use clforge_compiler::SUB_GROUP_SIZES;

use super::Kernel;
use crate::cl::*;
use crate::device::Device;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::Host;
use crate::info::{Value, unknown};

const LANES: usize = SUB_GROUP_SIZE as usize;

pub(crate) fn info(kernel: Arc<Kernel>, query: u32) -> Result<Value> {
    let interface = kernel.interface();
    Ok(match query {
        CL_KERNEL_FUNCTION_NAME => Value::text(&interface.kernel.name),
        CL_KERNEL_NUM_ARGS => (interface.declared.len() as u32).into(),
        CL_KERNEL_REFERENCE_COUNT => kernel.handle.references().into(),
        CL_KERNEL_CONTEXT => (&kernel.program.context).into(),
        CL_KERNEL_PROGRAM => (&kernel.program).into(),
        CL_KERNEL_ATTRIBUTES => Value::text(interface.attributes.join(" ")),
        _ => return unknown(query),
    })
}

pub(crate) fn argument_info(kernel: Arc<Kernel>, index: u32, query: u32) -> Result<Value> {
    let interface = kernel.interface();
    let found = interface.kernel.parameters.iter().zip(&interface.declared).nth(index as usize);
    let (parameter, declared) = found.or_fail(CL_INVALID_ARG_INDEX, "there is no such argument")?;
    let cause = "the program was built without -cl-kernel-arg-info";
    let name = declared.name.as_ref().or_fail(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, cause)?;
    Ok(match query {
        CL_KERNEL_ARG_NAME => Value::text(name),
        CL_KERNEL_ARG_TYPE_NAME => Value::text(&parameter.type_name),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => Value::from(match parameter.kind {
            ParameterKind::Buffer if declared.space == Space::Constant as u64 => {
                CL_KERNEL_ARG_ADDRESS_CONSTANT
            }
            ParameterKind::Buffer | ParameterKind::Image(_) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParameterKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
            ParameterKind::Value(_) | ParameterKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => Value::from(match declared.access.as_str() {
            "read_only" => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            "write_only" => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            "read_write" => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bit = |word| match word {
                "const" => CL_KERNEL_ARG_TYPE_CONST,
                "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
                "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
                _ => 0,
            };
            declared.qualifiers.split(' ').map(bit).sum::<u64>().into()
        }
        _ => return unknown(query),
    })
}

fn required_size(kernel: &Kernel) -> Option<[usize; 3]> {
    kernel.interface().kernel.required_group_size.map(|sizes| sizes.map(|size| size as usize))
}

pub(crate) fn work_group_info(
    kernel: Arc<Kernel>,
    _: Option<Arc<Device>>,
    query: u32,
) -> Result<Value> {
    Ok(match query {
        CL_KERNEL_WORK_GROUP_SIZE => kernel.max_group_size().into(),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => LANES.min(kernel.max_group_size()).into(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Value::list(&required_size(&kernel).unwrap_or([0; 3])),
        CL_KERNEL_LOCAL_MEM_SIZE => kernel.local_memory().into(),
        CL_KERNEL_SPILL_MEM_SIZE_INTEL => 0_u64.into(),
        CL_KERNEL_PRIVATE_MEM_SIZE => kernel.interface().kernel.stack.of_one_item().into(),
        _ => return unknown(query),
    })
}

pub(crate) fn sub_group_info(
    kernel: Arc<Kernel>,
    _: Option<Arc<Device>>,
    query: u32,
    size: usize,
    input: Host,
) -> Result<Value> {
    let required = kernel.interface().required_sub_group_size;
    let lanes =
        required.filter(|size| SUB_GROUP_SIZES.contains(size)).map_or(LANES, |size| size as usize);
    let product = |most: usize| {
        let is_sizes = size.is_multiple_of(size_of::<usize>())
            && (1..=most).contains(&(size / size_of::<usize>()));
        ensure(is_sizes, CL_INVALID_VALUE, "the input has the wrong size")?;
        let sizes: Vec<usize> = bytemuck::pod_collect_to_vec(&input.bytes(size)?.to_vec());
        Ok(sizes.into_iter().fold(1, usize::saturating_mul))
    };
    Ok(match query {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product(3)?.min(lanes).into(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => product(3)?.div_ceil(lanes).into(),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let items = product(1)?.saturating_mul(lanes);
            let sizes = required_size(&kernel).unwrap_or([items, 1, 1]);
            let total = sizes.into_iter().fold(1, usize::saturating_mul);
            let suits = (1..=kernel.max_group_size()).contains(&total)
                && total.next_multiple_of(lanes) == items;
            Value::Leading(if suits { sizes } else { [0; 3] })
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => kernel.max_group_size().div_ceil(lanes).into(),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => (required.unwrap_or(0) as usize).into(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0_usize.into(),
        _ => return unknown(query),
    })
}
