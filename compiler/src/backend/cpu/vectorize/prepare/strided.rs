//! Combines the neighbouring accesses of one work-item where those of neighbouring work-items lie apart.
//!
//! That is so for the fields of a struct, and for a loop along the work-item's own row of a matrix, once it is unrolled.
//! Each lane then moves 16 bytes at once, and shuffles transpose them.
//!
//! ```llvm
//! %x = load float, ptr %p
//! %y = load float, ptr %p.4   ; become
//! %xy = load <2 x float>, ptr %p
//! ```

use clforge_ir::Opcode::{LLVMAlloca, LLVMLoad};
use clforge_ir::{Evolution, Function, Metadata, Value};

use crate::backend::cpu::loop_hints;
use crate::backend::cpu::vectorize::kind::{Kind, root_of};
use crate::backend::cpu::vectorize::pattern::{self, Pattern};
use crate::backend::cpu::vectorize::shape::Shapes;

const COMBINE: &str = "load-store-vectorizer";
/// Unrolls only the loops that ask for it.
const UNROLL_AND_COMBINE: &str = "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound>,early-cse,simplifycfg,load-store-vectorizer";
/// The most instructions in a loop that is unrolled.
const MAX_INSTRUCTIONS: usize = 48;
const COPIES: usize = 4;

/// Marks the loops to unroll, and returns the passes that do the rest. `None` if no accesses lie apart.
pub(super) fn plan<'c>(function: Function<'c>, shapes: &Shapes<'_, 'c>) -> Option<&'static str> {
    let flow = shapes.flow;
    let lies_apart = |&access: &Value<'c>| {
        *flow.kind(access) == Kind::Access
            && matches!(pattern::of(access, shapes), Pattern::Scattered | Pattern::Interleaved(_))
            && !root_of(access.accessed().0).is(&[LLVMAlloca])
    };
    flow.instructions().find(lies_apart)?;
    let (evolution, mut pipeline) = (Evolution::of(function), COMBINE);
    for places in flow.innermost_loops().filter(|places| places.start() == places.end()) {
        let block = &flow.blocks[*places.start()];
        let is_simple = |&each: &Value<'c>| match flow.kind(each) {
            Kind::Access => each.is(&[LLVMLoad]),
            kind => {
                matches!(kind, Kind::Phi | Kind::Operation | Kind::Intrinsic { .. } | Kind::Hint)
            }
        };
        let follows_a_row = |load: Value<'c>| {
            let bits = load.ty().bits().filter(|_| load.ty().lanes().is_none());
            bits.is_some_and(|bits| evolution.step(load) == Some(i64::from(bits / 8)))
        };
        if block.instructions.len() <= MAX_INSTRUCTIONS
            && block.instructions.iter().all(is_simple)
            && block.condition.is_some_and(|condition| shapes.is_uniform(condition))
            && block.instructions.iter().copied().filter(lies_apart).any(follows_a_row)
        {
            let module = shapes.layout.0;
            let count = loop_hints::property(module, "llvm.loop.unroll.count", Some(COPIES));
            block
                .label
                .terminator()?
                .set_metadata("llvm.loop", Metadata::loop_id(module, &[count]));
            pipeline = UNROLL_AND_COMBINE;
        }
    }
    Some(pipeline)
}
