//! The search for the worst error.
//!
//! Rounding errors are noise under a smooth envelope. So each generation tries neighbours of the worst calls so far, at
//! every distance: far ones climb the envelope, and near ones sample the noise again at its peak.

use clforge_catalog::Scalar;

use crate::inputs::Inputs;

/// The number of generations that follow each job's samples. Every job starts from its own worst samples, so that the
/// jobs find different peaks.
pub(crate) const GENERATIONS: u64 = 16;
const OFFSPRING: usize = 1 << 13;
const LEADERS: usize = 32;

/// One of the worst calls so far, and its error as a fraction of its bound.
#[derive(Clone)]
pub(crate) struct Leader {
    share: f64,
    call: Vec<u64>,
}

/// The calls of a batch with the largest errors. `shares` has each result's error as a fraction of its bound, and its
/// index.
pub(crate) fn leaders(
    mut shares: Vec<(f64, usize)>,
    call: impl Fn(usize) -> Vec<u64>,
) -> Vec<Leader> {
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    shares.dedup_by_key(|(share, _)| *share);
    shares.iter().take(LEADERS).map(|&(share, index)| Leader { share, call: call(index) }).collect()
}

/// Adds `more` to the leaders, and keeps those with the largest errors. Calls with exactly the same error are related
/// by some symmetry, and count as one.
pub(crate) fn join(leaders: &mut Vec<Leader>, more: Vec<Leader>) {
    leaders.extend(more);
    leaders.sort_by(|a, b| b.share.total_cmp(&a.share));
    leaders.dedup_by_key(|leader| leader.share);
    leaders.truncate(LEADERS);
}

/// The next generation of calls, each near one of the leaders. `scalars` has the type of each lane of a call.
pub(crate) fn offspring(
    leaders: &[Leader],
    scalars: &[Scalar],
    inputs: &mut Inputs,
) -> Vec<Vec<u64>> {
    let child = |parent: &Leader| {
        let always = inputs.below(scalars.len());
        let lane = |(index, (&bits, &scalar)): (usize, (&u64, &Scalar))| {
            if index == always || inputs.below(2) == 0 { inputs.nudged(bits, scalar) } else { bits }
        };
        parent.call.iter().zip(scalars).enumerate().map(lane).collect()
    };
    leaders.iter().cycle().take(OFFSPRING).map(child).collect()
}
