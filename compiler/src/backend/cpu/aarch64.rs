//! What is particular to AArch64.

use super::float_state::Switch;
use super::{Cpu, VectorUnit, casts, signalling_nans, sve};

pub(crate) static BACKEND: Cpu = Cpu {
    float_state,
    cast_to_integer: casts::saturating,
    vector_unit: VectorUnit::plain,
    last_passes: &[signalling_nans::QUIET, sve::HIDE_LANES, sve::HIDE_NARROWED],
    needs_libm: |_, _| false,
    vector_argument_bits: |_| None,
    lacks_intrinsic: |_, _| false,
};

/// FPCR's FZ bit, which flushes both operands and results. FPCR's default is 0.
const FPCR_FLUSH: u32 = 1 << 24;

fn float_state(flushes: bool) -> Switch {
    let state = if flushes { FPCR_FLUSH } else { 0 };
    Switch {
        enter: format!(
            "mrs x9, fpcr; mrs x10, fpsr; stp x9, x10, [$0]; mov x9, #{state}; msr fpcr, x9"
        ),
        leave: "ldp x9, x10, [$0]; msr fpcr, x9; msr fpsr, x10",
        clobbers: "~{memory},~{x9},~{x10}",
    }
}
