//! Intel's GPUs.

use super::spirv::SPIRV64;
use super::{Arch, Target};
use crate::image::Access;
use crate::{Overload, Type};

pub(super) const GENISA: Target = Target {
    name: "genisa",
    description: "Intel GPUs, as IGC 1.0.12504 has them",
    arch: Arch::GenIsa,
    triple: "spir64-unknown-unknown",
    ..SPIRV64
};

pub(super) fn lacks(overload: &Overload) -> Option<&'static str> {
    match overload.parameters[..] {
        [_, Type::Sampler, _, _] if overload.name.starts_with("clforge_read_cube") => Some(
            "a kernel cannot see which levels a sampler takes, so it cannot keep their filters on one face",
        ),
        [Type::Image(shape, Access::ReadWrite), _, _] if shape.is_multisample() => {
            Some("IGC binds the image of a multisample read as a read-only one")
        }
        _ => None,
    }
}
