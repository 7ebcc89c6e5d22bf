//! CUDA's driver API, found when the program runs. Its calls take raw handles and addresses, and a kernel can do
//! whatever its source says.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::time::Duration;

use libloading::Library;

use crate::Error;

type Handle = *mut c_void;

/// Declares the table of functions. Each gives a `CUresult`.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($parameter),*) -> c_int,)*
        }

        impl Functions {
            /// `library` must be the driver, and stay loaded.
            unsafe fn of(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of `cuda.h`.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuGetErrorString(c_int, *mut *const c_char);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuCtxSetCurrent(Handle);
    cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *const c_int, *mut usize);
    cuModuleUnload(Handle);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuFuncSetAttribute(Handle, c_int, c_int);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemAllocHost_v2(*mut *mut u8, usize);
    cuMemFreeHost(*mut u8);
    cuMemcpyHtoDAsync_v2_ptsz(u64, *const u8, usize, Handle);
    cuMemcpyDtoHAsync_v2_ptsz(*mut u8, u64, usize, Handle);
    cuStreamSynchronize_ptsz(Handle);
    cuLaunchKernel_ptsz(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *const *const u8, Handle);
    cuEventCreate(*mut Handle, c_uint);
    cuEventDestroy_v2(Handle);
    cuEventRecord_ptsz(Handle, Handle);
    cuEventSynchronize(Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);
    cuArray3DCreate_v2(*mut Handle, *const array::Descriptor);
    cuArrayDestroy(Handle);
    cuMemcpy3D_v2_ptds(*const array::Transfer);
    cuSurfObjectCreate(*mut u64, *const array::Resource);
    cuSurfObjectDestroy(u64);
    cuTexObjectCreate(*mut u64, *const array::Resource, *const array::Sampling, *const c_void);
    cuTexObjectDestroy(u64);
}

const COMPUTE_CAPABILITY: [c_int; 2] = [75, 76];
const JIT_ERROR_LOG: [c_int; 2] = [5, 6];
const MAX_DYNAMIC_SHARED_BYTES: c_int = 8;

/// The first GPU. Each thread has its own stream.
pub(super) struct Gpu {
    functions: Functions,
    device: c_int,
    /// Made on first use, as it takes much time and memory.
    context: OnceLock<Result<usize, String>>,
    pub(super) name: String,
    pub(super) capability: [c_int; 2],
    _library: Library,
}

/// Calls a function of the driver, and gives its failure as text.
macro_rules! call {
    ($gpu:expr, $name:ident($($argument:expr),*)) => {
        $gpu.check(($gpu.functions.$name)($($argument),*))
    };
}

// After the macro, which they use.
mod array;
mod memory;
pub(super) use array::{Array, ArrayShape};
pub(super) use memory::Memory;

impl Gpu {
    pub(super) fn find() -> Result<Self, String> {
        // SAFETY: the library is NVIDIA's driver, which the table is kept beside. Each call gets room for what it
        // writes.
        unsafe {
            let absent = |_| "NVIDIA's driver, libcuda.so.1, is not installed";
            let library = Library::new("libcuda.so.1").map_err(absent)?;
            let functions = Functions::of(&library)
                .map_err(|error| format!("NVIDIA's driver is too old: {error}"))?;
            let mut gpu = Self {
                functions,
                device: 0,
                context: OnceLock::new(),
                name: String::new(),
                capability: [0; 2],
                _library: library,
            };
            let (mut device, mut name) = (0, [0; 256]);
            call!(gpu, cuInit(0))?;
            call!(gpu, cuDeviceGet(&mut device, 0))?;
            call!(gpu, cuDeviceGetName(name.as_mut_ptr(), 255, device))?;
            for (index, attribute) in COMPUTE_CAPABILITY.into_iter().enumerate() {
                let mut value = 0;
                call!(gpu, cuDeviceGetAttribute(&mut value, attribute, device))?;
                gpu.capability[index] = value;
            }
            (gpu.device, gpu.name) =
                (device, CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned());
            Ok(gpu)
        }
    }

    fn check(&self, status: c_int) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: on success the driver gives a static C string.
        Err(unsafe {
            match (self.functions.cuGetErrorString)(status, &mut text) {
                0 => CStr::from_ptr(text).to_string_lossy().into_owned(),
                _ => format!("CUDA error {status}"),
            }
        })
    }

    /// Every call that needs a context comes after this one, on the same thread.
    fn enter(&self) -> Result<(), Error> {
        let context = self.context.get_or_init(|| {
            let mut context = null_mut();
            // SAFETY: the device exists, and the context is never released.
            unsafe { call!(self, cuDevicePrimaryCtxRetain(&mut context, self.device)) }
                .map(|()| context.expose_provenance())
        });
        let context =
            std::ptr::with_exposed_provenance_mut(context.clone().map_err(Error::Unavailable)?);
        // SAFETY: the context is live.
        unsafe { call!(self, cuCtxSetCurrent(context)) }.map_err(Error::Unavailable)
    }
}

/// Loaded code. Its raw handle keeps it on one thread.
pub(super) struct Module(&'static Gpu, Handle);

/// The blocks of one launch.
pub(super) struct Grid {
    pub(super) blocks: [u32; 3],
    pub(super) threads: [u32; 3],
    /// The bytes of each of the kernel's parameters, or more.
    pub(super) parameters: Vec<Vec<u8>>,
}

impl Module {
    pub(super) fn load(gpu: &'static Gpu, ptx: &[u8]) -> Result<Self, Error> {
        gpu.enter()?;
        let ptx = CString::new(ptx).map_err(|_| Error::Load("it is not PTX".into()))?;
        let (mut module, mut log) = (null_mut(), [0_u8; 4096]);
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        // SAFETY: the text ends in a zero, and the log has the size that its option gives.
        let loaded = unsafe {
            call!(
                gpu,
                cuModuleLoadDataEx(
                    &mut module,
                    ptx.as_ptr().cast(),
                    2,
                    JIT_ERROR_LOG.as_ptr(),
                    values.as_mut_ptr()
                )
            )
        };
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        loaded.map_err(|cause| Error::Load(format!("{cause}\n{log}").trim_end().into()))?;
        Ok(Self(gpu, module))
    }

    /// Queues the grids one after another.
    pub(super) fn launch(
        &self,
        symbol: &str,
        grids: &[Grid],
        shared_bytes: u32,
    ) -> Result<(), Error> {
        let (gpu, name) =
            (self.0, CString::new(symbol).map_err(|error| Error::Load(error.to_string()))?);
        let mut function = null_mut();
        let refused = |cause| Error::InvalidLaunch(format!("the GPU refuses the launch: {cause}"));
        // SAFETY: the handles are live, and the arguments were checked against the kernel's parameters. The kernel
        // itself can touch only what the GPU has mapped.
        unsafe {
            call!(gpu, cuModuleGetFunction(&mut function, self.1, name.as_ptr()))
                .map_err(Error::Load)?;
            if shared_bytes > 0 {
                call!(
                    gpu,
                    cuFuncSetAttribute(function, MAX_DYNAMIC_SHARED_BYTES, shared_bytes as c_int)
                )
                .map_err(|_| {
                    refused(format!("it has no room for {shared_bytes} more bytes of local memory"))
                })?;
            }
            for Grid { blocks: [x, y, z], threads: [a, b, c], parameters } in grids {
                let addresses: Vec<_> = parameters.iter().map(Vec::as_ptr).collect();
                call!(
                    gpu,
                    cuLaunchKernel_ptsz(
                        function,
                        *x,
                        *y,
                        *z,
                        *a,
                        *b,
                        *c,
                        shared_bytes,
                        null_mut(),
                        addresses.as_ptr(),
                        null_mut()
                    )
                )
                .map_err(refused)?;
            }
        }
        Ok(())
    }

    /// The time of what `queue` queues, by the GPU's clock.
    pub(super) fn timed(
        &self,
        queue: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        let (gpu, mut milliseconds) = (self.0, 0.0);
        let [start, end] = [Event::new(gpu)?, Event::new(gpu)?];
        // SAFETY: the events are live.
        unsafe {
            call!(gpu, cuEventRecord_ptsz(start.1, null_mut())).map_err(Error::Fault)?;
            queue()?;
            call!(gpu, cuEventRecord_ptsz(end.1, null_mut())).map_err(Error::Fault)?;
            call!(gpu, cuEventSynchronize(end.1)).map_err(Error::Fault)?;
            call!(gpu, cuEventElapsedTime(&mut milliseconds, start.1, end.1))
                .map_err(Error::Fault)?;
        }
        Ok(Duration::from_secs_f32(milliseconds / 1000.0))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is this one's own, and no launch is running.
        let _ = unsafe { call!(self.0, cuModuleUnload(self.1)) };
    }
}

struct Event(&'static Gpu, Handle);

impl Event {
    fn new(gpu: &'static Gpu) -> Result<Self, Error> {
        let mut event = null_mut();
        // SAFETY: the call only writes the handle.
        unsafe { call!(gpu, cuEventCreate(&mut event, 0)) }.map_err(Error::Unavailable)?;
        Ok(Self(gpu, event))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is this one's own.
        let _ = unsafe { call!(self.0, cuEventDestroy_v2(self.1)) };
    }
}
