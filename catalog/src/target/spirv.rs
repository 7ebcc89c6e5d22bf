//! SPIR-V for OpenCL runtimes.

use super::{Arch, Capabilities, Driver, ForeignLibraries, ImageUnit, Target};
use crate::{Family, Overload, Scalar, Type};

pub(super) const SPIRV64: Target = Target {
    name: "spirv64",
    description: "SPIR-V for OpenCL",
    arch: Arch::SpirV,
    triple: "spirv64-unknown-unknown",
    cpu: "",
    features: "",
    clang_options: &[
        "-fconvergent-functions",
        "-Xclang",
        "-faddress-space-map-mangling=no",
        "-DGPU",
    ],
    extensions: &[],
    register_bits: 32,
    qemu_cpu: None,
    is_main: false,
    overlays: &["spirv"],
    capabilities: Capabilities {
        driver: Some(Driver::OpenCl),
        has_model: false,
        can_flush_subnormals: false,
        has_mask_registers: false,
        chooses_sub_group_size: true,
        has_direct_calls: false,
        max_range_end: u64::MAX,
        image_unit: Some(ImageUnit::Driver),
        foreign_libraries: ForeignLibraries::Unsupported,
        stock_clang: None,
        device_math: None,
    },
};

/// Whether a function stands for one of SPIR-V's instructions, as in the IR of Khronos's translator.
pub(super) fn is_instruction(symbol: &str) -> bool {
    symbol.contains("__spirv_")
}

/// LLVM's back end also makes instructions of printf and of constant samplers.
pub(super) fn resolves(symbol: &str) -> bool {
    is_instruction(symbol) || ["printf", "__translate_sampler_initializer"].contains(&symbol)
}

pub(super) fn lacks(overload: &Overload) -> Option<&'static str> {
    let is_half = |ty: &Type| ty.element().is_some_and(|ty| ty.scalar == Scalar::Half);
    match overload.family {
        Family::Image if overload.is_own() => {
            Some("SPIR-V for OpenCL has no gathers or cube maps, and cannot look into a sampler")
        }
        Family::Atomic if overload.parameters.iter().any(is_half) => {
            Some("SPIR-V for OpenCL has no 16-bit compare-and-exchange")
        }
        Family::Synchronization if overload.is_clock() => {
            Some("a module that reads a clock needs SPV_KHR_shader_clock, which few consumers have")
        }
        _ => None,
    }
}
