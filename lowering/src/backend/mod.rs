//! The back ends: a module of rules for each instruction set family.

mod aarch64;
mod amdgpu;
pub mod genisa;
mod nvptx;
mod riscv;
mod spirv;
mod vulkan;
mod x86;

use clforge_catalog::{Arch, Primitive, Target, Width};
use clforge_ir::{Error, Module};

use crate::Step;

/// Adapts a library to a GPU, and returns the IR that defines the operations of `primitive/gpu.h`.
type Operations = fn(&Module, &Target) -> Result<String, Error>;

/// What one instruction set family brings to the library.
pub(crate) struct Backend {
    /// How a target computes a primitive on so many lanes. `None` keeps the portable body.
    pub(crate) rule: fn(&Target, Primitive, Width) -> Option<Vec<Step>>,
    /// `None` on a CPU, where every primitive has a portable body.
    pub(crate) operations: Option<Operations>,
}

/// The operations that NVIDIA's and AMD's GPUs have alike.
const SHARED_OPERATIONS: &str = include_str!("gpu.ll");

pub(crate) fn of(target: &Target) -> Backend {
    match target.arch {
        Arch::X86 => x86::BACKEND,
        Arch::AArch64 => aarch64::BACKEND,
        Arch::RiscV => riscv::BACKEND,
        Arch::Nvptx => nvptx::BACKEND,
        Arch::Amdgcn => amdgpu::BACKEND,
        Arch::SpirV => spirv::BACKEND,
        Arch::Vulkan => vulkan::BACKEND,
        Arch::GenIsa => genisa::BACKEND,
    }
}
