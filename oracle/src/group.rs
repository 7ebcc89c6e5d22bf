//! The work-group and sub-group builtins.

use clforge_catalog::{Overload, Scalar};

use crate::float::Format;
use crate::operation::{combine, identity};
use crate::{Answer, integer_value};

/// One work-group, as it makes one call.
pub struct Group<'a> {
    /// Its size in each dimension.
    pub size: [u64; 3],
    /// The work-items in a group of the enqueued size.
    pub enqueued: usize,
    /// The work-items in a whole sub-group, which the implementation chooses.
    pub sub_group_size: usize,
    /// By local linear id: the lanes of each argument, or `None` for a work-item that skips the call.
    pub calls: &'a [Option<Vec<Vec<u64>>>],
}

impl Group<'_> {
    /// One lane of what work-item `item` gets. `None` if the oracle does not know the builtin.
    pub fn answer(&self, overload: &Overload, item: usize, lane: usize) -> Option<Answer> {
        let Some(own) = &self.calls[item] else { return Some(Answer::Undefined) };
        let (name, is_whole) = match overload.name.strip_prefix("work_group_") {
            Some(name) => (name, true),
            None => (
                overload.name.trim_start_matches("sub_group_").trim_start_matches("non_uniform_"),
                false,
            ),
        };
        let first = if is_whole { 0 } else { item - item % self.sub_group_size };
        let team = self.calls[first..]
            .chunks(if is_whole { usize::MAX } else { self.sub_group_size })
            .next()?;
        let (me, largest) = (item - first, self.sub_group_size.min(self.enqueued));
        let scalar = overload.operand().map_or(Scalar::UInt, |ty| ty.scalar);

        let active = || team.iter().enumerate().filter_map(|(id, call)| Some((id, call.as_ref()?)));
        let argument = |index: usize| own.get(index).map_or(0, |lanes| lanes[0]) as i64;
        let value_of = |id: i64| Some(team.get(usize::try_from(id).ok()?)?.as_ref()?[0][lane]);
        let has_bit = |id: usize| own[0][id / 32] >> (id % 32) & 1 == 1;
        let mask = |holds: &dyn Fn(usize) -> bool| {
            (0..team.len())
                .filter(|&id| id / 32 == lane && holds(id))
                .map(|id| 1 << (id % 32))
                .sum()
        };
        let count = |end: usize| (0..end).filter(|&id| has_bit(id)).count() as u64;
        let rotated = |size: i64| {
            me as i64 / size * size
                + (me as i64 + integer_value(Scalar::Int, argument(1) as u64) as i64)
                    .rem_euclid(size)
        };

        let bits = match name {
            "get_sub_group_size" => Some(team.len() as u64),
            "get_max_sub_group_size" => Some(largest as u64),
            "get_num_sub_groups" => Some(self.calls.len().div_ceil(self.sub_group_size) as u64),
            "get_enqueued_num_sub_groups" => {
                Some(self.enqueued.div_ceil(self.sub_group_size) as u64)
            }
            "get_sub_group_id" => Some((item / self.sub_group_size) as u64),
            "get_sub_group_local_id" => Some(me as u64),
            "get_sub_group_eq_mask" => Some(mask(&|id| id == me)),
            "get_sub_group_ge_mask" => Some(mask(&|id| id >= me)),
            "get_sub_group_gt_mask" => Some(mask(&|id| id > me)),
            "get_sub_group_le_mask" => Some(mask(&|id| id <= me)),
            "get_sub_group_lt_mask" => Some(mask(&|id| id < me)),

            "all" => Some(active().all(|(_, call)| call[0][0] != 0).into()),
            "any" => Some(active().any(|(_, call)| call[0][0] != 0).into()),
            "all_equal" => {
                Some(active().all(|(_, call)| is_equal(scalar, call[0][0], own[0][0])).into())
            }
            "elect" => Some((active().next()?.0 == me).into()),
            "ballot" => Some(mask(&|id| team[id].as_ref().is_some_and(|call| call[0][0] != 0))),
            "inverse_ballot" => Some(has_bit(me).into()),
            "ballot_bit_extract" => Some(argument(1) as usize)
                .filter(|&id| id < team.len())
                .map(|id| has_bit(id).into()),
            "ballot_bit_count" => Some(count(largest)),
            "ballot_inclusive_scan" => Some(count(me + 1)),
            "ballot_exclusive_scan" => Some(count(me)),
            "ballot_find_lsb" => (0..team.len()).find(|&id| has_bit(id)).map(|id| id as u64),
            "ballot_find_msb" => (0..largest)
                .rfind(|&id| has_bit(id))
                .filter(|_| count(team.len()) > 0)
                .map(|id| id as u64),

            "broadcast" if is_whole => {
                let inside = (0..3).all(|d| (argument(d + 1) as u64) < self.size[d]);
                value_of(
                    (argument(3) * self.size[1] as i64 + argument(2)) * self.size[0] as i64
                        + argument(1),
                )
                .filter(|_| inside)
            }
            "broadcast" | "shuffle" => value_of(argument(1)),
            "broadcast_first" => value_of(active().next()?.0 as i64),
            "shuffle_xor" => value_of(me as i64 ^ argument(1)),
            "shuffle_up" => value_of(me as i64 - argument(1)),
            "shuffle_down" => value_of(me as i64 + argument(1)),
            "rotate" => value_of(rotated(largest as i64)),
            "clustered_rotate" => value_of(rotated(argument(2))),

            _ => {
                let (kind, operation) = name.rsplit_once('_')?;
                let (kind, is_logical) =
                    kind.strip_suffix("_logical").map_or((kind, false), |kind| (kind, true));
                let counts: &dyn Fn(usize) -> bool = match kind {
                    "reduce" => &|_| true,
                    "scan_inclusive" => &|id| id <= me,
                    "scan_exclusive" => &|id| id < me,
                    "clustered_reduce" => &|id| id as i64 / argument(1) == me as i64 / argument(1),
                    _ => return None,
                };
                let truth = |bits: u64| if is_logical { u64::from(bits != 0) } else { bits };
                let mut values =
                    active().filter(|&(id, _)| counts(id)).map(|(_, call)| truth(call[0][0]));
                let start = values.next().unwrap_or(truth(identity(operation, scalar)));
                Some(values.try_fold(start, |sum, value| combine(operation, scalar, sum, value))?)
            }
        };
        Some(bits.map_or(Answer::Undefined, Answer::Bits))
    }
}

fn is_equal(scalar: Scalar, a: u64, b: u64) -> bool {
    if scalar.is_float() {
        Format::of(scalar).value(a) == Format::of(scalar).value(b)
    } else {
        a == b
    }
}
