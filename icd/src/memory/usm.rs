//! `cl_intel_unified_shared_memory`. Its three kinds of allocation are all shared virtual memory, and differ only in
//! what a query reports.

use std::sync::Arc;

use clforge_catalog::abi::MAX_ALIGNMENT;

use super::{svm, transfer};
use crate::allocations::Unified;
use crate::cl::*;
use crate::command::Command;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, ensure};
use crate::ffi::{Host, In};
use crate::info::{Value, unknown};
use crate::properties::Properties;
use crate::queue::Queue;

fn allocate(
    context: &Context,
    kind: u32,
    has_device: bool,
    list: In<u64>,
    size: usize,
    alignment: u32,
) -> Result<Host> {
    let properties = Properties::read(list, &[CL_MEM_ALLOC_FLAGS_INTEL], CL_INVALID_PROPERTY)?;
    let flags = properties.get(CL_MEM_ALLOC_FLAGS_INTEL).unwrap_or(0);
    let is_valid = match flags & !CL_MEM_ALLOC_WRITE_COMBINED_INTEL {
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL => {
            kind == CL_MEM_TYPE_SHARED_INTEL
        }
        others => others == 0,
    };
    ensure(is_valid, CL_INVALID_PROPERTY, "this kind of allocation cannot have those flags")?;
    let cause = "the alignment is over that of the largest type";
    ensure(alignment as usize <= MAX_ALIGNMENT, CL_INVALID_VALUE, cause)?;
    let unified = Unified { kind, has_device, flags };
    Ok(context.allocations.add(svm::storage(size, alignment)?, Some(unified)))
}

pub(crate) fn on_host(
    context: Arc<Context>,
    list: In<u64>,
    size: usize,
    alignment: u32,
) -> Result<Host> {
    allocate(&context, CL_MEM_TYPE_HOST_INTEL, false, list, size, alignment)
}

pub(crate) fn on_device(
    context: Arc<Context>,
    _: Arc<Device>,
    list: In<u64>,
    size: usize,
    alignment: u32,
) -> Result<Host> {
    allocate(&context, CL_MEM_TYPE_DEVICE_INTEL, true, list, size, alignment)
}

pub(crate) fn shared(
    context: Arc<Context>,
    device: Option<Arc<Device>>,
    list: In<u64>,
    size: usize,
    alignment: u32,
) -> Result<Host> {
    allocate(&context, CL_MEM_TYPE_SHARED_INTEL, device.is_some(), list, size, alignment)
}

pub(crate) fn free_when_unused(context: Arc<Context>, pointer: Host) -> Result {
    svm::release(&context, pointer, true)
}

pub(crate) fn info(context: Arc<Context>, pointer: Host, query: u32) -> Result<Value> {
    let found = context.allocations.find(pointer);
    let found = found.and_then(|it| Some((it.unified?, it.bytes.address(), it.bytes.size())));
    let other = Unified { kind: CL_MEM_TYPE_UNKNOWN_INTEL, has_device: false, flags: 0 };
    let (Unified { kind, has_device, flags }, start, size) = found.unwrap_or((other, 0, 0));
    Ok(match query {
        CL_MEM_ALLOC_TYPE_INTEL => kind.into(),
        CL_MEM_ALLOC_BASE_PTR_INTEL => start.into(),
        CL_MEM_ALLOC_SIZE_INTEL => size.into(),
        CL_MEM_ALLOC_DEVICE_INTEL => has_device.then_some(&context.device).into(),
        CL_MEM_ALLOC_FLAGS_INTEL => flags.into(),
        _ => return unknown(query),
    })
}

/// `clEnqueueMemsetINTEL`, which the extension has replaced with a fill. Khronos's C++ bindings still look it up.
pub(crate) fn set(queue: &Queue, to: Host, value: i32, size: usize) -> Result<Command> {
    let pattern = Host((&raw const value).expose_provenance());
    svm::fill::<CL_COMMAND_MEMFILL_INTEL>(queue, to, pattern, 1, size)
}

pub(crate) fn migrate(_: &Queue, _: Host, _: usize, flags: u64) -> Result<Command> {
    transfer::validate_migration(flags)?;
    Ok(Command::idle(CL_COMMAND_MIGRATEMEM_INTEL, ()))
}

pub(crate) fn advise(_: &Queue, _: Host, _: usize, advice: u32) -> Result<Command> {
    ensure(advice == 0, CL_INVALID_VALUE, "the extension defines no advice but 0")?;
    Ok(Command::idle(CL_COMMAND_MEMADVISE_INTEL, ()))
}
