//! Creates buffers and sub-buffers.

use std::sync::Arc;

use clforge_catalog::abi::MAX_ALIGNMENT;

use super::{Flags, Memory};
use crate::cl::*;
use crate::context::Context;
use crate::device::max_allocation;
use crate::error::{Result, ensure};
use crate::ffi::{Bytes, Host, In};
use crate::properties::Properties;

fn new(
    context: Arc<Context>,
    properties: Properties,
    flags: u64,
    size: usize,
    host: Host,
) -> Result<Arc<Memory>> {
    let flags = Flags::with_pointer(flags, host)?;
    let cause = "the size is 0, or over CL_DEVICE_MAX_MEM_ALLOC_SIZE";
    ensure((1..=max_allocation()).contains(&size), CL_INVALID_BUFFER_SIZE, cause)?;
    if let Some(allocation) =
        context.allocations.find(host).filter(|_| flags.has(CL_MEM_USE_HOST_PTR))
    {
        let cause = "the buffer is larger than the shared virtual memory that it uses";
        ensure(size <= allocation.bytes.size(), CL_INVALID_BUFFER_SIZE, cause)?;
    }
    let storage = if flags.has(CL_MEM_USE_HOST_PTR) { host.bytes(size) } else { Bytes::new(size) }?;
    if flags.has(CL_MEM_COPY_HOST_PTR) {
        storage.copy(0, &host.bytes(size)?, 0, size);
    }
    Ok(Memory::new(context, flags, properties, storage, None, None))
}

pub(crate) fn create(
    context: Arc<Context>,
    flags: u64,
    size: usize,
    host: Host,
) -> Result<Arc<Memory>> {
    new(context, Properties::default(), flags, size, host)
}

pub(crate) fn create_with_properties(
    context: Arc<Context>,
    list: In<u64>,
    flags: u64,
    size: usize,
    host: Host,
) -> Result<Arc<Memory>> {
    new(context, Properties::read(list, &[], CL_INVALID_PROPERTY)?, flags, size, host)
}

pub(crate) fn create_sub_buffer(
    parent: Arc<Memory>,
    flags: u64,
    kind: cl_buffer_create_type,
    region: Host,
) -> Result<Arc<Memory>> {
    let is_buffer = parent.layout.is_none() && parent.parent.is_none();
    ensure(is_buffer, CL_INVALID_MEM_OBJECT, "an image or a sub-buffer has no sub-buffers")?;
    let flags = parent.flags.of_view(flags)?;
    ensure(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "a sub-buffer is a region")?;
    let [origin, size]: [usize; 2] = region.value()?;
    let storage = parent.storage.part(origin, size)?;
    ensure(size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0")?;
    let cause = "the origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN";
    ensure(origin.is_multiple_of(MAX_ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET, cause)?;
    let context = parent.context.clone();
    Ok(Memory::new(context, flags, Properties::default(), storage, Some(parent), None))
}
