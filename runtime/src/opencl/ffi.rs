//! The OpenCL calls that take raw memory, or run a kernel, which is native code.
#![allow(unsafe_code)]

use std::ptr;
use std::time::Duration;

use opencl3::Result;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;

/// Runs `items` work-items in groups of `local` `repeats` times, with a buffer for each of `contents`, and reads those back.
pub(super) fn run(
    context: &Context,
    queue: &CommandQueue,
    kernel: &Kernel,
    (items, local): (usize, Option<usize>),
    contents: &mut [Vec<u8>],
    repeats: usize,
) -> Result<Vec<Duration>> {
    let (mut buffers, mut times) = (Vec::new(), Vec::new());
    for (index, bytes) in (0..).zip(&*contents) {
        // SAFETY: the buffer has the size of `bytes`, the copy blocks, and the argument is its handle.
        unsafe {
            let mut buffer =
                Buffer::<u8>::create(context, CL_MEM_READ_WRITE, bytes.len(), ptr::null_mut())?;
            queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, bytes, &[])?;
            kernel.set_arg(index, &buffer.get())?;
            buffers.push(buffer);
        }
    }
    for _ in 0..repeats {
        // SAFETY: the size is that of one dimension, and the buffers outlive the wait. The kernel is trusted.
        let event = unsafe {
            queue.enqueue_nd_range_kernel(
                kernel.get(),
                1,
                ptr::null(),
                &items,
                local.as_ref().map_or(ptr::null(), ptr::from_ref),
                &[],
            )
        }?;
        event.wait()?;
        times.push(Duration::from_nanos(
            event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?),
        ));
    }
    for (buffer, bytes) in buffers.iter().zip(contents) {
        // SAFETY: as for the write.
        unsafe { queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
    }
    Ok(times)
}
