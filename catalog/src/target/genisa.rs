//! Intel's GPUs.

use super::spirv::{self, SPIRV64};
use super::{Arch, Capabilities, ForeignLibraries, ImageUnit, Target};
use crate::image::Access;
use crate::{Overload, Type};

pub(super) const GENISA: Target = Target {
    name: "genisa",
    description: "Intel GPUs, as IGC 1.0.12504 has them",
    arch: Arch::GenIsa,
    triple: "spir64-unknown-unknown",
    overlays: &["genisa"],
    capabilities: Capabilities {
        driver: None,
        has_model: true,
        can_flush_subnormals: false,
        has_mask_registers: false,
        chooses_sub_group_size: false,
        has_direct_calls: false,
        // A thread gets the offset and the size in 32 bits each.
        max_range_end: u32::MAX as u64,
        image_unit: Some(ImageUnit::Driver),
        foreign_libraries: ForeignLibraries::Unsupported,
        stock_clang: None,
        device_math: None,
    },
    ..SPIRV64
};

/// The compiler itself resolves the operations on images and samplers, once it knows their bindings.
pub(super) fn resolves(symbol: &str) -> bool {
    spirv::is_instruction(symbol) || symbol.starts_with("__clforge_igc_")
}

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
