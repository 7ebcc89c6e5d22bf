//! Puts the places where work-items wait in order, so that a sub-group which has diverged reconverges.

use std::collections::HashMap;

use clforge_ir::{Function, Value};

use super::may_be_of_sub_group;
use crate::backend::cpu::block_order::{self, Node};

/// A place where work-items wait.
pub(super) enum Place<'c> {
    /// A call of the hook that waits.
    Barrier(Value<'c>),
    /// The branches back to the header of a loop that has a sub-group's barrier. The sub-group reconverges there.
    /// Otherwise a work-item that skipped the barrier could reach it in its next iteration, and join those that still
    /// wait there in this one.
    EndOfIteration(Vec<Value<'c>>),
}

/// The places of a function, earliest first. `barriers` are its calls of the hook, in the order of its instructions.
pub(super) fn places<'c>(function: Function<'c>, barriers: &[Value<'c>]) -> Vec<Place<'c>> {
    let (mut by_block, mut places) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    barriers.iter().for_each(|&barrier| by_block.entry(barrier.block()).or_default().push(barrier));
    visit(block_order::of(function), &mut by_block, &mut places);
    // The rest are never reached.
    let unreachable = barriers.iter().filter(|barrier| by_block.contains_key(&barrier.block()));
    places.extend(unreachable.map(|&barrier| Place::Barrier(barrier)));
    places
}

fn visit<'c>(
    nodes: Vec<Node<'c>>,
    by_block: &mut HashMap<Value<'c>, Vec<Value<'c>>>,
    places: &mut Vec<Place<'c>>,
) {
    for node in nodes {
        match node {
            Node::Block(block) => {
                places.extend(by_block.remove(&block).into_iter().flatten().map(Place::Barrier))
            }
            Node::Loop(inner) => {
                let first = places.len();
                visit(inner.body, by_block, places);
                if places[first..].iter().any(
                    |place| matches!(*place, Place::Barrier(call) if may_be_of_sub_group(call)),
                ) {
                    places.push(Place::EndOfIteration(
                        inner.latches.into_iter().filter_map(Value::terminator).collect(),
                    ));
                }
            }
        }
    }
}
