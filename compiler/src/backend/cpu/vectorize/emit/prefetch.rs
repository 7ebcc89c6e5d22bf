//! Prefetches for loops in which each work-item strides over a buffer, such as `for (i = id; i < n; i += global_size)`.
//!
//! A vector runs such a loop to its end before the next vector starts. Its loads are therefore too far apart for the CPU's
//! own prefetcher. Each load asks for the memory that a later vector will load in the same iteration.

use clforge_ir::Opcode::LLVMLoad;
use clforge_ir::Value;

use super::values::Values;
use crate::backend::cpu::vectorize::pattern::{self, Pattern};
use crate::backend::cpu::vectorize::shape::Shapes;

/// How many vectors ahead the prefetch is.
const DISTANCE: u32 = 2;

/// Whether a block is in an innermost loop that the lanes may leave at different times.
pub(super) fn is_in_divergent_loop(shapes: &Shapes, place: usize) -> bool {
    let flow = shapes.flow;
    flow.innermost_loops().filter(|places| places.contains(&place)).any(|places| {
        flow.blocks[places.clone()].iter().any(|block| {
            block.successors.iter().any(|to| !places.contains(to))
                && block.condition.is_some_and(|condition| !shapes.is_uniform(condition))
        })
    })
}

impl<'c> Values<'_, 'c> {
    /// Builds a prefetch, if an instruction loads neighbouring elements from memory that is not private.
    pub(super) fn prefetch(&self, old: Value<'c>) {
        if !old.is(&[LLVMLoad])
            || old.is_volatile()
            || pattern::of(old, self.shapes) != Pattern::Consecutive
            || !old.metadata_operands(pattern::PRIVATE).is_empty()
        {
            return;
        }
        let address = self.linear_at(old.operand(0), self.lanes.index(DISTANCE * self.lanes.width));
        let [to_read, into_second_level, of_data] = [0, 2, 1].map(|it| self.build.integer(32, it));
        let operands = [address, to_read, into_second_level, of_data];
        self.build.call("llvm.prefetch.p0", self.build.types().void(), &operands);
    }
}
