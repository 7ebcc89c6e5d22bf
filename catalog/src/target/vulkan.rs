//! SPIR-V for Vulkan.

use super::{Arch, Target};
use crate::Overload;

pub(super) const VULKAN: Target = Target {
    name: "vulkan",
    description: "SPIR-V for Vulkan compute",
    arch: Arch::Vulkan,
    triple: "spir64-unknown-unknown",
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
};

pub(super) fn lacks(_: &Overload) -> Option<&'static str> {
    None
}
