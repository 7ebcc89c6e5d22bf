//! What is particular to RISC-V.

use super::float_state::Switch;
use super::{Cpu, VectorUnit, call_barriers, casts};

pub(crate) static BACKEND: Cpu = Cpu {
    float_state,
    cast_to_integer: casts::saturating,
    vector_unit: VectorUnit::plain,
    last_passes: &[call_barriers::ADD],
    needs_libm: |_, _| false,
    vector_argument_bits: |_| None,
    lacks_intrinsic: |_, _| false,
};

/// RISC-V has no mode that flushes subnormal numbers, so no compilation asks for one.
fn float_state(_: bool) -> Switch {
    Switch {
        enter: "fscsr t0, zero; sd t0, 0($0)".into(),
        leave: "ld t0, 0($0); fscsr t0",
        clobbers: "~{memory},~{x5}",
    }
}
