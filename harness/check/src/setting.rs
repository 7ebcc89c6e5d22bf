//! Where and how an overload runs.

use clforge_catalog::Inlining;
use clforge_runtime::Device;

/// A device and an inlining mode to run an overload in.
pub(crate) struct Setting {
    pub(crate) device: Device,
    pub(crate) inlining: Inlining,
}

impl Setting {
    /// Whether a launch is a plain grid of the hardware's, which has no global offset.
    pub(crate) fn has_plain_grids(&self) -> bool {
        let clang = self.device.target.capabilities.stock_clang;
        self.inlining == Inlining::Stock && clang.is_some_and(|clang| clang.has_uniform_grids)
    }

    /// Whether the work-groups of a launch must all have one size.
    pub(crate) fn has_uniform_groups(&self) -> bool {
        let platform = self.device.installed_platform();
        self.has_plain_grids() || platform.is_some_and(|it| !it.description.has_non_uniform_groups)
    }
}
