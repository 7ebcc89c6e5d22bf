//! What the work-item vectoriser needs to know of a CPU's vector instructions.

use clforge_catalog::Target;

#[derive(Clone, Copy)]
pub(super) struct VectorUnit {
    pub(super) register_bits: u32,
    /// The number of vector registers.
    pub(super) registers: u32,
    pub(super) has_mask_registers: bool,
    /// The least size of an element that a load or a store can mask. `None` if there are no such instructions.
    pub(super) least_masked_bits: Option<u32>,
    /// Whether one instruction loads elements of 32 or 64 bits from any addresses.
    pub(super) has_gathers: bool,
    /// Whether one instruction picks any elements from two registers.
    pub(super) has_full_shuffles: bool,
    /// A feature without which LLVM's code generator would avoid those gathers.
    pub(super) tuning: Option<&'static str>,
}

impl VectorUnit {
    /// A unit with 32 registers, and with no masked access or gather.
    pub(super) fn plain(target: &Target) -> Self {
        Self {
            register_bits: target.register_bits,
            registers: 32,
            has_mask_registers: target.capabilities.has_mask_registers,
            least_masked_bits: None,
            has_gathers: false,
            has_full_shuffles: true,
            tuning: None,
        }
    }

    pub(super) fn can_mask(self, bits: u32) -> bool {
        self.least_masked_bits.is_some_and(|least| bits >= least)
    }
}
