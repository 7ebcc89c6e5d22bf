//! Buffers and images. The device uses host memory, so migration does nothing, and mapping only returns an address.

mod block;
pub(crate) mod buffer;
mod color;
pub(crate) mod flags;
pub(crate) mod formats;
pub(crate) mod image;
pub(crate) mod map;
pub(crate) mod pixels;
pub(crate) mod svm;
pub(crate) mod transfer;
pub(crate) mod usm;

use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use clforge_catalog::image::Layout;
use clforge_runtime::SharedMemory;
use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, Destructors, InContext};
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{Bytes, Host, OnObject};
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use crate::properties::Properties;
use crate::queue::Queue;
use flags::{Flags, HostUse};

pub(crate) struct Memory {
    handle: Handle,
    context: Arc<Context>,
    pub(crate) flags: Flags,
    properties: Properties,
    storage: Bytes,
    /// The object whose storage a sub-buffer or an image shares.
    parent: Option<Arc<Memory>>,
    /// The layout of an image, or `None` for a buffer.
    pub(crate) layout: Option<Layout>,
    maps: Mutex<Vec<Host>>,
    destructors: Destructors,
}
object!(Memory, _cl_mem, "memory object", CL_INVALID_MEM_OBJECT);

impl InContext for Memory {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}

/// Kernels access every memory object in place, as they assume no alignment that the application's memory could lack.
impl SharedMemory for Memory {
    fn cells(&self) -> &[AtomicU8] {
        self.storage.cells()
    }

    fn layout(&self) -> Option<&Layout> {
        self.layout.as_ref()
    }
}

impl Memory {
    fn new(
        context: Arc<Context>,
        flags: Flags,
        properties: Properties,
        storage: Bytes,
        parent: Option<Arc<Self>>,
        layout: Option<Layout>,
    ) -> Arc<Self> {
        handle::register(|handle| {
            let (maps, destructors) = Default::default();
            Self { handle, context, flags, properties, storage, parent, layout, maps, destructors }
        })
    }

    /// The object's storage. It keeps the object alive, as a destructor callback may free the memory.
    pub(crate) fn bytes(self: &Arc<Self>) -> Bytes {
        self.storage.holding(self.clone())
    }

    /// Checks that this is a buffer which a command in `queue` may access, and returns its storage.
    fn buffer_for(self: &Arc<Self>, queue: &Queue, host: HostUse) -> Result<Bytes> {
        ensure(self.layout.is_none(), CL_INVALID_MEM_OBJECT, "it is an image, and not a buffer")?;
        queue.context.owns(self)?;
        self.flags.allow(host)?;
        Ok(self.bytes())
    }

    fn image_layout(&self) -> Result<&Layout> {
        self.layout.as_ref().or_fail(CL_INVALID_MEM_OBJECT, "it is a buffer, and not an image")
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.destructors.run(&self.handle);
    }
}

pub(crate) fn on_destruction(
    memory: Arc<Memory>,
    callback: Option<OnObject>,
    data: Host,
) -> Result {
    memory.destructors.add(callback, data)
}

pub(crate) fn info(memory: Arc<Memory>, query: u32) -> Result<Value> {
    let address = memory.storage.address();
    Ok(match query {
        CL_MEM_TYPE => {
            let of_image = memory.layout.map(|layout| formats::type_of(layout.shape));
            of_image.unwrap_or(CL_MEM_OBJECT_BUFFER).into()
        }
        CL_MEM_FLAGS => memory.flags.bits().into(),
        CL_MEM_SIZE => memory.storage.size().into(),
        CL_MEM_HOST_PTR => if memory.flags.has(CL_MEM_USE_HOST_PTR) { address } else { 0 }.into(),
        CL_MEM_MAP_COUNT => (memory.maps.lock().len() as u32).into(),
        CL_MEM_REFERENCE_COUNT => memory.handle.references().into(),
        CL_MEM_CONTEXT => (&memory.context).into(),
        CL_MEM_ASSOCIATED_MEMOBJECT => memory.parent.as_ref().into(),
        CL_MEM_OFFSET => {
            memory.parent.as_ref().map_or(0, |parent| address - parent.storage.address()).into()
        }
        CL_MEM_USES_SVM_POINTER => {
            let allocation = memory.context.allocations.find(Host(address));
            (memory.layout.is_none() && allocation.is_some_and(|it| it.unified.is_none())).into()
        }
        CL_MEM_PROPERTIES => memory.properties.value(),
        _ => return unknown(query),
    })
}
