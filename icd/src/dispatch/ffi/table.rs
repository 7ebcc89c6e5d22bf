//! Fills the ICD dispatch table, and looks up extension functions by name.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;
use std::{mem, ptr};

use super::arguments::FromRaw;
use super::entry::{Create, Enqueue, Plain, Query, entry, refuse};
use crate::cl::*;
use crate::context::{self, Context};
use crate::event::{self, Event};
use crate::ffi::Text;
use crate::handle::{release, retain};
use crate::kernel::{self, Kernel};
use crate::memory::{self, Memory, buffer, image, map, pixels, svm, transfer, usm};
use crate::program::{self, ProgramObject, build};
use crate::queue::{self, Queue};
use crate::sampler::{self, Sampler};
use crate::{device, platform, submit};

/// The dispatch table, and room for the entry of OpenCL 3.1, which older headers lack.
#[repr(C)]
struct Table(cl_icd_dispatch, usize);

type SuggestLocalSize = Option<
    unsafe extern "C" fn(
        cl_command_queue,
        cl_kernel,
        u32,
        *const usize,
        *const usize,
        *mut usize,
    ) -> cl_int,
>;

// SAFETY: every pointer in the table is a function pointer or null.
unsafe impl Send for Table {}
// SAFETY: nothing changes the table once it is filled.
unsafe impl Sync for Table {}

pub(super) fn table() -> &'static cl_icd_dispatch {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        // SAFETY: each field is a pointer that may be null.
        let mut table: Table = unsafe { mem::zeroed() };
        for fill in [objects, memory_objects, shared_memory, programs, commands, refusals] {
            fill(&mut table.0);
        }
        let last_of_3_0 = mem::offset_of!(cl_icd_dispatch, clSetContextDestructorCallback);
        let suggest: SuggestLocalSize = entry(Plain, kernel::launch::suggest_local_size);
        // SAFETY: the word after that entry lies within `table`, whichever headers define its first field.
        unsafe {
            (&raw mut table).byte_add(last_of_3_0).cast::<SuggestLocalSize>().add(1).write(suggest)
        };
        table
    });
    &TABLE.0
}

fn objects(table: &mut cl_icd_dispatch) {
    table.clGetPlatformInfo = entry(Query, platform::info);
    table.clGetExtensionFunctionAddressForPlatform = Some(extension);
    table.clUnloadPlatformCompiler = entry(Plain, platform::unload_compiler);
    table.clGetDeviceIDs = entry(Plain, device::list);
    table.clGetDeviceInfo = entry(Query, device::queries::info);
    table.clRetainDevice = entry(Plain, device::keep);
    table.clReleaseDevice = entry(Plain, device::keep);
    table.clGetHostTimer = entry(Plain, device::host_timer);
    table.clGetDeviceAndHostTimer = entry(Plain, device::timers);

    table.clCreateContext = entry(Create, context::create);
    table.clCreateContextFromType = entry(Create, context::create_from_type);
    table.clRetainContext = entry(Plain, retain::<Context>);
    table.clReleaseContext = entry(Plain, release::<Context>);
    table.clGetContextInfo = entry(Query, context::info);
    table.clSetContextDestructorCallback = entry(Plain, context::on_destruction);

    table.clCreateCommandQueue = entry(Create, queue::create);
    table.clCreateCommandQueueWithProperties = entry(Create, queue::create_with_properties);
    table.clRetainCommandQueue = entry(Plain, retain::<Queue>);
    table.clReleaseCommandQueue = entry(Plain, release::<Queue>);
    table.clGetCommandQueueInfo = entry(Query, queue::info);
    table.clFlush = entry(Plain, submit::flush);
    table.clFinish = entry(Plain, submit::finish);

    table.clCreateUserEvent = entry(Create, event::create);
    table.clSetUserEventStatus = entry(Plain, event::set_status);
    table.clRetainEvent = entry(Plain, retain::<Event>);
    table.clReleaseEvent = entry(Plain, release::<Event>);
    table.clWaitForEvents = entry(Plain, event::wait_for);
    table.clSetEventCallback = entry(Plain, event::on_status);
    table.clGetEventInfo = entry(Query, event::info);
    table.clGetEventProfilingInfo = entry(Query, event::profiling_info);
}

fn memory_objects(table: &mut cl_icd_dispatch) {
    table.clCreateBuffer = entry(Create, buffer::create);
    table.clCreateBufferWithProperties = entry(Create, buffer::create_with_properties);
    table.clCreateSubBuffer = entry(Create, buffer::create_sub_buffer);
    table.clCreateImage = entry(Create, image::create);
    table.clCreateImageWithProperties = entry(Create, image::create_with_properties);
    table.clCreateImage2D = entry(Create, image::create_2d);
    table.clCreateImage3D = entry(Create, image::create_3d);
    table.clRetainMemObject = entry(Plain, retain::<Memory>);
    table.clReleaseMemObject = entry(Plain, release::<Memory>);
    table.clSetMemObjectDestructorCallback = entry(Plain, memory::on_destruction);
    table.clGetMemObjectInfo = entry(Query, memory::info);
    table.clGetImageInfo = entry(Query, image::info);
    table.clGetSupportedImageFormats = entry(Plain, memory::formats::list);

    table.clCreateSampler = entry(Create, sampler::create);
    table.clCreateSamplerWithProperties = entry(Create, sampler::create_with_properties);
    table.clRetainSampler = entry(Plain, retain::<Sampler>);
    table.clReleaseSampler = entry(Plain, release::<Sampler>);
    table.clGetSamplerInfo = entry(Query, sampler::info);
}

fn shared_memory(table: &mut cl_icd_dispatch) {
    table.clEnqueueSVMFree = entry(Enqueue, svm::free_later);
    table.clEnqueueSVMMemcpy = entry(Enqueue, svm::copy::<CL_COMMAND_SVM_MEMCPY>);
    table.clEnqueueSVMMemFill = entry(Enqueue, svm::fill::<CL_COMMAND_SVM_MEMFILL>);
    table.clEnqueueSVMMap = entry(Enqueue, svm::map);
    table.clEnqueueSVMUnmap = entry(Enqueue, svm::unmap);
    table.clEnqueueSVMMigrateMem = entry(Enqueue, svm::migrate);
    table.clSetKernelArgSVMPointer = entry(Plain, kernel::arguments::set_pointer);
    table.clSetKernelExecInfo = entry(Plain, kernel::arguments::set_execution_info);

    // These two calls have no status. The context's callback still receives their errors.
    unsafe extern "C" fn allocate(
        context: cl_context,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> *mut c_void {
        let call: Option<unsafe extern "C" fn(_, _, _, _, *mut cl_int) -> *mut c_void> =
            entry(Create, svm::allocate);
        // SAFETY: the arguments are the application's, and the status may be null.
        call.map_or(ptr::null_mut(), |call| unsafe {
            call(context, flags, size, alignment, ptr::null_mut())
        })
    }
    unsafe extern "C" fn free(context: cl_context, pointer: *mut c_void) {
        let call: clMemFreeINTEL_fn = entry(Plain, svm::free);
        // SAFETY: the arguments are the application's.
        call.map(|call| unsafe { call(context, pointer) });
    }
    table.clSVMAlloc = Some(allocate);
    table.clSVMFree = Some(free);
}

fn programs(table: &mut cl_icd_dispatch) {
    table.clCreateProgramWithSource = entry(Create, program::from_source);
    table.clCreateProgramWithBinary = entry(Create, program::from_binary);
    table.clCreateProgramWithIL = entry(Create, program::from_il);
    table.clSetProgramSpecializationConstant = entry(Plain, program::specialize);
    table.clRetainProgram = entry(Plain, retain::<ProgramObject>);
    table.clReleaseProgram = entry(Plain, release::<ProgramObject>);
    table.clBuildProgram = entry(Plain, build::build);
    table.clCompileProgram = entry(Plain, build::compile);
    table.clLinkProgram = entry(Create, build::link);
    table.clGetProgramInfo = entry(Query, program::info);
    table.clGetProgramBuildInfo = entry(Query, program::build_info);

    table.clCreateKernel = entry(Create, kernel::create);
    table.clCreateKernelsInProgram = entry(Plain, kernel::create_all);
    table.clCloneKernel = entry(Create, kernel::copy);
    table.clRetainKernel = entry(Plain, retain::<Kernel>);
    table.clReleaseKernel = entry(Plain, release::<Kernel>);
    table.clSetKernelArg = entry(Plain, kernel::arguments::set);
    table.clGetKernelInfo = entry(Query, kernel::queries::info);
    table.clGetKernelArgInfo = entry(Query, kernel::queries::argument_info);
    table.clGetKernelWorkGroupInfo = entry(Query, kernel::queries::work_group_info);
    table.clGetKernelSubGroupInfo = entry(Query, kernel::queries::sub_group_info);
    table.clGetKernelSubGroupInfoKHR = entry(Query, kernel::queries::sub_group_info);
}

fn commands(table: &mut cl_icd_dispatch) {
    table.clEnqueueNDRangeKernel = entry(Enqueue, kernel::launch::range);
    table.clEnqueueTask = entry(Enqueue, kernel::launch::task);

    table.clEnqueueReadBuffer = entry(Enqueue, transfer::read);
    table.clEnqueueWriteBuffer = entry(Enqueue, transfer::write);
    table.clEnqueueCopyBuffer = entry(Enqueue, transfer::copy);
    table.clEnqueueReadBufferRect = entry(Enqueue, transfer::read_rectangle);
    table.clEnqueueWriteBufferRect = entry(Enqueue, transfer::write_rectangle);
    table.clEnqueueCopyBufferRect = entry(Enqueue, transfer::copy_rectangle);
    table.clEnqueueFillBuffer = entry(Enqueue, transfer::fill);
    table.clEnqueueMigrateMemObjects = entry(Enqueue, transfer::migrate);

    table.clEnqueueReadImage = entry(Enqueue, pixels::read);
    table.clEnqueueWriteImage = entry(Enqueue, pixels::write);
    table.clEnqueueCopyImage = entry(Enqueue, pixels::copy);
    table.clEnqueueCopyImageToBuffer = entry(Enqueue, pixels::copy_to_buffer);
    table.clEnqueueCopyBufferToImage = entry(Enqueue, pixels::copy_from_buffer);
    table.clEnqueueFillImage = entry(Enqueue, pixels::fill);

    table.clEnqueueMapBuffer = entry(Create, map::buffer);
    table.clEnqueueMapImage = entry(Create, map::image);
    table.clEnqueueUnmapMemObject = entry(Plain, map::unmap);

    table.clEnqueueMarkerWithWaitList = entry(Enqueue, submit::marker);
    table.clEnqueueBarrierWithWaitList = entry(Enqueue, submit::barrier);
    table.clEnqueueMarker = entry(Plain, submit::bare_marker);
    table.clEnqueueBarrier = entry(Plain, submit::bare_barrier);
    table.clEnqueueWaitForEvents = entry(Plain, submit::wait_for_events);
}

/// Fills the entries for unsupported features with stubs that fail, as the ICD loader would call a null entry.
fn refusals(table: &mut cl_icd_dispatch) {
    macro_rules! with {
        ($code:ident: $($call:ident)*) => { $(table.$call = refuse::<$code, _>();)* };
    }
    with!(CL_INVALID_OPERATION:
        clCreatePipe clSetDefaultDeviceCommandQueue clSetCommandQueueProperty clSetProgramReleaseCallback
        clEnqueueNativeKernel clGetGLContextInfoKHR clCreateFromEGLImageKHR clCreateEventFromEGLSyncKHR
        clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR clRetainDeviceEXT clReleaseDeviceEXT);
    with!(CL_INVALID_CONTEXT:
        clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLTexture2D clCreateFromGLTexture3D
        clCreateFromGLRenderbuffer clCreateEventFromGLsyncKHR clEnqueueAcquireGLObjects
        clEnqueueReleaseGLObjects);
    with!(CL_INVALID_GL_OBJECT: clGetGLObjectInfo clGetGLTextureInfo);
    with!(CL_INVALID_VALUE: clCreateSubDevices clCreateSubDevicesEXT clCreateProgramWithBuiltInKernels);
    with!(CL_INVALID_MEM_OBJECT: clGetPipeInfo);
}

/// # Safety
/// `name` must be null or a C string.
pub(super) unsafe extern "C" fn extension(_: cl_platform_id, name: *const c_char) -> *mut c_void {
    type Platforms = Option<unsafe extern "C" fn(u32, *mut cl_platform_id, *mut u32) -> cl_int>;
    /// The address of a function, which must have the type that the extension gives it.
    macro_rules! of {
        ($function:expr $(, $ty:ty)?) => {{
            let function $(: $ty)? = $function;
            function.map_or(ptr::null_mut(), |function| function as *mut c_void)
        }};
    }
    // SAFETY: the caller guarantees that `name` is null or a C string.
    match &unsafe { Text::from_raw(name) }.ok().flatten().unwrap_or_default()[..] {
        b"clIcdGetPlatformIDsKHR" => of!(entry(Plain, platform::list), Platforms),
        b"clGetPlatformInfo" => of!(table().clGetPlatformInfo),
        b"clCreateProgramWithILKHR" => of!(table().clCreateProgramWithIL),
        b"clCreateCommandQueueWithPropertiesKHR" => of!(table().clCreateCommandQueueWithProperties),
        b"clGetKernelSubGroupInfoKHR" => of!(table().clGetKernelSubGroupInfo),
        b"clGetKernelSuggestedLocalWorkSizeKHR" => {
            of!(entry(Plain, kernel::launch::suggest_local_size), SuggestLocalSize)
        }
        b"clHostMemAllocINTEL" => of!(entry(Create, usm::on_host), clHostMemAllocINTEL_fn),
        b"clDeviceMemAllocINTEL" => of!(entry(Create, usm::on_device), clDeviceMemAllocINTEL_fn),
        b"clSharedMemAllocINTEL" => of!(entry(Create, usm::shared), clSharedMemAllocINTEL_fn),
        b"clMemFreeINTEL" => of!(entry(Plain, svm::free), clMemFreeINTEL_fn),
        b"clMemBlockingFreeINTEL" => {
            of!(entry(Plain, usm::free_when_unused), clMemBlockingFreeINTEL_fn)
        }
        b"clGetMemAllocInfoINTEL" => of!(entry(Query, usm::info), clGetMemAllocInfoINTEL_fn),
        b"clSetKernelArgMemPointerINTEL" => of!(table().clSetKernelArgSVMPointer),
        b"clEnqueueMemFillINTEL" => {
            of!(entry(Enqueue, svm::fill::<CL_COMMAND_MEMFILL_INTEL>), clEnqueueMemFillINTEL_fn)
        }
        b"clEnqueueMemsetINTEL" => of!(entry(Enqueue, usm::set), clEnqueueMemsetINTEL_fn),
        b"clEnqueueMemcpyINTEL" => {
            of!(entry(Enqueue, svm::copy::<CL_COMMAND_MEMCPY_INTEL>), clEnqueueMemcpyINTEL_fn)
        }
        b"clEnqueueMigrateMemINTEL" => {
            of!(entry(Enqueue, usm::migrate), clEnqueueMigrateMemINTEL_fn)
        }
        b"clEnqueueMemAdviseINTEL" => of!(entry(Enqueue, usm::advise), clEnqueueMemAdviseINTEL_fn),
        _ => ptr::null_mut(),
    }
}
