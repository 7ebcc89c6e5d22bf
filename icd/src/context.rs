//! Context objects, and the callbacks for errors and for destruction.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::allocations::Allocations;
use crate::cl::*;
use crate::device::{self, Device};
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::{Host, In, OnError, OnObject};
use crate::handle::{self, Handle, Object, object};
use crate::info::{Value, unknown};
use crate::platform::Platform;
use crate::properties::Properties;

pub(crate) struct Context {
    handle: Handle,
    pub(crate) device: Arc<Device>,
    pub(crate) allocations: Allocations,
    properties: Properties,
    on_error: Option<(OnError, Host)>,
    destructors: Destructors,
}
object!(Context, _cl_context, "context", CL_INVALID_CONTEXT);

/// An object that may belong to a context, whose callback is then notified of the object's errors.
pub(crate) trait InContext: Object {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        None
    }
}

impl InContext for Platform {}
impl InContext for Device {}

impl InContext for Context {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(self)
    }
}

impl Context {
    pub(crate) fn notify(&self, error: &Error) {
        if let Some((callback, data)) = &self.on_error {
            callback(&error.cause, *data);
        }
    }

    pub(crate) fn owns(self: &Arc<Self>, object: &Arc<impl InContext>) -> Result {
        let is_own = object.context().is_some_and(|context| Arc::ptr_eq(context, self));
        ensure(is_own, CL_INVALID_CONTEXT, "the objects are of different contexts")
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destructors.run(&self.handle);
    }
}

/// The callbacks that run when an object is destroyed, in the reverse order of their registration.
#[derive(Default)]
pub(crate) struct Destructors(Mutex<Vec<(OnObject, Host)>>);

impl Destructors {
    pub(crate) fn add(&self, callback: Option<OnObject>, data: Host) -> Result {
        self.0.lock().push((callback.or_fail(CL_INVALID_VALUE, "the callback is null")?, data));
        Ok(())
    }

    pub(crate) fn run(&mut self, handle: &Handle) {
        self.0.get_mut().drain(..).rev().for_each(|(callback, data)| callback(handle, data));
    }
}

/// Pairs an optional callback with its user data. Fails if there is data but no callback.
pub(crate) fn optional<F>(callback: Option<F>, data: Host) -> Result<Option<(F, Host)>> {
    ensure(
        callback.is_some() || data.is_null(),
        CL_INVALID_VALUE,
        "there is data for no callback",
    )?;
    Ok(callback.map(|callback| (callback, data)))
}

fn new(
    properties: In<isize>,
    device: impl FnOnce() -> Result<Arc<Device>>,
    callback: Option<OnError>,
    data: Host,
) -> Result<Arc<Context>> {
    let known = [CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC];
    let properties = Properties::read(properties, &known, CL_INVALID_PROPERTY)?;
    if let Some(platform) = properties.get(CL_CONTEXT_PLATFORM) {
        handle::find::<Platform>(platform as usize)?;
    }
    let is_truth = properties.get(CL_CONTEXT_INTEROP_USER_SYNC).is_none_or(|value| value <= 1);
    ensure(is_truth, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool")?;
    let (on_error, device) = (optional(callback, data)?, device()?);
    let (allocations, destructors) = Default::default();
    Ok(handle::register(|handle| Context {
        handle,
        device,
        allocations,
        properties,
        on_error,
        destructors,
    }))
}

pub(crate) fn create(
    properties: In<isize>,
    count: u32,
    devices: In<cl_device_id>,
    callback: Option<OnError>,
    data: Host,
) -> Result<Arc<Context>> {
    let device =
        || devices.objects(count, CL_INVALID_VALUE)?.pop().or_fail(CL_INVALID_VALUE, "no device");
    new(properties, device, callback, data)
}

pub(crate) fn create_from_type(
    properties: In<isize>,
    ty: u64,
    callback: Option<OnError>,
    data: Host,
) -> Result<Arc<Context>> {
    new(properties, || device::of_type(ty).cloned(), callback, data)
}

pub(crate) fn on_destruction(
    context: Arc<Context>,
    callback: Option<OnObject>,
    data: Host,
) -> Result {
    context.destructors.add(callback, data)
}

pub(crate) fn info(context: Arc<Context>, query: u32) -> Result<Value> {
    Ok(match query {
        CL_CONTEXT_REFERENCE_COUNT => context.handle.references().into(),
        CL_CONTEXT_NUM_DEVICES => 1_u32.into(),
        CL_CONTEXT_DEVICES => (&context.device).into(),
        CL_CONTEXT_PROPERTIES => context.properties.value(),
        _ => return unknown(query),
    })
}
