//! What a GPU's own hardware does of the image builtins.

use clforge_catalog::image::Layout;
use clforge_catalog::{Arch, Extension, Target};
use clforge_runtime::{has_amd_descriptor, has_texture};

/// Hardware whose results have its own bits, and its own bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageUnit {
    /// It filters linearly within one level.
    Nvidia,
    /// It also works out levels of detail, and filters between levels.
    Amd,
    /// It does everything, and is held to the specification alone.
    Whole,
}

impl ImageUnit {
    pub(crate) fn of(target: &Target) -> Option<Self> {
        match target.arch {
            Arch::Nvptx => Some(Self::Nvidia),
            Arch::Amdgcn => target.has(Extension::AmdImages).then_some(Self::Amd),
            Arch::SpirV | Arch::GenIsa => Some(Self::Whole),
            Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::Vulkan => None,
        }
    }

    /// Whether the linear filter over such an image may be the unit's.
    pub(super) fn filters(self, layout: &Layout) -> bool {
        match self {
            Self::Nvidia => has_texture(layout),
            Self::Amd => has_amd_descriptor(layout),
            Self::Whole => true,
        }
    }
}
