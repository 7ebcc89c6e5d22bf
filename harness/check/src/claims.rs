//! The claims of an implementation, which decide how strictly its results are judged.

use clforge_catalog::Scalar;
use clforge_oracle::float::Format;
use clforge_runtime::Device;

/// What a library or a driver declares about itself. Its results are judged accordingly.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Whether the library is clforge's own, and so must keep clforge's promises.
    pub own: bool,
    /// The types whose subnormal numbers the implementation may flush to zero.
    pub flushes: Vec<Scalar>,
}

impl Claims {
    /// The claims of a device's platform, or else of clforge's library.
    pub fn of(device: &Device) -> Self {
        let flushes =
            device.installed_platform().map(|platform| platform.description.flushes.clone());
        Self { own: !device.has_own_builtins(), flushes: flushes.unwrap_or_default() }
    }

    /// The value after a flush to zero: a signed zero if it is subnormal and its type may be flushed, and otherwise
    /// `bits`.
    pub(crate) fn flushed(&self, scalar: Scalar, bits: u64) -> u64 {
        let is_tiny = self.flushes.contains(&scalar) && bits & Format::of(scalar).infinity() == 0;
        if is_tiny { bits & Format::of(scalar).sign() } else { bits }
    }
}
