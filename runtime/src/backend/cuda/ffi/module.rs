//! Loads PTX, and launches and times its kernels.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::{self, null_mut};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cudarc::driver::sys;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::sys::CUjit_option::{
    CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
};

use super::call::call;
use super::gpu::{Gpu, STREAM};
use crate::error::Error;

/// PTX that the driver has compiled and loaded.
pub(crate) struct Module {
    gpu: &'static Gpu,
    handle: sys::CUmodule,
    /// The limit on a kernel's shared memory belongs to the function, so a launch holds this lock from setting the
    /// limit until it is enqueued.
    launching: Mutex<()>,
}

// SAFETY: a module belongs to its context and not to a thread, and each method makes that context current.
unsafe impl Send for Module {}
// SAFETY: the driver locks its own state.
unsafe impl Sync for Module {}

/// The dimensions and the parameters of one CUDA grid.
pub(crate) struct Grid {
    pub(crate) blocks: [u32; 3],
    pub(crate) threads: [u32; 3],
    /// The bytes of each kernel parameter. An entry may be longer than its parameter.
    pub(crate) parameters: Vec<Vec<u8>>,
}

impl Module {
    pub(crate) fn load(gpu: &'static Gpu, ptx: &[u8]) -> Result<Self, Error> {
        gpu.enter()?;
        let ptx = CString::new(ptx).map_err(|_| Error::Load("it is not PTX".into()))?;
        let (mut module, mut log) = (null_mut(), [0_u8; 4096]);
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values =
            [log.as_mut_ptr().cast::<c_void>(), ptr::without_provenance_mut(log.len() - 1)];
        // SAFETY: the PTX is NUL-terminated, and the log has the size that its option gives.
        let loaded = unsafe {
            call!(cuModuleLoadDataEx(
                &mut module,
                ptx.as_ptr().cast(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            ))
        };
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        loaded.map_err(|cause| Error::Load(format!("{cause}\n{log}").trim_end().into()))?;
        Ok(Self { gpu, handle: module, launching: Mutex::default() })
    }

    /// Enqueues the kernel `symbol` once for each grid, in order.
    pub(crate) fn launch(
        &self,
        symbol: &str,
        grids: &[Grid],
        shared_bytes: u32,
    ) -> Result<(), Error> {
        self.gpu.enter()?;
        let _launching = self.launching.lock().unwrap_or_else(PoisonError::into_inner);
        let name = CString::new(symbol).map_err(|error| Error::Load(error.to_string()))?;
        let mut function = null_mut();
        let refused = |cause| Error::InvalidLaunch(format!("the GPU refuses the launch: {cause}"));
        // SAFETY: the handles are live, and the arguments were checked against the kernel's parameters. The kernel
        // itself can touch only what the GPU has mapped.
        unsafe {
            call!(cuModuleGetFunction(&mut function, self.handle, name.as_ptr()))
                .map_err(Error::Load)?;
            if shared_bytes > 0 {
                call!(cuFuncSetAttribute(
                    function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    shared_bytes as c_int,
                ))
                .map_err(|_| {
                    refused(format!("it has no room for {shared_bytes} more bytes of local memory"))
                })?;
            }
            for Grid { blocks: [x, y, z], threads: [a, b, c], parameters } in grids {
                let mut addresses = Vec::from_iter(
                    parameters.iter().map(|bytes| bytes.as_ptr().cast_mut().cast::<c_void>()),
                );
                call!(cuLaunchKernel(
                    function,
                    *x,
                    *y,
                    *z,
                    *a,
                    *b,
                    *c,
                    shared_bytes,
                    STREAM,
                    addresses.as_mut_ptr(),
                    null_mut(),
                ))
                .map_err(refused)?;
            }
        }
        Ok(())
    }

    /// Measures, on the GPU's clock, the work that `queue` enqueues.
    pub(crate) fn timed(
        &self,
        queue: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Duration, Error> {
        self.gpu.enter()?;
        let mut milliseconds = 0.0;
        let [start, end] = [Event::new()?, Event::new()?];
        // SAFETY: the events are live.
        unsafe {
            call!(cuEventRecord(start.0, STREAM)).map_err(Error::Fault)?;
            queue()?;
            call!(cuEventRecord(end.0, STREAM)).map_err(Error::Fault)?;
            call!(cuEventSynchronize(end.0)).map_err(Error::Fault)?;
            call!(cuEventElapsedTime(&mut milliseconds, start.0, end.0)).map_err(Error::Fault)?;
        }
        Ok(Duration::from_secs_f32(milliseconds / 1000.0))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let _ = self.gpu.enter();
        // SAFETY: `self` owns the module, and no launch is running.
        let _ = unsafe { call!(cuModuleUnload(self.handle)) };
    }
}

/// A CUDA event: a point in a stream at which the GPU records the time.
struct Event(sys::CUevent);

impl Event {
    fn new() -> Result<Self, Error> {
        let mut event = null_mut();
        // SAFETY: the call only writes the handle.
        unsafe { call!(cuEventCreate(&mut event, 0)) }.map_err(Error::Unavailable)?;
        Ok(Self(event))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: `self` owns the event.
        let _ = unsafe { call!(cuEventDestroy_v2(self.0)) };
    }
}
