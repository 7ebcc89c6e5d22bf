//! Models of GPUs' intrinsics, written in OpenCL C from the vendors' documents. They share no code with `lowering`,
//! and take no arithmetic or conversion from the library that they judge.
//!
//! Each family of GPUs has a folder. Its model is linked in place of the intrinsics, so that the GPU's code runs on
//! this CPU.

mod amd;
mod genisa;
mod nvptx;

use clforge_catalog::{Arch, Target, abi};

/// The rounding, the conversions and the estimates that every model starts with.
const SHARED: &str =
    concat!(include_str!("numbers.cl"), include_str!("estimates.cl"), include_str!("srgb.cl"));
/// What the models of NVIDIA's and AMD's GPUs share: the description of a grid, and LLVM's generic intrinsics.
const GRID: &str = concat!(include_str!("grid.cl"), include_str!("elementary.cl"));

/// The OpenCL C of a target's model, if it has one.
pub fn source(target: &Target) -> Option<String> {
    let text = match target.arch {
        Arch::Nvptx => nvptx::source(),
        Arch::Amdgcn => amd::source(target),
        Arch::GenIsa => genisa::source(),
        Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::SpirV | Arch::Vulkan => return None,
    };
    Some([abi::HEADER, SHARED, &text].concat())
}
