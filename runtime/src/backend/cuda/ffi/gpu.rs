//! Finds the first GPU, and holds its context.

use std::ffi::{CStr, c_int};
use std::ptr::{self, null_mut};
use std::sync::OnceLock;

use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
};
use cudarc::driver::sys::{self, CUstream};

use super::call::call;
use crate::error::Error;

/// `CU_STREAM_PER_THREAD`, the handle of the calling thread's own default stream.
pub(super) const STREAM: CUstream = ptr::without_provenance_mut(2);

/// The first CUDA device.
pub(crate) struct Gpu {
    device: sys::CUdevice,
    /// The address of the primary context, which is created on first use because that takes much time and memory.
    context: OnceLock<Result<usize, String>>,
    pub(crate) name: String,
    /// The major and the minor compute capability.
    pub(crate) capability: [c_int; 2],
}

impl Gpu {
    pub(crate) fn find() -> Result<Self, String> {
        // SAFETY: each call gets room for what it writes.
        unsafe {
            let (mut device, mut name, mut major, mut minor) = (0, [0; 256], 0, 0);
            call!(cuInit(0))?;
            call!(cuDeviceGet(&mut device, 0))?;
            call!(cuDeviceGetName(name.as_mut_ptr(), 255, device))?;
            call!(cuDeviceGetAttribute(
                &mut major,
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                device,
            ))?;
            call!(cuDeviceGetAttribute(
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
            unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, self.device)) }
                .map(|()| context.expose_provenance())
        });
        let context =
            ptr::with_exposed_provenance_mut(context.clone().map_err(Error::Unavailable)?);
        // SAFETY: the context is live.
        unsafe { call!(cuCtxSetCurrent(context)) }.map_err(Error::Unavailable)
    }
}
