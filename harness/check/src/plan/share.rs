//! Distributes the work of a check among its shards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::plan::group::Group;
use crate::plan::job::batches_in_one;
use crate::shard::CheckShard;

/// The groups that `shard` runs, each with its range of batches. The jobs of a long group are divided evenly among all
/// shards, in order. The remaining jobs go to the least loaded shards, largest first.
pub(crate) fn share(shard: CheckShard, mut groups: Vec<Group>) -> Vec<Group> {
    if shard.keeps_tests {
        return groups.into_iter().skip(shard.index - 1).step_by(shard.count).collect();
    }
    let step = batches_in_one;
    let jobs = |group: &Group| group.test.batches().div_ceil(step(group)) as usize;
    let size = |group: &Group| group.overloads.len() as u64 * step(group).min(group.test.batches());
    let shards = 1..=shard.count.min(groups.iter().map(jobs).sum());
    let mut loads = BinaryHeap::from_iter(shards.map(|index| Reverse((0, index))));

    let mut by_size = Vec::from_iter(&mut groups);
    by_size.sort_by_key(|group| Reverse(size(group)));
    for group in by_size {
        let (each, rest) = (jobs(group) / shard.count, jobs(group) % shard.count);
        let least = Vec::from_iter((0..rest).filter_map(|_| loads.pop()).map(|Reverse(load)| load));
        let jobs_up_to =
            |last: usize| each * last + least.iter().filter(|&&(_, index)| index <= last).count();
        let [first, end] = [shard.index - 1, shard.index]
            .map(|last| group.test.batches().min(jobs_up_to(last) as u64 * step(group)));
        loads.extend(least.iter().map(|&(load, index)| Reverse((load + size(group), index))));
        group.batches = first..end;
    }
    groups.retain(|group| !group.batches.is_empty());
    groups
}
