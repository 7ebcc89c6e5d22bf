//! The OpenCL functions that the layer takes over. Each calls the driver with the program's arguments, and follows their
//! pointers only if the driver has accepted them.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::slice;

use clforge_capture::Hash;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::{driver, shared};
use crate::launch::{self, Request};
use crate::objects::{Handle, OBJECTS};
use crate::programs::{Built, Code};

pub(super) type Object = *mut c_void;
pub(super) type List = *const Object;
type Sizes = *const usize;
type Callback = Option<unsafe extern "C" fn(Object, Object)>;

/// What an OpenCL function returns: a status, or an object.
pub(super) trait Outcome {
    fn is_success(&self) -> bool;
}

impl Outcome for i32 {
    fn is_success(&self) -> bool {
        *self == CL_SUCCESS
    }
}

impl Outcome for Object {
    fn is_success(&self) -> bool {
        !self.is_null()
    }
}

/// Defines `install_observers`. Each hook calls the driver, and on success evaluates its expression, with the result under
/// the given name.
macro_rules! observers {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:tt: $result_type:ty => $then:expr;)*) => {
        fn install_observers(table: &mut cl_icd_dispatch) {$(
            #[allow(non_snake_case)]
            unsafe extern "C" fn $name($($argument: $ty),*) -> $result_type {
                // SAFETY: the arguments are the program's, and the driver has found them valid before any is followed.
                unsafe {
                    let outcome: $result_type = next!($name($($argument),*));
                    if outcome.is_success() {
                        let $result = outcome;
                        let _ = $then;
                    }
                    outcome
                }
            }
            table.$name = table.$name.and(Some($name));
        )*}
    };
}

unsafe fn list<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller gives null, or the start of so many values.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, count) } }
}

unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller gives null, or a C string.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

fn handles(objects: &[Object]) -> Vec<Handle> {
    objects.iter().map(|&object| object as Handle).collect()
}

/// Has a memory object forgotten when it is destroyed, as a value may later have the bytes of its handle.
fn watch(memory: Object) {
    unsafe extern "C" fn forget(memory: Object, _: Object) {
        OBJECTS.lock().remove_memory(memory as Handle);
    }
    // SAFETY: the object is new.
    let _: i32 =
        unsafe { next!(clSetMemObjectDestructorCallback(memory, Some(forget), null_mut())) };
}

fn add_memory(memory: Object, unwritten: Option<usize>) {
    OBJECTS.lock().add_memory(memory as Handle, unwritten.unwrap_or(0));
    watch(memory);
}

/// Writes through a buffer are not followed into the shared memory that it uses, so that counts as written.
fn add_buffer(buffer: Object, flags: u64, host: Object, size: usize) {
    if flags & CL_MEM_USE_HOST_PTR != 0 {
        write_at(host, size);
    }
    add_memory(buffer, driver::unwritten_size(buffer as Handle));
}

/// Writes of an image are not followed, so a buffer that has one counts as written.
unsafe fn add_image(image: Object, description: *const cl_image_desc) {
    add_memory(image, None);
    // SAFETY: the driver has accepted the description.
    write_all(unsafe { (*description).buffer });
}

fn write(memory: Object, offset: usize, size: usize) {
    OBJECTS.lock().write(memory as Handle, offset, size);
}

pub(super) fn write_at(address: Object, size: usize) {
    OBJECTS.lock().write_at(address as usize, size);
}

fn write_all(memory: Object) {
    OBJECTS.lock().write_all(memory as Handle);
}

fn add_sampler(handle: Object) {
    let sampler = driver::sampler(handle as Handle);
    OBJECTS.lock().samplers.extend(sampler.map(|sampler| (handle as Handle, sampler)));
}

fn add_program(program: Object, code: Code) {
    let mut objects = OBJECTS.lock();
    objects.builds.remove(&(program as Handle));
    // A binary that has been compiled may be linked with no further build.
    if let Code::Binary(binary) = &code {
        let known = objects.binaries.get(&Hash::of(binary)).cloned();
        objects.builds.insert(
            program as Handle,
            known.unwrap_or_else(|| Built::of(code, String::new(), Vec::new())),
        );
        objects.codes.remove(&(program as Handle));
    } else {
        objects.codes.insert(program as Handle, code);
    }
}

unsafe fn source_of(count: u32, strings: *const *const c_char, lengths: Sizes) -> Code {
    // SAFETY: the driver has accepted the strings and their lengths.
    let each = |(index, &start): (usize, &*const c_char)| unsafe {
        match list(lengths, count as usize).get(index) {
            Some(&length @ 1..) => {
                list(start.cast::<u8>(), length).split(|&byte| byte == 0).next().unwrap_or_default()
            }
            _ => bytes(start),
        }
    };
    // SAFETY: as above.
    Code::Source(
        unsafe { list(strings, count as usize) }
            .iter()
            .enumerate()
            .flat_map(each)
            .copied()
            .collect(),
    )
}

/// Notes a build or a compilation, with the program and the name of each embedded header.
unsafe fn note_build(
    program: Object,
    options: *const c_char,
    headers: &[Object],
    names: &[*const c_char],
) {
    let objects = OBJECTS.lock();
    let Some(code) = objects.codes.get(&(program as Handle)).cloned() else { return };
    // SAFETY: each is null or a C string, as OpenCL requires.
    let text = |text| unsafe { bytes(text) };
    let header = |(&header, &name): (&Object, &*const c_char)| match objects
        .codes
        .get(&(header as Handle))?
    {
        Code::Source(source) => Some((OsStr::from_bytes(text(name)).into(), source.clone())),
        _ => None,
    };
    let headers = headers.iter().zip(names).filter_map(header).collect();
    drop(objects);
    let built = Built::of(code, String::from_utf8_lossy(text(options)).into(), headers);
    OBJECTS.lock().builds.insert(program as Handle, built);
}

fn note_link(program: Object, options: &[u8], inputs: &[Object]) {
    let mut objects = OBJECTS.lock();
    let parts = inputs
        .iter()
        .map(|&input| objects.builds.get(&(input as Handle)).cloned())
        .collect::<Option<_>>();
    objects.codes.remove(&(program as Handle));
    objects.builds.remove(&(program as Handle));
    objects.builds.extend(parts.map(|parts| {
        (program as Handle, Built::linked(parts, String::from_utf8_lossy(options).into()))
    }));
}

/// Remembers what some binaries were built from, as the program may create another program from them.
unsafe fn note_binaries(program: Object, binaries: *const *const u8) {
    let sizes = driver::binary_sizes(program as Handle);
    let mut objects = OBJECTS.lock();
    let Some(built) = objects.builds.get(&(program as Handle)).cloned() else { return };
    // SAFETY: the driver has just written each binary.
    let hashes = unsafe {
        list(binaries, sizes.len())
            .iter()
            .zip(sizes)
            .map(|(&start, size)| Hash::of(list(start, size)))
    };
    objects.binaries.extend(hashes.map(|hash| (hash, built.clone())));
}

fn specialize(program: Object, id: u32, value: &[u8]) {
    if let Some(Code::Spirv(_, constants)) = OBJECTS.lock().codes.get_mut(&(program as Handle)) {
        constants.push((id, value.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))));
    }
}

fn add_kernels(kernels: &[Object], like: Object) {
    let mut objects = OBJECTS.lock();
    let arguments = objects.kernels.get(&(like as Handle)).cloned().unwrap_or_default();
    objects.kernels.extend(kernels.iter().map(|&kernel| (kernel as Handle, arguments.clone())));
}

fn count_user_events(change: isize) {
    let mut objects = OBJECTS.lock();
    objects.open_user_events = objects.open_user_events.saturating_add_signed(change);
}

observers! {
    clCreateBuffer(context: Object, flags: u64, size: usize, host: Object, status: *mut i32) -> buffer: Object => add_buffer(buffer, flags, host, size);
    clCreateBufferWithProperties(context: Object, properties: *const u64, flags: u64, size: usize, host: Object, status: *mut i32)
        -> buffer: Object => if list(properties, 1).iter().all(|&it| it == 0) { add_buffer(buffer, flags, host, size) } else { add_memory(buffer, None) };
    clCreateSubBuffer(parent: Object, flags: u64, kind: u32, region: *const c_void, status: *mut i32) -> buffer: Object => {
        OBJECTS.lock().add_sub_buffer(buffer as Handle, parent as Handle, (*region.cast::<cl_buffer_region>()).origin);
        watch(buffer)
    };
    clCreateImage(context: Object, flags: u64, format: *const cl_image_format, description: *const cl_image_desc, host: Object,
        status: *mut i32) -> image: Object => add_image(image, description);
    clCreateImageWithProperties(context: Object, properties: *const u64, flags: u64, format: *const cl_image_format,
        description: *const cl_image_desc, host: Object, status: *mut i32) -> image: Object => add_image(image, description);
    clCreateImage2D(context: Object, flags: u64, format: *const cl_image_format, width: usize, height: usize, pitch: usize,
        host: Object, status: *mut i32) -> image: Object => add_memory(image, None);
    clCreateImage3D(context: Object, flags: u64, format: *const cl_image_format, width: usize, height: usize, depth: usize,
        row_pitch: usize, slice_pitch: usize, host: Object, status: *mut i32) -> image: Object => add_memory(image, None);
    clCreateFromGLBuffer(context: Object, flags: u64, name: u32, status: *mut i32) -> buffer: Object => add_memory(buffer, None);
    clCreateFromGLTexture(context: Object, flags: u64, target: u32, level: i32, name: u32, status: *mut i32)
        -> image: Object => add_memory(image, None);
    clCreateSampler(context: Object, is_normalized: u32, addressing: u32, filter: u32, status: *mut i32)
        -> sampler: Object => add_sampler(sampler);
    clCreateSamplerWithProperties(context: Object, properties: *const u64, status: *mut i32) -> sampler: Object => add_sampler(sampler);

    clEnqueueWriteBuffer(queue: Object, buffer: Object, blocks: u32, offset: usize, size: usize, host: *const c_void, count: u32,
        events: List, event: *mut Object) -> _: i32 => write(buffer, offset, size);
    clEnqueueFillBuffer(queue: Object, buffer: Object, pattern: *const c_void, length: usize, offset: usize, size: usize,
        count: u32, events: List, event: *mut Object) -> _: i32 => write(buffer, offset, size);
    clEnqueueCopyBuffer(queue: Object, from: Object, to: Object, start: usize, offset: usize, size: usize, count: u32,
        events: List, event: *mut Object) -> _: i32 => write(to, offset, size);
    clEnqueueMapBuffer(queue: Object, buffer: Object, blocks: u32, flags: u64, offset: usize, size: usize, count: u32,
        events: List, event: *mut Object, status: *mut i32) -> _: Object => (flags != CL_MAP_READ).then(|| write(buffer, offset, size));
    clEnqueueWriteBufferRect(queue: Object, buffer: Object, blocks: u32, origin: Sizes, start: Sizes, region: Sizes, row: usize,
        slice: usize, host_row: usize, host_slice: usize, host: *const c_void, count: u32, events: List, event: *mut Object)
        -> _: i32 => write_all(buffer);
    clEnqueueCopyBufferRect(queue: Object, from: Object, to: Object, start: Sizes, origin: Sizes, region: Sizes, from_row: usize,
        from_slice: usize, row: usize, slice: usize, count: u32, events: List, event: *mut Object) -> _: i32 => write_all(to);
    clEnqueueCopyImageToBuffer(queue: Object, from: Object, to: Object, start: Sizes, region: Sizes, offset: usize, count: u32,
        events: List, event: *mut Object) -> _: i32 => write(to, offset, usize::MAX);

    clCreateProgramWithSource(context: Object, count: u32, strings: *mut *const c_char, lengths: Sizes, status: *mut i32)
        -> program: Object => add_program(program, source_of(count, strings, lengths));
    clCreateProgramWithIL(context: Object, code: *const c_void, size: usize, status: *mut i32)
        -> program: Object => add_program(program, Code::Spirv(list(code.cast(), size).into(), Vec::new()));
    clCreateProgramWithBinary(context: Object, count: u32, devices: List, sizes: Sizes, binaries: *mut *const u8,
        statuses: *mut i32, status: *mut i32) -> program: Object => add_program(program, Code::Binary(list(*binaries, *sizes).into()));
    clSetProgramSpecializationConstant(program: Object, id: u32, size: usize, value: *const c_void)
        -> _: i32 => specialize(program, id, list(value.cast(), size));
    clBuildProgram(program: Object, count: u32, devices: List, options: *const c_char, callback: Callback, data: Object)
        -> _: i32 => note_build(program, options, &[], &[]);
    clCompileProgram(program: Object, count: u32, devices: List, options: *const c_char, header_count: u32, headers: List,
        names: *mut *const c_char, callback: Callback, data: Object)
        -> _: i32 => note_build(program, options, list(headers, header_count as usize), list(names, header_count as usize));
    clLinkProgram(context: Object, count: u32, devices: List, options: *const c_char, input_count: u32, inputs: List,
        callback: Callback, data: Object, status: *mut i32)
        -> program: Object => note_link(program, bytes(options), list(inputs, input_count as usize));
    clGetProgramInfo(program: Object, name: u32, room: usize, value: Object, size: *mut usize)
        -> _: i32 => (name == CL_PROGRAM_BINARIES).then(|| note_binaries(program, value.cast()));

    clCreateKernel(program: Object, name: *const c_char, status: *mut i32) -> kernel: Object => add_kernels(&[kernel], null_mut());
    clCloneKernel(like: Object, status: *mut i32) -> kernel: Object => add_kernels(&[kernel], like);
    clSetKernelArg(kernel: Object, index: u32, size: usize, value: *const c_void) -> _: i32 =>
        OBJECTS.lock().set_argument(kernel as Handle, index, size, (!value.is_null()).then(|| list(value.cast(), size)));
    clSetKernelArgSVMPointer(kernel: Object, index: u32, pointer: *const c_void)
        -> _: i32 => OBJECTS.lock().set_pointer(kernel as Handle, index, pointer as usize);

    clSVMAlloc(context: Object, flags: u64, size: usize, alignment: u32) -> start: Object => shared::allocate(start, size, flags);
    clEnqueueSVMMemcpy(queue: Object, blocks: u32, to: Object, from: *const c_void, size: usize, count: u32, events: List,
        event: *mut Object) -> _: i32 => write_at(to, size);
    clEnqueueSVMMemFill(queue: Object, to: Object, pattern: *const c_void, length: usize, size: usize, count: u32, events: List,
        event: *mut Object) -> _: i32 => write_at(to, size);
    clEnqueueSVMMap(queue: Object, blocks: u32, flags: u64, start: Object, size: usize, count: u32, events: List,
        event: *mut Object) -> _: i32 => (flags != CL_MAP_READ).then(|| write_at(start, size));
    clEnqueueSVMFree(queue: Object, length: u32, starts: *mut Object, free: shared::Free, data: Object, count: u32, events: List,
        event: *mut Object) -> _: i32 => free.is_none().then(|| list(starts, length as usize).iter().copied().for_each(shared::free));
    clEnqueueReadBuffer(queue: Object, buffer: Object, blocks: u32, offset: usize, size: usize, to: Object, count: u32,
        events: List, event: *mut Object) -> _: i32 => write_at(to, size);
    clEnqueueReadBufferRect(queue: Object, buffer: Object, blocks: u32, origin: Sizes, start: Sizes, region: Sizes, row: usize,
        slice: usize, host_row: usize, host_slice: usize, to: Object, count: u32, events: List, event: *mut Object)
        -> _: i32 => write_at(to, usize::MAX);
    clEnqueueReadImage(queue: Object, image: Object, blocks: u32, origin: Sizes, region: Sizes, row: usize, slice: usize,
        to: Object, count: u32, events: List, event: *mut Object) -> _: i32 => write_at(to, usize::MAX);

    clCreateUserEvent(context: Object, status: *mut i32) -> _: Object => count_user_events(1);
    clSetUserEventStatus(event: Object, status: i32) -> _: i32 => count_user_events(-1);
}

/// Records a launch around `enqueue`, which takes the events to wait for and the place for its own.
unsafe fn record(
    request: Request,
    event: *mut Object,
    enqueue: impl FnOnce(u32, List, *mut Object) -> i32,
) -> i32 {
    let mut waits_for = request.waits_for.clone();
    let started = launch::start(request);
    waits_for.extend(started.as_ref().and_then(|started| started.reading.event()));
    let (count, events) = (
        waits_for.len() as u32,
        if waits_for.is_empty() { null() } else { waits_for.as_ptr().cast() },
    );
    let Some(started) = started else { return enqueue(count, events, event) };
    let mut own = null_mut();
    let status = enqueue(count, events, &mut own);
    started.finish((status == CL_SUCCESS).then_some(own as Handle));
    // SAFETY: the new event's reference goes to the program if it has asked for one, and is otherwise released.
    unsafe {
        match event.as_mut() {
            _ if status != CL_SUCCESS => {}
            Some(event) => *event = own,
            None => _ = next!(clReleaseEvent(own)),
        }
    }
    status
}

#[allow(clippy::too_many_arguments, reason = "it is OpenCL's function")]
unsafe extern "C" fn enqueue_range(
    queue: Object,
    kernel: Object,
    dimensions: u32,
    offset: Sizes,
    global: Sizes,
    local: Sizes,
    count: u32,
    events: List,
    event: *mut Object,
) -> i32 {
    // SAFETY: a list that is not null has the length that OpenCL requires. What the driver is sure to refuse goes to it
    // unread.
    unsafe {
        let enqueue = |count, events, event| {
            next!(clEnqueueNDRangeKernel(
                queue, kernel, dimensions, offset, global, local, count, events, event
            ))
        };
        let sizes = |start| {
            Vec::from_iter(list(start, dimensions as usize).iter().map(|&size: &usize| size as u64))
        };
        if !(1..=3).contains(&dimensions)
            || global.is_null()
            || sizes(global).contains(&0)
            || (count == 0) != events.is_null()
        {
            return enqueue(count, events, event);
        }
        let request = Request {
            queue: queue as Handle,
            kernel: kernel as Handle,
            offset: sizes(offset),
            global: sizes(global),
            local: (!local.is_null()).then(|| sizes(local)),
            waits_for: handles(list(events, count as usize)),
        };
        record(request, event, enqueue)
    }
}

unsafe extern "C" fn enqueue_task(
    queue: Object,
    kernel: Object,
    count: u32,
    events: List,
    event: *mut Object,
) -> i32 {
    // SAFETY: as in `enqueue_range`.
    unsafe {
        let enqueue =
            |count, events, event| next!(clEnqueueTask(queue, kernel, count, events, event));
        if (count == 0) != events.is_null() {
            return enqueue(count, events, event);
        }
        let (queue, kernel, waits_for) =
            (queue as Handle, kernel as Handle, handles(list(events, count as usize)));
        record(
            Request {
                queue,
                kernel,
                offset: Vec::new(),
                global: vec![1],
                local: Some(vec![1]),
                waits_for,
            },
            event,
            enqueue,
        )
    }
}

/// Replaces the functions that the loader has by the hooks.
pub(super) fn install(table: &mut cl_icd_dispatch) {
    install_observers(table);
    shared::install(table);
    table.clEnqueueNDRangeKernel = Some(enqueue_range);
    table.clEnqueueTask = Some(enqueue_task);
}
