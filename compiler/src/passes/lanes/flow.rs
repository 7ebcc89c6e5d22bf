//! The order in which lanes that have parted run a function's blocks.
//!
//! The earliest block that has lanes waiting runs next, so lanes meet again as soon as they can. The blocks that may
//! have lanes waiting while one runs are its thread frontier (Diamos and others, 2011).

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use inkwell::values::FunctionValue;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::{Incoming, Outgoing};

use super::budget::{Budget, MAX_BLOCKS};
use crate::ffi::{Value, value_of};

type Graph = DiGraphMap<usize, ()>;

pub(super) struct Block<'c> {
    pub(super) label: Value<'c>,
    /// All but the branch at the end.
    pub(super) instructions: Vec<Value<'c>>,
    pub(super) condition: Option<Value<'c>>,
    /// For true, and for false. A block that returns goes to [`Flow::exit`].
    pub(super) successors: Vec<usize>,
}

pub(super) struct Flow<'c> {
    /// A block comes after all that lead to it, but for a loop's way back. Those of a loop lie together.
    pub(super) blocks: Vec<Block<'c>>,
    /// From the head to the one block that goes back to it.
    pub(super) loops: Vec<RangeInclusive<usize>>,
}

impl<'c> Flow<'c> {
    /// `None` if a loop has two entries or two ways back, or a block has a `switch`.
    pub(super) fn of(function: FunctionValue<'c>) -> Option<Self> {
        let bodies: Vec<Vec<_>> = function
            .get_basic_block_iter()
            .map(|block| block.get_instructions().map(value_of).collect())
            .collect();
        (bodies.len() <= MAX_BLOCKS).then_some(())?;
        let numbers: HashMap<_, _> = bodies.iter().map(|body| body[0].block()).zip(0..).collect();
        let (mut graph, mut targets) = (Graph::new(), Vec::new());
        for (from, body) in bodies.iter().enumerate() {
            targets.push(Vec::from_iter(body.last()?.targets()?.iter().map(|to| numbers[to])));
            graph.add_node(from);
            graph.extend(targets[from].iter().map(|&to| (from, to)));
        }
        let (mut order, mut loops) = (Vec::new(), Vec::new());
        arrange(&graph, &graph, &mut order, &mut loops)?;

        let places: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let block = |&number: &usize| {
            let (branch, instructions) = bodies[number].split_last()?;
            let mut successors = Vec::from_iter(targets[number].iter().map(|to| places[to]));
            successors.dedup();
            if successors.is_empty() {
                successors.push(order.len());
            }
            Some(Block {
                label: branch.block(),
                instructions: instructions.into(),
                condition: (successors.len() == 2).then(|| branch.operand(0)),
                successors,
            })
        };
        let blocks = order.iter().map(block).collect::<Option<_>>()?;
        (order[0] == 0).then_some(Self { blocks, loops })
    }

    /// Where lanes that have finished wait for the others.
    pub(super) fn exit(&self) -> usize {
        self.blocks.len()
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Value<'c>> {
        self.blocks.iter().flat_map(|block| block.instructions.iter().copied())
    }

    /// Whether lanes that wait for this block have nothing left to do.
    pub(super) fn only_returns(&self, mut block: usize) -> bool {
        while let Some(Block { instructions, successors, .. }) = self.blocks.get(block) {
            match successors[..] {
                [next] if instructions.is_empty() && next > block => block = next,
                _ => return false,
            }
        }
        true
    }

    /// The number of loops around a block.
    pub(super) fn depth(&self, block: usize) -> usize {
        self.loops.iter().filter(|range| range.contains(&block)).count()
    }

    /// The ways to leave a block, each with the successors that may get lanes.
    pub(super) fn outcomes(&self, block: usize, may_part: bool) -> impl Iterator<Item = &[usize]> {
        self.blocks[block].successors.chunks(if may_part { 2 } else { 1 })
    }

    /// The frontier of each block, and of the exit. `may_part` says whether a condition may differ between lanes.
    /// `None` if the budget runs out.
    pub(super) fn frontiers(
        &self,
        may_part: impl Fn(Value<'c>) -> bool,
        budget: &Budget,
    ) -> Option<Vec<BTreeSet<usize>>> {
        let mut frontiers = vec![BTreeSet::new(); self.exit() + 1];
        let mut stale: BTreeSet<_> = (0..self.exit()).collect();
        while let Some(block) = stale.pop_first().filter(|&block| block != self.exit()) {
            for taken in self.outcomes(block, self.blocks[block].condition.is_some_and(&may_part)) {
                let waiting: BTreeSet<_> = frontiers[block].iter().chain(taken).copied().collect();
                for next in candidates(&frontiers[block], taken) {
                    budget.spend(waiting.len())?;
                    let before = frontiers[next].len();
                    frontiers[next].extend(waiting.range(next + 1..));
                    stale.extend((frontiers[next].len() > before).then_some(next));
                }
            }
        }
        Some(frontiers)
    }
}

/// The blocks that may run next, in order, after one with this frontier has sent its lanes to `taken`. The last is
/// sure to have lanes if the others have none.
pub(super) fn candidates(frontier: &BTreeSet<usize>, taken: &[usize]) -> BTreeSet<usize> {
    let last = taken.iter().copied().max().unwrap_or(0);
    frontier.range(..last).chain(taken).copied().collect()
}

/// The strongly connected parts, each after all that lead to it. At a branch the shorter way goes first and to its
/// end, so that few blocks have lanes waiting at once. With all the early returns or all the arms of an `else if`
/// chain at the end, every frontier would hold them all, and the code would grow with the square of their number.
fn parts_in_order(graph: &Graph) -> Vec<Vec<usize>> {
    // A part comes after all that it leads to.
    let mut parts = kosaraju_scc(graph);
    let members = parts.iter().enumerate();
    let part_of: HashMap<_, _> =
        members.flat_map(|(number, part)| part.iter().map(move |&block| (block, number))).collect();
    let (mut successors, mut heights) = (Vec::new(), Vec::<usize>::new());
    let mut sources_left = vec![0; parts.len()];
    for (number, part) in parts.iter().enumerate() {
        let targets = part.iter().flat_map(|&from| graph.neighbors_directed(from, Outgoing));
        let onward = BTreeSet::from_iter(targets.map(|to| part_of[&to]).filter(|&to| to != number));
        heights.push(part.len() + onward.iter().map(|&to| heights[to]).max().unwrap_or(0));
        onward.iter().for_each(|&to| sources_left[to] += 1);
        let mut onward = Vec::from_iter(onward);
        onward.sort_by_key(|&to| Reverse(heights[to]));
        successors.push(onward);
    }
    let mut ready = Vec::from_iter((0..parts.len()).filter(|&number| sources_left[number] == 0));
    let mut order = Vec::new();
    while let Some(number) = ready.pop() {
        order.push(std::mem::take(&mut parts[number]));
        for &to in &successors[number] {
            sources_left[to] -= 1;
            ready.extend((sources_left[to] == 0).then_some(to));
        }
    }
    order
}

/// Adds the strongly connected parts of `graph` in order, and within each loop the same again without its way back.
fn arrange(
    whole: &Graph,
    graph: &Graph,
    order: &mut Vec<usize>,
    loops: &mut Vec<RangeInclusive<usize>>,
) -> Option<()> {
    for part in parts_in_order(graph) {
        if part.len() == 1 && !graph.contains_edge(part[0], part[0]) {
            order.push(part[0]);
            continue;
        }
        let part = BTreeSet::from_iter(part);
        let sources = |block| whole.neighbors_directed(block, Incoming);
        let is_entry = |block: &&usize| sources(**block).any(|from| !part.contains(&from));
        let [&head] = Vec::from_iter(part.iter().filter(is_entry))[..] else { return None };
        let mut body = Graph::new();
        for &from in &part {
            body.add_node(from);
            let onward = graph.neighbors_directed(from, Outgoing);
            body.extend(onward.filter(|to| part.contains(to) && *to != head).map(|to| (from, to)));
        }
        let (start, inner_loops) = (order.len(), loops.len());
        arrange(whole, &body, order, loops)?;
        let end = order.len() - 1;
        let has_own_way_back = sources(head).filter(|from| part.contains(from)).eq([order[end]])
            && loops[inner_loops..].iter().all(|inner| *inner.end() != end);
        has_own_way_back.then(|| loops.push(start..=end))?;
    }
    Some(())
}
