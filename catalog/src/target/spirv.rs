//! SPIR-V for OpenCL runtimes.

use super::{Arch, Target};
use crate::Overload;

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
};

pub(super) fn lacks(_: &Overload) -> Option<&'static str> {
    None
}
