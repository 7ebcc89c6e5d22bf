//! The search for the worst error.
//!
//! Rounding errors are noise under a smooth envelope. So each generation tries neighbours of the worst
//! calls so far, at every distance: far ones climb the envelope, and near ones draw again from its top.

use clforge_catalog::Scalar;

use crate::inputs::Inputs;

/// The generations after each job's samples. Every job climbs from its own, so that they find
/// different peaks.
pub(crate) const GENERATIONS: u64 = 16;
const OFFSPRING: usize = 1 << 13;
const LEADERS: usize = 32;

/// A call, and the share of its bound that its error takes.
#[derive(Clone)]
pub(crate) struct Leader {
    share: f64,
    call: Vec<u64>,
}

/// The best of a batch, from the share and the index of each result.
pub(crate) fn leaders(
    mut shares: Vec<(f64, usize)>,
    call: impl Fn(usize) -> Vec<u64>,
) -> Vec<Leader> {
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    shares.dedup_by_key(|(share, _)| *share);
    shares.iter().take(LEADERS).map(|&(share, index)| Leader { share, call: call(index) }).collect()
}

/// Keeps the best of both. Calls with the very same error are related by some symmetry, and count as one.
pub(crate) fn join(leaders: &mut Vec<Leader>, more: Vec<Leader>) {
    leaders.extend(more);
    leaders.sort_by(|a, b| b.share.total_cmp(&a.share));
    leaders.dedup_by_key(|leader| leader.share);
    leaders.truncate(LEADERS);
}

/// The next generation. `scalars` has the type of each lane of a call.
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
