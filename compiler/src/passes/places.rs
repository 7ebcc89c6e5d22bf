//! Puts the places where work-items wait in order, so that lanes which have parted meet again.
//!
//! The scheduler lets the lanes at the earliest place go first. So a place must come after all that lead to
//! it, and what follows a loop after all that is in it. That is a weak topological order (Bourdoncle, 1993):
//! the strongly connected parts in order, and within each loop the same again without its back edges. The
//! order of the blocks in the function is no guide, as clang, inlining and `goto` all disturb it.

use std::collections::HashMap;

use inkwell::values::{FunctionValue, InstructionValue};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::{Incoming, Outgoing};

/// One place, with the instructions that stand for it.
pub(super) enum Place<'c> {
    /// A call that waits.
    Wait(InstructionValue<'c>),
    /// The branches back to the head of a loop. Lanes meet at the end of each turn: otherwise one that skipped
    /// a wait could come to it in its next turn, and meet those that are still there from the last.
    Turn(Vec<InstructionValue<'c>>),
}

struct Orderer<'a, 'c> {
    flow: DiGraphMap<usize, ()>,
    branches: Vec<Option<InstructionValue<'c>>>,
    waits: HashMap<usize, Vec<InstructionValue<'c>>>,
    is_of_sub_group: &'a dyn Fn(InstructionValue<'c>) -> bool,
    places: Vec<Place<'c>>,
}

/// `waits` are calls in `function`, in the order of its instructions. Only a loop that holds a sub-group's
/// wait has turns.
pub(super) fn in_order<'c>(
    function: FunctionValue<'c>,
    waits: &[InstructionValue<'c>],
    is_of_sub_group: &dyn Fn(InstructionValue<'c>) -> bool,
) -> Vec<Place<'c>> {
    let blocks = function.get_basic_blocks();
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let branches: Vec<_> = blocks.iter().map(|block| block.get_terminator()).collect();
    let mut orderer = Orderer {
        flow: DiGraphMap::new(),
        branches,
        waits: HashMap::new(),
        is_of_sub_group,
        places: Vec::new(),
    };
    for (from, branch) in orderer.branches.iter().enumerate() {
        orderer.flow.add_node(from);
        let targets = branch.iter().flat_map(|branch| {
            branch.get_operands().flatten().filter_map(|operand| operand.block())
        });
        orderer.flow.extend(targets.map(|target| (from, numbers[&target])));
    }
    for (wait, block) in waits.iter().filter_map(|&wait| Some((wait, wait.get_parent()?))) {
        orderer.waits.entry(numbers[&block]).or_default().push(wait);
    }
    orderer.visit(&orderer.flow.clone());
    orderer.places
}

impl<'c> Orderer<'_, 'c> {
    fn waits_in(&self, blocks: &[usize]) -> Vec<InstructionValue<'c>> {
        blocks.iter().filter_map(|block| self.waits.get(block)).flatten().copied().collect()
    }

    fn visit(&mut self, graph: &DiGraphMap<usize, ()>) {
        for mut part in kosaraju_scc(graph).into_iter().rev() {
            part.sort_unstable();
            let (waits, is_inside) =
                (self.waits_in(&part), |block: &usize| part.binary_search(block).is_ok());
            let is_loop = part.len() > 1 || graph.contains_edge(part[0], part[0]);
            if !is_loop || !waits.iter().copied().any(self.is_of_sub_group) {
                self.places.extend(waits.into_iter().map(Place::Wait));
                continue;
            }
            let is_entry = |block: &usize| {
                self.flow.neighbors_directed(*block, Incoming).any(|from| !is_inside(&from))
            };
            let head = part.iter().copied().find(is_entry).unwrap_or(part[0]);
            let mut body = DiGraphMap::new();
            for &from in &part {
                body.add_node(from);
                let onward = graph
                    .neighbors_directed(from, Outgoing)
                    .filter(|to| is_inside(to) && *to != head);
                body.extend(onward.map(|to| (from, to)));
            }
            self.visit(&body);
            let latches = graph.neighbors_directed(head, Incoming).filter(is_inside);
            self.places
                .push(Place::Turn(latches.filter_map(|latch| self.branches[latch]).collect()));
        }
    }
}
