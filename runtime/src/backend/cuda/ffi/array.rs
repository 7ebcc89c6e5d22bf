//! Wraps CUDA arrays, with their surface and texture objects.

use std::ffi::c_void;
use std::mem;
use std::ptr::{null, null_mut};

use cudarc::driver::sys::CUmemorytype::{CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_HOST};
use cudarc::driver::sys::{self, CUaddress_mode, CUfilter_mode};

use super::call::call;
use super::gpu::{Gpu, STREAM};
use crate::error::Error;

/// The direction of a copy between the host and an array.
enum Direction {
    ToGpu,
    FromGpu,
}

#[derive(Clone, Copy)]
pub(crate) struct ArrayShape {
    /// The width, the height, and then the depth of a 3D image or else the number of layers.
    pub(crate) extent: [usize; 3],
    pub(crate) pixel_size: usize,
    pub(crate) format: sys::CUarray_format,
    pub(crate) channels: u32,
    pub(crate) is_volume: bool,
}

pub(crate) struct Array {
    handle: sys::CUarray,
    shape: ArrayShape,
    pub(crate) surface: u64,
    /// A texture object that filters linearly and clamps to the edge, or 0 if the array has none.
    pub(crate) texture: u64,
}

fn failed(cause: String) -> Error {
    Error::Unavailable(format!("cannot give an image to the GPU: {cause}"))
}

impl Array {
    /// Creates an array from `pixels`, which has no padding. With `filters`, it also gets a texture object.
    pub(crate) fn new(
        gpu: &'static Gpu,
        shape: ArrayShape,
        filters: bool,
        pixels: &[u8],
    ) -> Result<Self, Error> {
        gpu.enter()?;
        let ArrayShape { extent, format, channels, is_volume, .. } = shape;
        let [width, height, depth] = extent;
        let descriptor = sys::CUDA_ARRAY3D_DESCRIPTOR {
            Width: width,
            Height: height,
            Depth: depth,
            Format: format,
            NumChannels: channels,
            Flags: sys::CUDA_ARRAY3D_SURFACE_LDST
                | if is_volume { 0 } else { sys::CUDA_ARRAY3D_LAYERED },
        };
        let mut array = Self { handle: null_mut(), shape, surface: 0, texture: 0 };
        assert_eq!(pixels.len(), array.size());
        // SAFETY: zeros are valid in both descriptors, and select the resource type of an array. `pixels` has the size
        // of the array, and is only read.
        unsafe {
            call!(cuArray3DCreate_v2(&mut array.handle, &descriptor)).map_err(failed)?;
            let mut resource: sys::CUDA_RESOURCE_DESC = mem::zeroed();
            resource.res.array.hArray = array.handle;
            call!(cuSurfObjectCreate(&mut array.surface, &resource)).map_err(failed)?;
            if filters {
                // With no flags, coordinates are unnormalised and integer channels are read as normalised floats.
                let sampling = sys::CUDA_TEXTURE_DESC {
                    addressMode: [CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
                    filterMode: CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
                    ..mem::zeroed()
                };
                call!(cuTexObjectCreate(&mut array.texture, &resource, &sampling, null()))
                    .map_err(failed)?;
            }
            array.copy(Direction::ToGpu, pixels.as_ptr().cast_mut().cast())?;
        }
        Ok(array)
    }

    fn size(&self) -> usize {
        self.shape.extent.iter().product::<usize>() * self.shape.pixel_size
    }

    /// Copies all the pixels, and waits for the copy to finish. `host` must have the size of the array.
    unsafe fn copy(&self, direction: Direction, host: *mut c_void) -> Result<(), Error> {
        let [width, height, slices] = self.shape.extent;
        let pitch = width * self.shape.pixel_size;
        let (from, to) = match direction {
            Direction::ToGpu => (CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_ARRAY),
            Direction::FromGpu => (CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_HOST),
        };
        // For the source and the destination, the driver reads only the fields that apply to their memory type.
        let copy = sys::CUDA_MEMCPY3D {
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcMemoryType: from,
            srcHost: host,
            srcDevice: 0,
            srcArray: self.handle,
            reserved0: null_mut(),
            srcPitch: pitch,
            srcHeight: height,
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstMemoryType: to,
            dstHost: host,
            dstDevice: 0,
            dstArray: self.handle,
            reserved1: null_mut(),
            dstPitch: pitch,
            dstHeight: height,
            WidthInBytes: pitch,
            Height: height,
            Depth: slices,
        };
        // SAFETY: the caller guarantees that `host` is valid, and the copy ends before this function does.
        unsafe {
            let queued = call!(cuMemcpy3DAsync_v2(&copy, STREAM));
            call!(cuStreamSynchronize(STREAM)).and(queued).map_err(failed)
        }
    }

    pub(crate) fn read(&self) -> Result<Vec<u8>, Error> {
        let mut pixels = vec![0_u8; self.size()];
        // SAFETY: `pixels` has the size of the array.
        unsafe { self.copy(Direction::FromGpu, pixels.as_mut_ptr().cast()) }?;
        Ok(pixels)
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: this array owns the handles, or they are null, which the driver rejects. No launch is running.
        unsafe {
            let _ = call!(cuTexObjectDestroy(self.texture));
            let _ = call!(cuSurfObjectDestroy(self.surface));
            let _ = call!(cuArrayDestroy(self.handle));
        }
    }
}
