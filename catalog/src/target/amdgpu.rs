//! AMD's GPUs.

use super::{Arch, Capabilities, Extension, ForeignLibraries, ImageUnit, StockClang, Target};
use crate::DeviceMath;

const CAPABILITIES: Capabilities = Capabilities {
    driver: None,
    has_model: true,
    can_flush_subnormals: false,
    has_mask_registers: false,
    chooses_sub_group_size: false,
    has_direct_calls: false,
    max_range_end: u64::MAX,
    image_unit: None,
    foreign_libraries: ForeignLibraries::PerFamily,
    stock_clang: Some(StockClang { takes_spir: false, has_uniform_grids: false }),
    device_math: Some(DeviceMath::Ocml),
};

/// Adds the image instructions to a target.
const fn with_images(target: Target) -> Target {
    Target {
        extensions: &[Extension::AmdImages],
        overlays: &["amd-images", "amd"],
        capabilities: Capabilities { image_unit: Some(ImageUnit::Amd), ..CAPABILITIES },
        ..target
    }
}

macro_rules! gfx {
    ($name:literal, $generation:literal, $description:literal) => {
        Target {
            name: $name,
            description: $description,
            arch: Arch::Amdgcn,
            triple: "amdgcn-amd-amdhsa",
            cpu: $name,
            features: "",
            clang_options: &[
                concat!("-mcpu=", $name),
                concat!("-DGENERATION=", $generation),
                "-nogpulib",
                "-fconvergent-functions",
                "-fvisibility=default",
                "-Xclang",
                "-faddress-space-map-mangling=no",
                "-DGPU",
            ],
            extensions: &[],
            register_bits: 32,
            qemu_cpu: None,
            is_main: false,
            overlays: &["amd"],
            capabilities: CAPABILITIES,
        }
    };
}

impl Target {
    /// The generation of an AMD GPU: 9 for gfx942, and 12 for gfx1201. Any other target has 0.
    pub fn amd_generation(&self) -> u32 {
        // The last two characters are the minor version and the stepping, in hexadecimal.
        let major = self.cpu.strip_prefix("gfx").and_then(|id| id.get(..id.len().checked_sub(2)?));
        major.and_then(|major| major.parse().ok()).unwrap_or(0)
    }
}

pub(super) const GFX900: Target = with_images(gfx!("gfx900", 9, "AMD GCN 5 (Vega)"));
pub(super) const GFX942: Target =
    gfx!("gfx942", 9, "AMD CDNA 3 (MI300), which has no image instructions");
pub(super) const GFX1030: Target = with_images(gfx!("gfx1030", 10, "AMD RDNA 2"));
pub(super) const GFX1100: Target = with_images(gfx!("gfx1100", 11, "AMD RDNA 3"));
pub(super) const GFX1201: Target = with_images(gfx!("gfx1201", 12, "AMD RDNA 4"));
