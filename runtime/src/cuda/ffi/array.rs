//! CUDA's arrays, with their surface and texture objects. The structs are those of `cuda.h`.

use std::ptr::{null, null_mut};

use bytemuck::Zeroable;

use super::{Gpu, Handle};
use crate::Error;

const LAYERED: u32 = 1;
const SURFACE_ACCESS: u32 = 2;
const HOST_MEMORY: u32 = 1;
const ARRAY_MEMORY: u32 = 3;
const CLAMP: u32 = 1;
const LINEAR: u32 = 1;

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
pub(super) struct Descriptor {
    extent: [usize; 3],
    format: u32,
    channels: u32,
    flags: u32,
}

/// `CUDA_RESOURCE_DESC`, for an array.
#[repr(C)]
#[derive(Zeroable)]
pub(super) struct Resource {
    kind: u32,
    array: Handle,
    rest: [u64; 16],
}

/// `CUDA_TEXTURE_DESC`. With no flags, coordinates count pixels and integers are read as normalised floats.
#[repr(C)]
#[derive(Zeroable)]
pub(super) struct Sampling {
    addressing: [u32; 3],
    filter: u32,
    rest: [u32; 22],
}

/// The source or the destination of a copy.
#[repr(C)]
#[derive(Zeroable)]
struct Side {
    origin_and_level: [usize; 4],
    kind: u32,
    host: *const u8,
    device: u64,
    array: Handle,
    reserved: usize,
    pitch: usize,
    height: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(super) struct Transfer {
    sides: [Side; 2],
    bytes_rows_slices: [usize; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct ArrayShape {
    /// The last is the depth of a volume, or else the number of layers.
    pub(crate) extent: [usize; 3],
    pub(crate) pixel_size: usize,
    pub(crate) format: u32,
    pub(crate) channels: u32,
    pub(crate) is_volume: bool,
}

pub(crate) struct Array {
    gpu: &'static Gpu,
    handle: Handle,
    shape: ArrayShape,
    pub(crate) surface: u64,
    /// A linear filter that clamps to the edge, or 0.
    pub(crate) texture: u64,
}

fn failed(cause: String) -> Error {
    Error::Unavailable(format!("cannot give an image to the GPU: {cause}"))
}

impl Array {
    /// `pixels` has no padding.
    pub(crate) fn new(
        gpu: &'static Gpu,
        shape: ArrayShape,
        filters: bool,
        pixels: &[u8],
    ) -> Result<Self, Error> {
        gpu.enter()?;
        let ArrayShape { extent, format, channels, is_volume, .. } = shape;
        let descriptor = Descriptor {
            extent,
            format,
            channels,
            flags: SURFACE_ACCESS | if is_volume { 0 } else { LAYERED },
        };
        let mut array = Self { gpu, handle: null_mut(), shape, surface: 0, texture: 0 };
        assert_eq!(pixels.len(), array.size());
        // SAFETY: the structs have the driver's layout, and `pixels` the size of the array.
        unsafe {
            call!(gpu, cuArray3DCreate_v2(&mut array.handle, &descriptor)).map_err(failed)?;
            let resource = Resource { array: array.handle, ..Zeroable::zeroed() };
            call!(gpu, cuSurfObjectCreate(&mut array.surface, &resource)).map_err(failed)?;
            if filters {
                let sampling =
                    Sampling { addressing: [CLAMP; 3], filter: LINEAR, ..Zeroable::zeroed() };
                call!(gpu, cuTexObjectCreate(&mut array.texture, &resource, &sampling, null()))
                    .map_err(failed)?;
            }
            call!(gpu, cuMemcpy3D_v2_ptds(&array.copy_from(pixels.as_ptr()))).map_err(failed)?;
        }
        Ok(array)
    }

    fn size(&self) -> usize {
        self.shape.extent.iter().product::<usize>() * self.shape.pixel_size
    }

    fn copy_from(&self, host: *const u8) -> Transfer {
        let [width, height, slices] = self.shape.extent;
        let pitch = width * self.shape.pixel_size;
        let from = Side { kind: HOST_MEMORY, host, pitch, height, ..Zeroable::zeroed() };
        let to = Side { kind: ARRAY_MEMORY, array: self.handle, ..Zeroable::zeroed() };
        Transfer { sides: [from, to], bytes_rows_slices: [pitch, height, slices] }
    }

    pub(crate) fn read(&self) -> Result<Vec<u8>, Error> {
        let mut pixels = vec![0; self.size()];
        let mut copy = self.copy_from(pixels.as_mut_ptr());
        copy.sides.reverse();
        // SAFETY: `pixels` has the size of the array, and the copy ends before the call does.
        unsafe { call!(self.gpu, cuMemcpy3D_v2_ptds(&copy)) }.map_err(failed)?;
        Ok(pixels)
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: the handles are this one's own, or null, which the driver refuses. No launch is running.
        unsafe {
            let _ = call!(self.gpu, cuTexObjectDestroy(self.texture));
            let _ = call!(self.gpu, cuSurfObjectDestroy(self.surface));
            let _ = call!(self.gpu, cuArrayDestroy(self.handle));
        }
    }
}
