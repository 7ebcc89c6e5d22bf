//! Safe wrappers for the CUDA driver API, as cudarc declares it. The driver is loaded at run time. Its calls are unsafe
//! because they take raw handles and addresses, and because a kernel can do whatever its source says.
#![allow(unsafe_code)]

mod array;
mod call;
mod gpu;
mod memory;
mod module;

pub(super) use array::{Array, ArrayShape};
pub(super) use gpu::Gpu;
pub(super) use memory::Memory;
pub(super) use module::{Grid, Module};
