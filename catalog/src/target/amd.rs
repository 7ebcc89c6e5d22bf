//! AMD's GPUs.

use super::Extension::AmdImages;
use super::{Arch, Target};

macro_rules! gfx {
    ($name:literal, $generation:literal, $description:literal $(, $extension:expr)?) => {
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
            extensions: &[$($extension)?],
            register_bits: 32,
            qemu_cpu: None,
            is_main: false,
        }
    };
}

impl Target {
    /// The 9 of gfx942, and the 12 of gfx1201. Any other target has 0.
    pub fn amd_generation(&self) -> u32 {
        let number = self.cpu.strip_prefix("gfx").and_then(|number| number.parse().ok());
        number.unwrap_or(0) / 100
    }
}

pub(super) const GFX900: Target = gfx!("gfx900", 9, "AMD GCN 5 (Vega)", AmdImages);
pub(super) const GFX942: Target =
    gfx!("gfx942", 9, "AMD CDNA 3 (MI300), which has no image instructions");
pub(super) const GFX1030: Target = gfx!("gfx1030", 10, "AMD RDNA 2", AmdImages);
pub(super) const GFX1100: Target = gfx!("gfx1100", 11, "AMD RDNA 3", AmdImages);
pub(super) const GFX1201: Target = gfx!("gfx1201", 12, "AMD RDNA 4", AmdImages);
