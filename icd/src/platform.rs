//! The platform, which has one device or none.

use std::sync::{Arc, LazyLock};

use crate::cl::*;
use crate::error::{Result, ensure};
use crate::ffi::Out;
use crate::handle::{self, Handle, Object, object};
use crate::info::{Value, unknown, version};
use crate::{exit, features, fork};

pub(crate) const NAME: &str = "clforge";
pub(crate) const PROFILE: &str = "FULL_PROFILE";
pub(crate) const VERSION: &str = concat!("OpenCL 3.1 clforge ", env!("CARGO_PKG_VERSION"));
pub(crate) const NUMERIC_VERSION: u32 = version(3, 1);

pub(crate) struct Platform {
    handle: Handle,
}
object!(Platform, _cl_platform_id, "platform", CL_INVALID_PLATFORM);

impl Platform {
    pub(crate) fn get() -> &'static Arc<Self> {
        static ONE: LazyLock<Arc<Platform>> = LazyLock::new(|| {
            fork::prepare_for_forks();
            exit::watch();
            handle::register(|handle| Platform { handle })
        });
        &ONE
    }
}

/// Implements a call that lists platforms or devices, where the list has only one object.
pub(crate) fn list_one<T: Object>(
    find: impl FnOnce() -> Result<&'static Arc<T>>,
    room: u32,
    list: Out<*mut T::Raw>,
    count: Out<u32>,
) -> Result {
    let has_room = if list.is_null() { !count.is_null() } else { room > 0 };
    ensure(has_room, CL_INVALID_VALUE, "there is room for neither the list nor its length")?;
    count.set(0);
    list.set(handle::raw(&**find()?));
    count.set(1);
    Ok(())
}

pub(crate) fn list(room: u32, list: Out<cl_platform_id>, count: Out<u32>) -> Result {
    list_one(|| Ok(Platform::get()), room, list, count)
}

pub(crate) fn unload_compiler(_: Arc<Platform>) -> Result {
    Ok(())
}

pub(crate) fn info(_: Option<Arc<Platform>>, query: u32) -> Result<Value> {
    Ok(match query {
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => Value::text(NAME),
        CL_PLATFORM_ICD_SUFFIX_KHR => Value::text(NAME.to_uppercase()),
        CL_PLATFORM_PROFILE => Value::text(PROFILE),
        CL_PLATFORM_VERSION => Value::text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => NUMERIC_VERSION.into(),
        CL_PLATFORM_EXTENSIONS => features::extension_names(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => features::extension_versions(),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 1_u64.into(),
        _ => return unknown(query),
    })
}
