//! CUDA's driver API, as cudarc declares it. The driver is found when the program runs. Its calls are unsafe as they
//! take raw handles and addresses, and a kernel can do whatever its source says.
#![allow(unsafe_code)]

mod array;
mod gpu;
mod memory;
mod module;

pub(super) use array::{Array, ArrayShape};
pub(super) use gpu::Gpu;
pub(super) use memory::Memory;
pub(super) use module::{Grid, Module};
