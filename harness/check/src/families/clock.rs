//! Tests the clocks. Each work-item reads one until it changes, which must be by a small step forwards.

use clforge_catalog::{Overload, Scalar};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::families::test::{Batch, Test};

const ITEMS: usize = 4;

pub(super) struct Clock(pub(super) &'static Overload);

impl Test for Clock {
    fn name(&self) -> String {
        self.0.name.clone()
    }

    /// The result is 1 if the clock has advanced, 0 if it stands still, and 2 if it has jumped. The low half of a `uint2`
    /// must tick first: a step in the high half alone counts as a jump.
    fn kernel(&self, _: &Overload, builtin: &str) -> String {
        format!(
            "(global uint *out) {{
               const ulong start = as_ulong({builtin}());
               ulong step = 0;
               for (uint tries = 0; step == 0 && tries < 1 << 24; tries++)
                 step = as_ulong({builtin}()) - start;
               out[get_global_id(0)] = step == 0 ? 0 : step < 1UL << 48 && (uint)step != 0 ? 1 : 2;
             }}"
        )
    }

    fn batches(&self) -> u64 {
        1
    }

    fn batch(&self, _: u64) -> Box<dyn Batch + '_> {
        Box::new(Fixed {
            range: NdRange::linear(ITEMS as u64),
            arguments: vec![Argument::Output(4 * ITEMS)],
            ty: Scalar::UInt.into(),
            copies: true,
            expected: vec![Expected::Bits(1); ITEMS],
            describe: Box::new(|item| {
                format!(
                    "work-item {item}, where 0 is a clock that stands still and 2 one that jumps"
                )
            }),
        })
    }
}
