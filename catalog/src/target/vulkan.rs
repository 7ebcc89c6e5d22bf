//! SPIR-V for Vulkan.

use super::spirv::SPIRV64;
use super::{Arch, Capabilities, Driver, ForeignLibraries, Target};
use crate::image::Shape;
use crate::vulkan::{ONLY_ATOMIC_WORDS, ONLY_TYPED_BUFFERS};
use crate::{Family, Overload, Type};

pub(super) const VULKAN: Target = Target {
    name: "vulkan",
    description: "SPIR-V for Vulkan compute",
    arch: Arch::Vulkan,
    triple: "spir64-unknown-unknown",
    overlays: &["vulkan"],
    capabilities: Capabilities {
        driver: Some(Driver::Vulkan),
        has_model: false,
        can_flush_subnormals: false,
        has_mask_registers: false,
        chooses_sub_group_size: true,
        has_direct_calls: false,
        max_range_end: u64::MAX,
        image_unit: None,
        foreign_libraries: ForeignLibraries::Unsupported,
        stock_clang: None,
        device_math: None,
    },
    ..SPIRV64
};

pub(super) fn lacks(overload: &Overload) -> Option<&'static str> {
    let first = overload.parameters.first();
    let is_word = |ty: &Type| ty.element().is_none_or(|ty| ty.scalar.size() == 4);
    match overload.family {
        Family::Image if !matches!(first, Some(Type::Image(Shape::D1Buffer, _))) => {
            Some(ONLY_TYPED_BUFFERS)
        }
        Family::Atomic if !first.is_none_or(is_word) => Some(ONLY_ATOMIC_WORDS),
        Family::SubGroup => Some(
            "a sub-group has 16 work-items, and a wave has the device's own number: use clforge_wave_*",
        ),
        Family::Synchronization if overload.is_clock() => {
            Some("a shader can read a clock only with the optional VK_KHR_shader_clock")
        }
        _ => None,
    }
}
