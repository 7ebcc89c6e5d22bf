//! Intel's GPUs.

use super::{Arch, Target};
use crate::Overload;

pub(super) const GENISA: Target = Target {
    name: "genisa",
    description: "Intel GPUs, as IGC 1.0.12504 has them",
    arch: Arch::GenIsa,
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
