//! Models of GPUs' intrinsics, written in OpenCL C from the vendors' documents. They share no code with `lowering`.
//!
//! Each family of GPUs has a folder. Its model is linked in place of the intrinsics, so that the GPU's code runs on
//! this CPU.

mod amd;
mod genisa;
mod grid;
mod nvptx;

use clforge_catalog::{Arch, Target, abi};

/// The OpenCL C of a target's model, if it has one.
pub fn source(target: &Target) -> Option<String> {
    let text = match target.arch {
        Arch::Nvptx => nvptx::source(),
        Arch::Amdgcn => amd::source(target),
        Arch::GenIsa => genisa::source(),
        Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::SpirV | Arch::Vulkan => return None,
    };
    Some(abi::HEADER.to_owned() + &text)
}
