//! The driver's only device: this CPU, as one of clforge's targets.

pub(crate) mod queries;

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use clforge_catalog::Target;

use crate::cl::*;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::Out;
use crate::handle::{self, Handle, object};
use crate::platform::{Platform, list_one};

pub(crate) const LOCAL_MEMORY: usize = 1 << 20;
/// The size of the buffer that records a launch's `printf` calls. The formatted text has no limit.
pub(crate) const PRINT_BUFFER: usize = 16 << 20;
pub(crate) const MAX_IMAGE_SIDE: usize = 1 << 15;
pub(crate) const MAX_VOLUME_SIDE: usize = 1 << 11;
pub(crate) const MAX_IMAGE_LAYERS: usize = 1 << 11;
pub(crate) const MAX_BUFFER_PIXELS: usize = 1 << 28;

pub(crate) struct Device {
    handle: Handle,
    pub(crate) target: &'static Target,
}
object!(Device, _cl_device_id, "device", CL_INVALID_DEVICE);

impl Device {
    /// The device, or `None` if a setting is invalid or no target runs on this CPU. The reason goes to standard
    /// error, as no context exists yet to be notified.
    pub(crate) fn get() -> Option<&'static Arc<Self>> {
        static ONE: LazyLock<Option<Arc<Device>>> = LazyLock::new(|| {
            let target = memory_limit()
                .and_then(|_| target())
                .inspect_err(|cause| eprintln!("clforge: {cause}"))
                .ok()?;
            Some(handle::register(|handle| Device { handle, target }))
        });
        ONE.as_ref()
    }
}

/// Whether `CLFORGE_REPRODUCIBLE` asks for the same bits on every target.
pub(crate) fn is_reproducible() -> bool {
    static IS_SET: LazyLock<bool> =
        LazyLock::new(|| crate::features::is_on("CLFORGE_REPRODUCIBLE"));
    *IS_SET
}

fn target() -> std::result::Result<&'static Target, String> {
    let Some(name) = std::env::var_os("CLFORGE_TARGET").filter(|name| !name.is_empty()) else {
        return Ok(clforge_runtime::Device::host().map_err(|error| error.to_string())?.target);
    };
    let targets = clforge_runtime::Device::native_targets;
    targets().find(|target| name == target.name).ok_or_else(|| {
        let names = Vec::from_iter(targets().map(|target| target.name)).join(", ");
        format!("CLFORGE_TARGET is `{}`, and this CPU runs only {names}", name.display())
    })
}

pub(crate) fn of_type(ty: u64) -> Result<&'static Arc<Device>> {
    let is_valid =
        ty == u64::from(CL_DEVICE_TYPE_ALL) || (1..CL_DEVICE_TYPE_CUSTOM << 1).contains(&ty);
    ensure(is_valid, CL_INVALID_DEVICE_TYPE, "there is no such type of device")?;
    let device = Device::get().filter(|_| ty & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT) != 0);
    device.or_fail(CL_DEVICE_NOT_FOUND, "the platform has no device of that type")
}

pub(crate) fn list(
    _: Option<Arc<Platform>>,
    ty: u64,
    room: u32,
    list: Out<cl_device_id>,
    count: Out<u32>,
) -> Result {
    list_one(|| of_type(ty), room, list, count)
}

/// The bytes that `CLFORGE_MEMORY_MIB` allows.
fn memory_limit() -> std::result::Result<usize, String> {
    /// OpenCL requires that one object can have 32 MiB.
    const LEAST: usize = 64;
    let Some(text) = std::env::var_os("CLFORGE_MEMORY_MIB").filter(|text| !text.is_empty()) else {
        return Ok(usize::MAX);
    };
    let mib = text.to_str().and_then(|text| text.parse::<usize>().ok()).filter(|&mib| mib >= LEAST);
    mib.map(|mib| mib.saturating_mul(1 << 20)).ok_or_else(|| {
        format!(
            "CLFORGE_MEMORY_MIB is `{}`, and must be a number of at least {LEAST}",
            text.display()
        )
    })
}

/// The size of the system's RAM in bytes, unless a setting lowers it.
fn global_memory() -> usize {
    static SIZE: LazyLock<usize> = LazyLock::new(|| {
        let system = rustix::system::sysinfo();
        (system.totalram as usize * system.mem_unit as usize)
            .min(memory_limit().unwrap_or(usize::MAX))
    });
    *SIZE
}

/// The maximum size of one memory object in bytes.
pub(crate) fn max_allocation() -> usize {
    (global_memory() / 2).next_multiple_of(1 << 20)
}

/// The time in nanoseconds, on a clock that the host and the device share.
pub(crate) fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    1 + START.elapsed().as_nanos() as u64
}

/// Implements `clRetainDevice` and `clReleaseDevice`, which do nothing for a root device.
pub(crate) fn keep(_: Arc<Device>) -> Result {
    Ok(())
}

pub(crate) fn host_timer(device: Arc<Device>, time: Out<u64>) -> Result {
    timers(device, time, time)
}

pub(crate) fn timers(_: Arc<Device>, device: Out<u64>, host: Out<u64>) -> Result {
    ensure(!device.is_null() && !host.is_null(), CL_INVALID_VALUE, "a time's pointer is null")?;
    let time = now();
    device.set(time);
    host.set(time);
    Ok(())
}
