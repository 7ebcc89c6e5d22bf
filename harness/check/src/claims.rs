//! What an implementation is held to.

use clforge_catalog::Scalar;
use clforge_oracle::float::Format;
use clforge_runtime::Device;

/// What a library or a driver says of itself, and is held to.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Whether it is clforge's, with clforge's promises.
    pub own: bool,
    /// The types whose subnormal numbers it may take for zeros.
    pub flushes: Vec<Scalar>,
}

impl Claims {
    /// The claims of a device's platform, or else of clforge's library.
    pub fn of(device: &Device) -> Self {
        let flushes =
            device.installed_platform().map(|platform| platform.description.flushes.clone());
        Self { own: !device.has_own_builtins(), flushes: flushes.unwrap_or_default() }
    }

    /// The zero that may stand for these bits, or else the bits.
    pub(crate) fn flushed(&self, scalar: Scalar, bits: u64) -> u64 {
        let is_tiny = self.flushes.contains(&scalar) && bits & Format::of(scalar).infinity() == 0;
        if is_tiny { bits & Format::of(scalar).sign() } else { bits }
    }
}
