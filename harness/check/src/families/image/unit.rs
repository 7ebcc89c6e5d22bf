//! What a GPU's own hardware does of the image builtins.

use clforge_catalog::ImageUnit;
use clforge_catalog::image::Layout;
use clforge_runtime::{has_amd_descriptor, has_texture};

/// Whether the linear filter over such an image may be the unit's, which has its own bits and its own bounds.
pub(super) fn filters(unit: ImageUnit, layout: &Layout) -> bool {
    match unit {
        ImageUnit::Nvidia => has_texture(layout),
        ImageUnit::Amd => has_amd_descriptor(layout),
        ImageUnit::Driver => true,
    }
}
