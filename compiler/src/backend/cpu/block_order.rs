//! Orders a function's blocks so that work-items which have diverged reconverge as soon as they can.
//!
//! The work-item vectoriser and the scheduler of barriers both run the earliest place that has work-items waiting. So a
//! block must come after all that lead to it, and what follows a loop after all that is in it. That is a weak
//! topological order (Bourdoncle, 1993), which this builds on LLVM's cycle analysis. The order of the blocks in the
//! function is no guide, as clang, inlining and `goto` all disturb it.
//!
//! At a branch the shorter way goes first and to its end, so that few blocks have work-items waiting at once. With all
//! the early returns or all the arms of an `else if` chain at the end, the vectoriser's code would grow with the square
//! of their number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use clforge_ir::{Function, Value};

/// One step of the order.
pub(super) enum Node<'c> {
    Block(Value<'c>),
    Loop(Loop<'c>),
}

pub(super) struct Loop<'c> {
    /// The loop's blocks and inner loops, in order. The header is first.
    pub(super) body: Vec<Node<'c>>,
    /// The blocks that branch back to the header.
    pub(super) latches: Vec<Value<'c>>,
    /// Whether the header is the only entry.
    pub(super) is_reducible: bool,
}

/// The order of a function's blocks. Those that the entry does not reach are left out.
pub(super) fn of(function: Function<'_>) -> Vec<Node<'_>> {
    let blocks = clforge_ir::blocks(function);
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let number_all = |blocks: &[Value]| Vec::from_iter(blocks.iter().map(|block| numbers[block]));
    let successors = blocks
        .iter()
        .map(|block| number_all(&block.terminator().map(Value::successors).unwrap_or_default()));
    let mut graph = Graph {
        successors: successors.collect(),
        cycles: Vec::new(),
        nests: vec![Vec::new(); blocks.len()],
        blocks,
    };
    for cycle in clforge_ir::cycles(function) {
        let members = number_all(&cycle.blocks);
        members.iter().for_each(|&block| graph.nests[block].push(graph.cycles.len()));
        graph.cycles.push((members, cycle.is_reducible));
    }
    if graph.blocks.is_empty() { Vec::new() } else { graph.arrange(0, &[]) }
}

/// A function's control flow, with each block known by its place in the function.
struct Graph<'c> {
    blocks: Vec<Value<'c>>,
    successors: Vec<Vec<usize>>,
    /// The blocks of each cycle with the header first, and whether the cycle is reducible.
    cycles: Vec<(Vec<usize>, bool)>,
    /// The cycles that hold each block, from the outermost on.
    nests: Vec<Vec<usize>>,
}

impl<'c> Graph<'c> {
    /// Orders the body of the last cycle of `nest`, or with none the whole function. `start` is its first block.
    fn arrange(&self, start: usize, nest: &[usize]) -> Vec<Node<'c>> {
        // An inner cycle counts as one node, which its header stands for.
        let inner =
            |block: usize| self.nests[block].get(nest.len()).map(|&cycle| &self.cycles[cycle]);
        let members = |node: usize| inner(node).map_or(vec![node], |(blocks, _)| blocks.clone());
        let (mut edges, mut sources, mut pending) =
            (BTreeMap::new(), HashMap::from([(start, 0)]), vec![start]);
        while let Some(node) = pending.pop() {
            let targets =
                members(node).into_iter().flat_map(|block| self.successors[block].iter().copied());
            let inside = targets.filter(|&to| to != start && self.nests[to].starts_with(nest));
            let onward = BTreeSet::from_iter(
                inside
                    .map(|to| inner(to).map_or(to, |(blocks, _)| blocks[0]))
                    .filter(|&to| to != node),
            );
            for &to in &onward {
                *sources.entry(to).or_insert_with(|| {
                    pending.push(to);
                    0
                }) += 1;
            }
            edges.insert(node, Vec::from_iter(onward));
        }

        // A node's height is the number of blocks on the longest way from it to the end.
        let mut heights = HashMap::<usize, usize>::new();
        for node in topological(start, &edges, sources.clone()).into_iter().rev() {
            let below = edges[&node].iter().map(|to| heights[to]).max().unwrap_or(0);
            heights.insert(node, members(node).len() + below);
        }
        edges.values_mut().for_each(|onward| onward.sort_by_key(|to| Reverse((heights[to], *to))));

        let expand = |node: usize| match inner(node) {
            None => Node::Block(self.blocks[node]),
            Some((blocks, is_reducible)) => {
                let latches =
                    blocks.iter().filter(|&&block| self.successors[block].contains(&node));
                Node::Loop(Loop {
                    body: self.arrange(node, &self.nests[node]),
                    latches: latches.map(|&block| self.blocks[block]).collect(),
                    is_reducible: *is_reducible,
                })
            }
        };
        topological(start, &edges, sources).into_iter().map(expand).collect()
    }
}

/// Sorts a graph with no cycles, depth first. Of a node's successors, the last in its list goes first. `sources` counts
/// the edges into each node.
fn topological(
    start: usize,
    edges: &BTreeMap<usize, Vec<usize>>,
    mut sources: HashMap<usize, usize>,
) -> Vec<usize> {
    let (mut ready, mut order) = (vec![start], Vec::new());
    while let Some(node) = ready.pop() {
        order.push(node);
        for &to in &edges[&node] {
            let left = sources.entry(to).or_default();
            *left -= 1;
            ready.extend((*left == 0).then_some(to));
        }
    }
    order
}
