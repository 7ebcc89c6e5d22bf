//! Adds the sanitizer's checks to a traced kernel: for data races, uninitialised values and asynchronous copies.
//!
//! `shadow.h` describes what the kernel keeps as it runs, and the `.cl` files here are what it calls. docs/sanitize.md
//! has the rules.

mod components;
mod memory;
mod operations;
mod synchronization;
mod uses;
mod values;
mod variables;

use std::collections::HashSet;

use clforge_ir::{Function, Value, blocks};

pub(super) use self::components::narrow_accesses;
pub(super) use self::synchronization::flags_of;
pub use self::uses::Use;
pub(super) use self::values::Sanitizer;
pub(super) use self::variables::{Declarations, name_of};

/// The OpenCL C that follows `checks.cl`.
pub(super) const SUPPORT: &str = concat!(
    include_str!("shadow.h"),
    include_str!("order.cl"),
    include_str!("races.cl"),
    include_str!("memory.cl"),
    include_str!("copies.cl"),
);

/// The instructions of the reachable blocks in reverse post-order, so that only a `phi` comes before an operand.
pub(super) fn in_order(kernel: Function<'_>) -> Vec<Value<'_>> {
    let (mut seen, mut finished) = (HashSet::new(), Vec::new());
    let mut pending = vec![(blocks(kernel)[0], false)];
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            finished.push(block);
        } else if seen.insert(block) {
            pending.push((block, true));
            let successors = block.terminator().into_iter().flat_map(Value::successors);
            pending.extend(successors.map(|next| (next, false)));
        }
    }
    finished.into_iter().rev().flat_map(Value::instructions).collect()
}
