//! The hooks for allocations of shared memory. The functions of `cl_intel_unified_shared_memory` are not in the loader's
//! table, so the program gets the layer's own when it asks for their addresses.

use std::ffi::{CStr, c_char, c_void};
use std::mem;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER};

use super::Missing;
use super::driver::{context_of_kernel, context_of_queue, platform_of};
use super::hooks::{List, Object, Outcome, write_at};
use crate::objects::{Allocation, Handle, OBJECTS};

/// The callback of `clEnqueueSVMFree`.
pub(super) type Free = Option<unsafe extern "C" fn(Object, u32, *mut Object, Object)>;

/// Notes an allocation of shared virtual memory.
pub(super) fn allocate(start: Object, size: usize, flags: u64) {
    let allocation =
        Allocation { start: start as usize, size, storage: 0, flags, is_unified: false };
    OBJECTS.lock().allocate(allocation, flags & CL_MEM_SVM_FINE_GRAIN_BUFFER == 0);
}

fn allocate_unified(start: Object, size: usize, is_on_device: bool) {
    let allocation = Allocation {
        start: start as usize,
        size,
        storage: 0,
        flags: CL_MEM_READ_WRITE,
        is_unified: true,
    };
    OBJECTS.lock().allocate(allocation, is_on_device);
}

pub(super) fn free(start: Object) {
    OBJECTS.lock().free(start as usize);
}

/// The driver's function of this name, for the platform of a context. It is null if there is none.
fn extension(context: Option<Handle>, name: &CStr) -> Object {
    let Some(platform) = context.and_then(platform_of) else { return Missing::missing() };
    // SAFETY: the platform is the driver's own.
    unsafe { next!(clGetExtensionFunctionAddressForPlatform(platform as Object, name.as_ptr())) }
}

/// Defines a function for each of the extension's that matters, and `own_function`, which finds them by name. Each finds
/// its context from its first argument, evaluates `before`, calls the driver, and on success evaluates its last expression.
macro_rules! unified {
    ($($name:literal = $visibility:vis $function:ident($first:ident in $context:expr $(, $argument:ident: $ty:ty)*)
        $(before $before:block)? -> $result:tt: $result_type:ty => $then:expr;)*) => {
        $(
            #[allow(clippy::too_many_arguments, reason = "it is the extension's function")]
            $visibility unsafe extern "C" fn $function($first: Object $(, $argument: $ty)*) -> $result_type {
                type Function = Option<unsafe extern "C" fn(Object $(, $ty)*) -> $result_type>;
                $($before;)?
                // SAFETY: the extension gives the function this type, and the arguments are the caller's.
                let outcome = unsafe {
                    mem::transmute::<Object, Function>(extension($context($first as Handle), $name))
                        .map_or_else(Missing::missing, |function| function($first $(, $argument)*))
                };
                if outcome.is_success() {
                    let $result = outcome;
                    let () = $then;
                }
                outcome
            }
        )*

        fn own_function(name: &CStr) -> Option<Object> {
            [$(($name, $function as Object)),*].into_iter().find(|&(own, _)| own == name).map(|(_, function)| function)
        }
    };
}

// An allocation is forgotten before it is freed, as another thread may get its address at once.
unified! {
    c"clHostMemAllocINTEL" = on_host(context in Some, properties: *const u64, size: usize, alignment: u32, status: *mut i32)
        -> start: Object => allocate_unified(start, size, false);
    c"clSharedMemAllocINTEL" = on_both(context in Some, device: Object, properties: *const u64, size: usize, alignment: u32,
        status: *mut i32) -> start: Object => allocate_unified(start, size, false);
    c"clDeviceMemAllocINTEL" = on_device(context in Some, device: Object, properties: *const u64, size: usize, alignment: u32,
        status: *mut i32) -> start: Object => allocate_unified(start, size, true);
    c"clMemFreeINTEL" = free_now(context in Some, start: Object) before { free(start) } -> _: i32 => ();
    c"clMemBlockingFreeINTEL" = free_when_unused(context in Some, start: Object) before { free(start) } -> _: i32 => ();
    c"clSetKernelArgMemPointerINTEL" = set_pointer(kernel in context_of_kernel, index: u32, pointer: Object)
        -> _: i32 => OBJECTS.lock().set_pointer(kernel as Handle, index, pointer as usize);
    c"clEnqueueMemcpyINTEL" = pub(super) copy(queue in context_of_queue, blocks: u32, to: Object, from: *const c_void, size: usize,
        count: u32, events: List, event: *mut Object) -> _: i32 => write_at(to, size);
    c"clEnqueueMemFillINTEL" = fill(queue in context_of_queue, to: Object, pattern: *const c_void, length: usize, size: usize,
        count: u32, events: List, event: *mut Object) -> _: i32 => write_at(to, size);
    c"clEnqueueMemsetINTEL" = set(queue in context_of_queue, to: Object, value: i32, size: usize, count: u32, events: List,
        event: *mut Object) -> _: i32 => write_at(to, size);
}

/// The layer's function in place of one that the driver has found under this name.
unsafe fn replaced(found: Object, name: *const c_char) -> Object {
    if found.is_null() {
        return found;
    }
    // SAFETY: the name is a C string, or the driver would not have found it.
    own_function(unsafe { CStr::from_ptr(name) }).unwrap_or(found)
}

unsafe extern "C" fn address_for_platform(platform: Object, name: *const c_char) -> Object {
    // SAFETY: the arguments are the program's.
    unsafe { replaced(next!(clGetExtensionFunctionAddressForPlatform(platform, name)), name) }
}

unsafe extern "C" fn address(name: *const c_char) -> Object {
    // SAFETY: the argument is the program's.
    unsafe { replaced(next!(clGetExtensionFunctionAddress(name)), name) }
}

unsafe extern "C" fn free_shared(context: Object, start: Object) {
    free(start);
    if let Some(function) = super::NEXT.get().and_then(|table| table.0.clSVMFree) {
        // SAFETY: the arguments are the program's.
        unsafe { function(context, start) }
    }
}

pub(super) fn install(table: &mut cl_icd_dispatch) {
    table.clSVMFree = table.clSVMFree.and(Some(free_shared));
    table.clGetExtensionFunctionAddress = table.clGetExtensionFunctionAddress.and(Some(address));
    table.clGetExtensionFunctionAddressForPlatform =
        table.clGetExtensionFunctionAddressForPlatform.and(Some(address_for_platform));
}
