//! Deals the work of a check to its shards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use super::job;
use super::select::Group;

/// Part `index` of `count`, counted from 1 and written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
    keeps_subjects: bool,
}

impl Shard {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 1, count: 1, keeps_subjects: false };

    /// The same, but with all the inputs of a builtin and type in one shard, as a record or a bundle needs them.
    /// Those are dealt in turn, so the choice does not depend on the inputs.
    #[must_use]
    pub fn of_whole_subjects(self) -> Self {
        Self { keeps_subjects: true, ..self }
    }

    /// What all the shards of a check have alike.
    pub(super) fn scheme(self) -> String {
        format!("{} {}", self.count, self.keeps_subjects)
    }

    /// Its own groups, each with its own rounds. A long group's jobs go to all shards alike, in order. The rest go
    /// to the shards that have least, the largest first.
    pub(super) fn share(self, mut groups: Vec<Group>) -> Vec<Group> {
        if self.keeps_subjects {
            return groups.into_iter().skip(self.index - 1).step_by(self.count).collect();
        }
        let step = job::rounds_in_one;
        let jobs = |group: &Group| group.subject.rounds().div_ceil(step(group)) as usize;
        let size =
            |group: &Group| group.overloads.len() as u64 * step(group).min(group.subject.rounds());
        let shards = 1..=self.count.min(groups.iter().map(jobs).sum());
        let mut loads = BinaryHeap::from_iter(shards.map(|index| Reverse((0, index))));

        let mut by_size = Vec::from_iter(&mut groups);
        by_size.sort_by_key(|group| Reverse(size(group)));
        for group in by_size {
            let (each, rest) = (jobs(group) / self.count, jobs(group) % self.count);
            let least =
                Vec::from_iter((0..rest).filter_map(|_| loads.pop()).map(|Reverse(load)| load));
            let jobs_up_to = |last: usize| {
                each * last + least.iter().filter(|&&(_, index)| index <= last).count()
            };
            let [first, end] = [self.index - 1, self.index]
                .map(|last| group.subject.rounds().min(jobs_up_to(last) as u64 * step(group)));
            loads.extend(least.iter().map(|&(load, index)| Reverse((load + size(group), index))));
            group.rounds = first..end;
        }
        groups.retain(|group| !group.rounds.is_empty());
        groups
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()?, ..Self::WHOLE })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("a shard is I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
