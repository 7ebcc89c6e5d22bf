//! Which image reads may use a GPU's hardware filter.

use clforge_catalog::ImageUnit;
use clforge_catalog::image::Layout;
use clforge_runtime::{has_amd_descriptor, has_texture};

/// Whether `unit` may do the linear filtering of such an image. Its results have their own bits and error bounds.
pub(super) fn filters(unit: ImageUnit, layout: &Layout) -> bool {
    match unit {
        ImageUnit::Nvidia => has_texture(layout),
        ImageUnit::Amd => has_amd_descriptor(layout),
        ImageUnit::Driver => true,
    }
}
