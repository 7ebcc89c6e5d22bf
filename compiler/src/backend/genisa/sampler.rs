//! Constant samplers, in IGC's terms.

use clforge_catalog::image::{Addressing, Filter};

/// The value of a `sampler_t` in the source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ConstantSampler {
    pub(super) bits: u32,
    addressing: Addressing,
}

impl ConstantSampler {
    /// Decodes a sampler. `None` if the bits name no addressing mode. IGC wants exactly one filter, so the nearest
    /// stands in for none.
    pub(super) fn new(bits: u32) -> Option<Self> {
        let mut modes = Addressing::NAMED.into_iter().map(|(_, mode)| mode);
        let addressing = modes.find(|&mode| mode as u32 == bits & 0xe)?;
        let filter =
            if bits & Filter::Linear as u32 != 0 { Filter::Linear } else { Filter::Nearest };
        Some(Self { bits: bits & 0xf | filter as u32, addressing })
    }

    fn is_normalized(self) -> bool {
        self.bits & 1 != 0
    }

    fn is_linear(self) -> bool {
        self.bits & Filter::Linear as u32 != 0
    }

    /// The mode as a kernel sees it, and as the hardware does.
    fn modes(self) -> [u32; 2] {
        match self.addressing {
            Addressing::None => [0, 2],
            Addressing::Clamp => [1, 3],
            Addressing::ClampToEdge => [2, 2],
            Addressing::Repeat => [3, 0],
            Addressing::MirroredRepeat => [4, 1],
        }
    }

    /// What a driver needs to make its state: the bits, the two modes, the filter and the kind of coordinates.
    pub(super) fn description(self) -> [u32; 5] {
        let [seen, hardware] = self.modes();
        [self.bits, seen, hardware, self.is_linear().into(), 8 * u32::from(self.is_normalized())]
    }

    /// The answer to a query, which for a kernel's argument comes from the driver.
    pub(super) fn answer(self, query: &str) -> Option<u32> {
        let needs_snapping =
            self.addressing == Addressing::Clamp && !self.is_linear() && !self.is_normalized();
        match query {
            "get_address_mode" => Some(self.modes()[0]),
            "is_normalized_coords" => Some(self.is_normalized().into()),
            "get_snap_wa_reqd" => Some(needs_snapping.into()),
            _ => None,
        }
    }
}
