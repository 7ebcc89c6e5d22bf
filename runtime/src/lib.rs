//! Loads and launches compiled kernels, on this CPU, under qemu, on an NVIDIA GPU, or through OpenCL or Vulkan.
//!
//! A [`Device`] pairs a target with the back end that runs it on this machine. [`Program::load`] loads code on a
//! device, and [`Program::run`] runs a [`Launch`]. Each back end is a folder in `backend/`, and implements the traits
//! of `backend/interface.rs`.
//!
//! Every buffer of a program ends at an inaccessible page, so that a stray access is a crash. On this CPU that crash
//! ends the calling process, so run kernels that may be wrong in a worker process. [`Program::load_in_place`] omits the
//! guard pages, for use in an OpenCL driver.

mod backend;
mod code;
mod dependencies;
mod device;
mod error;
mod launch;
mod print;
mod program;

pub use backend::cuda::{gpu_name, has_texture};
pub use backend::host::{
    has_amd_descriptor, spawn_launcher, spin_until, thread_count, use_default_floating_point,
};
pub use backend::opencl::{Description, Platform, describe_if_asked};
pub use backend::qemu::qemu_command;
pub use code::{Code, SourceCode};
pub use device::{Device, Name};
pub use error::Error;
pub use launch::{Argument, KERNEL_STACK, Launch, NdRange, Outputs, SharedMemory};
pub use print::{printed_bytes, printed_text};
pub use program::Program;
