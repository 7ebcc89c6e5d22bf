//! SPIR-V for OpenCL runtimes.

use super::{Arch, Target};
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
};

/// The functions that LLVM's back end makes instructions of, beside those with `__spirv_` in their names.
pub(super) const BACK_ENDS_OWN: [&str; 2] = ["printf", "__translate_sampler_initializer"];

pub(super) fn lacks(overload: &Overload) -> Option<&'static str> {
    let is_half = |ty: &Type| ty.element().is_some_and(|ty| ty.scalar == Scalar::Half);
    match overload.family {
        Family::Image if overload.is_own() => {
            Some("SPIR-V for OpenCL has no gathers or cube maps, and cannot look into a sampler")
        }
        Family::Atomic if overload.parameters.iter().any(is_half) => {
            Some("SPIR-V for OpenCL has no 16-bit compare-and-exchange")
        }
        _ => None,
    }
}
