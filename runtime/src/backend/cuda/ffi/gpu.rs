//! Finds NVIDIA's driver and the first GPU, and holds that GPU's context.

use std::ffi::{CStr, c_int};
use std::ptr::{self, null_mut};
use std::sync::OnceLock;

use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
};
use cudarc::driver::sys::{self, CUresult, CUstream};

use crate::error::Error;

/// `CU_STREAM_PER_THREAD`, the handle of the calling thread's own default stream.
pub(super) const STREAM: CUstream = ptr::without_provenance_mut(2);

/// The newest driver function that this back end calls. It is looked up first, as cudarc panics on a missing function.
const NEWEST_FUNCTION: &str = "cuDevicePrimaryCtxRetain";

/// The first CUDA device.
pub(crate) struct Gpu {
    device: sys::CUdevice,
    /// The address of the primary context, which is created on first use because that takes much time and memory.
    context: OnceLock<Result<usize, String>>,
    pub(crate) name: String,
    /// The major and the minor compute capability.
    pub(crate) capability: [c_int; 2],
}

/// Converts the status of a driver call to a `Result`, with the driver's message as the error.
pub(super) fn check(status: CUresult) -> Result<(), String> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = ptr::null();
    // SAFETY: on success the driver gives a static C string.
    Err(unsafe {
        match sys::cuGetErrorString(status, &mut text) {
            CUresult::CUDA_SUCCESS => CStr::from_ptr(text).to_string_lossy().into_owned(),
            _ => format!("CUDA error {}", status as u32),
        }
    })
}

impl Gpu {
    pub(crate) fn find() -> Result<Self, String> {
        // SAFETY: the library is NVIDIA's driver, which stays loaded. Each call gets room for what it writes.
        unsafe {
            if !sys::is_culib_present() {
                return Err("NVIDIA's driver, libcuda.so.1, is not installed".into());
            }
            let newest = sys::culib().get::<unsafe extern "C" fn()>(NEWEST_FUNCTION);
            newest.map_err(|error| format!("NVIDIA's driver is too old: {error}"))?;
            let (mut device, mut name, mut major, mut minor) = (0, [0; 256], 0, 0);
            check(sys::cuInit(0))?;
            check(sys::cuDeviceGet(&mut device, 0))?;
            check(sys::cuDeviceGetName(name.as_mut_ptr(), 255, device))?;
            check(sys::cuDeviceGetAttribute(
                &mut major,
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                device,
            ))?;
            check(sys::cuDeviceGetAttribute(
                &mut minor,
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                device,
            ))?;
            let name = CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned();
            Ok(Self { device, context: OnceLock::new(), name, capability: [major, minor] })
        }
    }

    /// Makes the GPU's context current on the calling thread. This must precede every call that needs a context.
    pub(super) fn enter(&self) -> Result<(), Error> {
        let context = self.context.get_or_init(|| {
            let mut context = null_mut();
            // SAFETY: the device exists, and the context is never released.
            check(unsafe { sys::cuDevicePrimaryCtxRetain(&mut context, self.device) })
                .map(|()| context.expose_provenance())
        });
        let context =
            ptr::with_exposed_provenance_mut(context.clone().map_err(Error::Unavailable)?);
        // SAFETY: the context is live.
        check(unsafe { sys::cuCtxSetCurrent(context) }).map_err(Error::Unavailable)
    }
}
