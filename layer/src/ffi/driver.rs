//! Asks the driver about the program's objects, and reads their contents. The handles are live ones of the program's.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use clforge_catalog::image::{Addressing, Filter, Layout, PixelFormat, Sampler, Shape};
use opencl_sys::*;

use super::shared;
use crate::objects::{Allocation, Handle};

/// Why a launch whose arguments cannot be read is not recorded.
pub(crate) const UNREADABLE: &str = "the driver did not give the contents of its arguments";

/// The answer to a query, as a list of plain values of one type.
macro_rules! query {
    ($function:ident, $object:expr, $name:expr, $ty:ty) => {{
        let (object, mut size) = ($object as *mut c_void, 0);
        // SAFETY: the list has the size that the driver asks for, and any bytes are a value of the type.
        unsafe {
            (next!($function(object, $name, 0, null_mut(), &mut size)) == CL_SUCCESS).then_some(()).and_then(|()| {
                let mut list = vec![<$ty>::default(); size.div_ceil(size_of::<$ty>())];
                let status = next!($function(object, $name, size, list.as_mut_ptr().cast(), null_mut()));
                (status == CL_SUCCESS).then_some(list)
            })
        }
    }};
}

/// The answer to a query that has one value.
macro_rules! value {
    ($($query:tt)*) => { query!($($query)*).and_then(|list| list.first().copied()) };
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').into()
}

pub(crate) fn kernel_name(kernel: Handle) -> Option<String> {
    query!(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, u8).map(text)
}

pub(crate) fn program_and_arguments(kernel: Handle) -> Option<(Handle, u32)> {
    value!(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, Handle).zip(value!(
        clGetKernelInfo,
        kernel,
        CL_KERNEL_NUM_ARGS,
        u32
    ))
}

pub(crate) fn device_name(queue: Handle) -> Option<String> {
    let device = value!(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, Handle)?;
    query!(clGetDeviceInfo, device, CL_DEVICE_NAME, u8).map(text)
}

/// The platform of a context.
pub(super) fn platform_of(context: Handle) -> Option<Handle> {
    let device = value!(clGetContextInfo, context, CL_CONTEXT_DEVICES, Handle)?;
    value!(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, Handle)
}

pub(super) fn context_of_queue(queue: Handle) -> Option<Handle> {
    value!(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, Handle)
}

pub(super) fn context_of_kernel(kernel: Handle) -> Option<Handle> {
    value!(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT, Handle)
}

pub(super) fn binary_sizes(program: Handle) -> Vec<usize> {
    query!(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, usize).unwrap_or_default()
}

/// The size of a memory object, if it has not been given contents.
pub(super) fn unwritten_size(memory: Handle) -> Option<usize> {
    let flags = value!(clGetMemObjectInfo, memory, CL_MEM_FLAGS, u64)?;
    value!(clGetMemObjectInfo, memory, CL_MEM_SIZE, usize)
        .filter(|_| flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0)
}

pub(super) fn sampler(sampler: Handle) -> Option<Sampler> {
    let word = |name| value!(clGetSamplerInfo, sampler, name, u32);
    // The API's constants are in the order of these tables.
    let addressing = Addressing::NAMED
        .get(word(CL_SAMPLER_ADDRESSING_MODE)?.checked_sub(CL_ADDRESS_NONE)? as usize)?
        .1;
    let filter = Filter::NAMED
        .get(word(CL_SAMPLER_FILTER_MODE)?.checked_sub(CL_FILTER_NEAREST)? as usize)?
        .1;
    Some(Sampler::new(word(CL_SAMPLER_NORMALIZED_COORDS)? != 0, addressing, filter))
}

/// The commands that read some memory.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Object,
    Shared,
    Unified,
}

/// A buffer, an image or an allocation.
#[derive(Clone)]
pub(crate) struct Described {
    kind: Kind,
    /// Its handle, or its address.
    handle: Handle,
    flags: u64,
    /// The size of its contents, with no padding.
    pub(crate) size: usize,
    pub(crate) layout: Option<Layout>,
}

impl From<Allocation> for Described {
    fn from(Allocation { start, size, flags, is_unified, .. }: Allocation) -> Self {
        let kind = if is_unified { Kind::Unified } else { Kind::Shared };
        Self { kind, handle: start, flags, size, layout: None }
    }
}

impl Described {
    pub(crate) fn is_readable(&self) -> bool {
        self.flags & CL_MEM_WRITE_ONLY == 0
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.flags & CL_MEM_READ_ONLY == 0
    }
}

fn layout_of(image: Handle, kind: u32) -> Option<Layout> {
    let code = query!(clGetImageInfo, image, CL_IMAGE_FORMAT, u32)?;
    let format = PixelFormat::all().find(|it| code == [it.order as u32, it.channel_type as u32])?;
    let shape = match (kind, format.order.is_depth()) {
        (CL_MEM_OBJECT_IMAGE1D, _) => Shape::D1,
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, _) => Shape::D1Array,
        (CL_MEM_OBJECT_IMAGE1D_BUFFER, _) => Shape::D1Buffer,
        (CL_MEM_OBJECT_IMAGE2D, false) => Shape::D2,
        (CL_MEM_OBJECT_IMAGE2D, true) => Shape::D2Depth,
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, false) => Shape::D2Array,
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, true) => Shape::D2ArrayDepth,
        (CL_MEM_OBJECT_IMAGE3D, _) => Shape::D3,
        _ => return None,
    };
    let is_plain = [CL_IMAGE_NUM_MIP_LEVELS, CL_IMAGE_NUM_SAMPLES]
        .iter()
        .all(|&name| value!(clGetImageInfo, image, name, u32) <= Some(1));
    let [width, height, depth, layers] =
        [CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE]
            .map(|name| value!(clGetImageInfo, image, name, usize).unwrap_or(1).max(1) as u32);
    Some(Layout { width, height, depth, layers, ..Layout::new(shape, format) })
        .filter(|it| is_plain && it.validate().is_ok())
}

pub(crate) fn describe(handle: Handle) -> Option<Described> {
    let flags = value!(clGetMemObjectInfo, handle, CL_MEM_FLAGS, u64)?;
    let (size, layout) = match value!(clGetMemObjectInfo, handle, CL_MEM_TYPE, u32)? {
        CL_MEM_OBJECT_BUFFER => (value!(clGetMemObjectInfo, handle, CL_MEM_SIZE, usize)?, None),
        kind => layout_of(handle, kind).map(|layout| (layout.size(), Some(layout)))?,
    };
    Some(Described { kind: Kind::Object, handle, flags, size, layout })
}

/// What takes the contents of some memory objects, or `None` if they could not be read.
type Consumer = Box<dyn FnOnce(Option<Vec<Option<Vec<u8>>>>) + Send>;

/// The event of the last of some reads, each of which waits for the one before.
pub(crate) struct Reading(Option<Handle>);

impl Reading {
    pub(super) fn event(&self) -> Option<Handle> {
        self.0
    }

    /// Enqueues a command after the last, or if there is none, after `first`.
    fn then(
        &mut self,
        first: &[Handle],
        enqueue: impl FnOnce(u32, *const cl_event, *mut cl_event) -> i32,
    ) -> bool {
        let (list, mut event) =
            (if self.0.is_some() { self.0.as_slice() } else { first }, null_mut());
        let start = if list.is_empty() { null() } else { list.as_ptr().cast() };
        let is_queued = enqueue(list.len() as u32, start, &mut event) == CL_SUCCESS;
        if is_queued {
            *self = Self(Some(event as Handle));
        }
        is_queued
    }

    /// Enqueues a read of all of `memory` into `to`, which must stay allocated until the read has ended.
    unsafe fn add(
        &mut self,
        queue: cl_command_queue,
        memory: &Described,
        first: &[Handle],
        to: *mut c_void,
    ) -> bool {
        let (object, size, origin) = (memory.handle as cl_mem, memory.size, [0; 3]);
        if memory.kind != Kind::Object {
            // SAFETY: the copy has the allocation's own size, and the caller keeps `to` alive.
            return self.then(first, |n, list, event| unsafe {
                match memory.kind {
                    Kind::Unified => {
                        shared::copy(queue, CL_FALSE, to, object, size, n, list, event)
                    }
                    _ => {
                        next!(clEnqueueSVMMemcpy(queue, CL_FALSE, to, object, size, n, list, event))
                    }
                }
            });
        }
        let region = memory.layout.map(|it| match it.shape.dimensions() {
            1 => [it.width, it.layers, 1].map(|size| size as usize),
            _ => [it.width, it.height, it.depth * it.layers].map(|size| size as usize),
        });
        let context =
            value!(clGetMemObjectInfo, object, CL_MEM_CONTEXT, Handle).unwrap_or(0) as cl_context;
        // SAFETY: each command moves the object's own size, and the caller keeps `to` alive.
        unsafe {
            let read = |buffer| {
                move |n, list, event| {
                    next!(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, to, n, list, event))
                }
            };
            if memory.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0 {
                let Some(region) = region else { return self.then(first, read(object)) };
                return self.then(first, |n, list, event| {
                    next!(clEnqueueReadImage(
                        queue,
                        object,
                        CL_FALSE,
                        origin.as_ptr(),
                        region.as_ptr(),
                        0,
                        0,
                        to,
                        n,
                        list,
                        event
                    ))
                });
            }
            // The host may not read this object, but it may read a copy.
            let copy =
                next!(clCreateBuffer(context, CL_MEM_READ_WRITE, size, null_mut(), null_mut()));
            let is_queued = !copy.is_null()
                && self.then(first, |n, list, event| match region {
                    Some(region) => next!(clEnqueueCopyImageToBuffer(
                        queue,
                        object,
                        copy,
                        origin.as_ptr(),
                        region.as_ptr(),
                        0,
                        n,
                        list,
                        event
                    )),
                    None => {
                        next!(clEnqueueCopyBuffer(queue, object, copy, 0, 0, size, n, list, event))
                    }
                })
                && self.then(first, read(copy));
            let _: i32 = next!(clReleaseMemObject(copy));
            is_queued
        }
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        // SAFETY: the reference is this value's own.
        let _: Option<i32> =
            self.0.map(|event| unsafe { next!(clReleaseEvent(event as cl_event)) });
    }
}

/// Reads memory objects once the events `first` are complete, and gives their contents to `consume`. With `blocks` that
/// happens before this returns, and otherwise in a callback.
pub(crate) fn read(
    queue: Handle,
    memories: &[Option<Described>],
    first: &[Handle],
    blocks: bool,
    consume: Consumer,
) -> Reading {
    type Finish = Box<dyn FnOnce(bool) + Send>;
    unsafe extern "C" fn call_back(_: cl_event, status: i32, finish: *mut c_void) {
        // SAFETY: this is the box that was made below, and the driver calls back once.
        let finish = unsafe { Box::from_raw(finish.cast::<Finish>()) };
        finish(status == CL_COMPLETE);
    }
    let mut contents =
        Vec::from_iter(memories.iter().map(|it| it.as_ref().map(|memory| vec![0_u8; memory.size])));
    let mut reading = Reading(None);
    // SAFETY: `finish` owns the contents, and runs or is leaked. It runs only when the last read has ended.
    unsafe {
        let mut pairs = memories.iter().flatten().zip(contents.iter_mut().flatten());
        let is_whole = pairs.all(|(memory, bytes)| {
            reading.add(queue as cl_command_queue, memory, first, bytes.as_mut_ptr().cast())
        });
        let finish: Finish =
            Box::new(move |has_ended| consume((is_whole && has_ended).then_some(contents)));
        match reading.0.map(|event| event as cl_event) {
            None => finish(true),
            Some(event) if blocks => finish(next!(clWaitForEvents(1, &event)) == CL_SUCCESS),
            Some(event) => {
                _ = next!(clSetEventCallback(
                    event,
                    CL_COMPLETE,
                    Some(call_back),
                    Box::into_raw(Box::new(finish)).cast()
                ))
            }
        }
    }
    reading
}
