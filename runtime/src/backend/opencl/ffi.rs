//! Safe wrappers for the OpenCL calls that take raw memory or run a kernel, which is native code.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;
use std::time::Duration;

use clforge_catalog::abi::Range;
use clforge_catalog::image::{Layout, Shape};
use opencl3::Result;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::event::{CL_RUNNING, Event};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self as cl, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::Platform;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::images::object_type;

const FLAGS: u64 = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;

/// Loads a driver permanently, with `RTLD_DEEPBIND` so that its symbols resolve to its own libraries first. A failure
/// is left for the ICD loader to report.
pub(super) fn load_deep_bound(library: &str) {
    let flags = libc::RTLD_LAZY | libc::RTLD_LOCAL | libc::RTLD_DEEPBIND;
    // SAFETY: the ICD loader would run the same initialisers, and the library is never unloaded.
    std::mem::forget(unsafe { libloading::os::unix::Library::open(Some(library), flags) });
}

/// The path of the installable client driver (ICD) that a device belongs to.
pub(super) fn library_of(device: Device) -> Option<PathBuf> {
    let extensions = Platform::new(device.platform().ok()?).extensions().ok()?;
    extensions.contains("cl_khr_icd").then_some(())?;
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: with that extension, each object starts with the address of the driver's dispatch table. `dladdr` only
    // looks the address up, and the name that it gives lasts while the driver is loaded.
    let name = unsafe {
        libc::dladdr(*device.id().cast::<*const c_void>(), info.as_mut_ptr());
        CStr::from_ptr(info.assume_init().dli_fname.as_ref()?)
    };
    Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
}

pub(super) struct Buffer {
    object: cl::Buffer<u8>,
    size: usize,
}

impl Buffer {
    pub(super) fn new(context: &Context, bytes: &[u8]) -> Result<Self> {
        let (size, start) = (bytes.len(), bytes.as_ptr().cast_mut().cast());
        // SAFETY: the call only copies `size` bytes.
        Ok(Self { object: unsafe { cl::Buffer::create(context, FLAGS, size, start) }?, size })
    }

    /// A sub-buffer.
    pub(super) fn part(&self, offset: usize, size: usize) -> Result<Self> {
        // SAFETY: the platform checks the region.
        let object = unsafe { self.object.create_sub_buffer(CL_MEM_READ_WRITE, offset, size) }?;
        Ok(Self { object, size })
    }

    pub(super) fn read(&self, queue: &CommandQueue) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size];
        // SAFETY: `bytes` has the size of the buffer, and the read is blocking.
        unsafe { queue.enqueue_read_buffer(&self.object, CL_BLOCKING, 0, &mut bytes, &[]) }?;
        Ok(bytes)
    }
}

/// An image object with one mip level and one sample for each pixel.
pub(super) struct Image {
    object: cl::Image,
    region: [usize; 3],
    size: usize,
    /// The buffer that stores an `image1d_buffer_t`.
    _buffer: Option<Buffer>,
}

impl Image {
    /// Creates an image from `pixels`, which has no padding.
    pub(super) fn new(context: &Context, layout: &Layout, pixels: &[u8]) -> Result<Self> {
        let [width, height, depth, layers] =
            [layout.width, layout.height, layout.depth, layout.layers].map(|size| size as usize);
        let is_flat = layout.shape.dimensions() == 1;
        let region = if is_flat { [width, layers, 1] } else { [width, height, depth * layers] };
        assert_eq!(pixels.len(), region.iter().product::<usize>() * layout.format.size());
        let buffer = (layout.shape == Shape::D1Buffer).then(|| Buffer::new(context, pixels));
        let buffer = buffer.transpose()?;
        let format = cl_image_format {
            image_channel_order: layout.format.order as u32,
            image_channel_data_type: layout.format.channel_type as u32,
        };
        let shape = cl_image_desc {
            image_type: object_type(layout.shape),
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.as_ref().map_or(ptr::null_mut(), |buffer| buffer.object.get()),
        };
        let (flags, start) = match buffer {
            Some(_) => (CL_MEM_READ_WRITE, ptr::null_mut()),
            None => (FLAGS, pixels.as_ptr().cast_mut().cast()),
        };
        // SAFETY: the call only copies the pixels, whose size is asserted above.
        let object = unsafe { cl::Image::create(context, flags, &format, &shape, start) }?;
        Ok(Self { object, region, size: pixels.len(), _buffer: buffer })
    }

    pub(super) fn read(&self, queue: &CommandQueue) -> Result<Vec<u8>> {
        let (mut pixels, origin) = (vec![0_u8; self.size], [0; 3]);
        let (origin, region, start) = (origin.as_ptr(), self.region.as_ptr(), pixels.as_mut_ptr());
        // SAFETY: with no padding the region takes `size` bytes, and the read is blocking.
        unsafe {
            queue.enqueue_read_image(
                &self.object,
                CL_BLOCKING,
                origin,
                region,
                0,
                0,
                start.cast(),
                &[],
            )
        }?;
        Ok(pixels)
    }
}

/// The value that `clSetKernelArg` gets for one argument: bytes, or an object of the platform.
pub(super) enum Binding {
    Value(Vec<u8>),
    Buffer(Buffer),
    /// A sub-buffer of another argument.
    Part(Buffer),
    /// The buffer of the argument with this index.
    Again(usize),
    Null,
    Local(usize),
    Image(Image),
    Sampler(cl::Sampler),
}

/// Runs a kernel and waits for it to finish. Unless `is_sized`, the platform chooses the local size. It calls
/// `on_start` once the kernel is running or over.
pub(super) fn run(
    queue: &CommandQueue,
    kernel: &Kernel,
    arguments: &[Binding],
    range: &Range,
    is_sized: bool,
    on_start: Option<&(dyn Fn() + Send + Sync)>,
) -> Result<Event> {
    for (index, argument) in (0..).zip(arguments) {
        let argument =
            if let &Binding::Again(other) = argument { &arguments[other] } else { argument };
        // SAFETY: each value has the size that is passed with it. The caller has checked the kinds of the arguments
        // against the kernel's parameters, so no value is mistaken for a handle.
        unsafe {
            match argument {
                Binding::Value(bytes) => {
                    set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())?
                }
                Binding::Buffer(buffer) | Binding::Part(buffer) => {
                    kernel.set_arg(index, &buffer.object.get())?
                }
                Binding::Null | Binding::Again(_) => kernel.set_arg(index, &ptr::null::<u8>())?,
                Binding::Local(size) => kernel.set_arg_local_buffer(index, *size)?,
                Binding::Image(image) => kernel.set_arg(index, &image.object.get())?,
                Binding::Sampler(sampler) => kernel.set_arg(index, &sampler.get())?,
            }
        }
    }
    let [offset, global, local] = [range.global_offset, range.global_size, range.local_size]
        .map(|sizes| sizes.map(|size| size as usize));
    // SAFETY: the sizes have three dimensions, and the arguments outlive the wait. The kernel is trusted.
    let event = unsafe {
        queue.enqueue_nd_range_kernel(
            kernel.get(),
            range.dimensions.min(3) as u32,
            offset.as_ptr(),
            global.as_ptr(),
            if is_sized { local.as_ptr() } else { ptr::null() },
            &[],
        )
    }?;
    if let Some(report) = on_start {
        // A failure here must not skip the wait below, which keeps the arguments alive.
        let is_waiting = || event.command_execution_status().is_ok_and(|it| it.0 > CL_RUNNING);
        while queue.flush().is_ok() && is_waiting() {
            std::thread::sleep(Duration::from_micros(500));
        }
        report();
    }
    event.wait()?;
    Ok(event)
}
