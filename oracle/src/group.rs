//! The work-group and sub-group builtins.

use clforge_catalog::{Overload, Scalar};

use crate::float::Format;
use crate::operation::{combine, identity};
use crate::{Answer, integer_value};

/// The state of one work-group at one call of a builtin.
pub struct Group<'a> {
    /// The work-group's size in each dimension.
    pub size: [u64; 3],
    /// The number of work-items in a work-group of the enqueued size.
    pub enqueued: usize,
    /// The number of work-items in a full sub-group, which the implementation chooses.
    pub sub_group_size: usize,
    /// Each work-item's call, indexed by local linear id: the lanes of each argument, or `None` if
    /// the work-item skips the call.
    pub calls: &'a [Option<Vec<Vec<u64>>>],
}

impl Group<'_> {
    /// One lane of the result for the work-item with the local linear id `item`. Returns `None` if
    /// the oracle does not know the builtin.
    pub fn answer(&self, overload: &Overload, item: usize, lane: usize) -> Option<Answer> {
        let Some(own) = &self.calls[item] else { return Some(Answer::Undefined) };
        let (name, is_work_group) = match overload.name.strip_prefix("work_group_") {
            Some(name) => (name, true),
            None => (
                overload
                    .name
                    .trim_start_matches("intel_")
                    .trim_start_matches("sub_group_")
                    .trim_start_matches("non_uniform_"),
                false,
            ),
        };
        // `scope` holds the calls of the work-group or sub-group, and `own_id` is the index in it.
        let first = if is_work_group { 0 } else { item - item % self.sub_group_size };
        let scope = self.calls[first..]
            .chunks(if is_work_group { usize::MAX } else { self.sub_group_size })
            .next()?;
        let (own_id, max_sub_group_size) = (item - first, self.sub_group_size.min(self.enqueued));
        let scalar = overload.operand().map_or(Scalar::UInt, |ty| ty.scalar);

        let active =
            || scope.iter().enumerate().filter_map(|(id, call)| Some((id, call.as_ref()?)));
        let argument = |index: usize| own.get(index).map_or(0, |lanes| lanes[0]) as i64;
        let value_of = |id: i64| Some(scope.get(usize::try_from(id).ok()?)?.as_ref()?[0][lane]);
        let has_bit = |id: usize| own[0][id / 32] >> (id % 32) & 1 == 1;
        let mask = |holds: &dyn Fn(usize) -> bool| {
            (0..scope.len())
                .filter(|&id| id / 32 == lane && holds(id))
                .map(|id| 1 << (id % 32))
                .sum()
        };
        let count = |end: usize| (0..end).filter(|&id| has_bit(id)).count() as u64;
        let rotated = |size: i64| {
            own_id as i64 / size * size
                + (own_id as i64 + integer_value(Scalar::Int, argument(1) as u64) as i64)
                    .rem_euclid(size)
        };

        let bits = match name {
            "get_sub_group_size" => Some(scope.len() as u64),
            "get_max_sub_group_size" => Some(max_sub_group_size as u64),
            "get_num_sub_groups" => Some(self.calls.len().div_ceil(self.sub_group_size) as u64),
            "get_enqueued_num_sub_groups" => {
                Some(self.enqueued.div_ceil(self.sub_group_size) as u64)
            }
            "get_sub_group_id" => Some((item / self.sub_group_size) as u64),
            "get_sub_group_local_id" => Some(own_id as u64),
            "get_sub_group_eq_mask" => Some(mask(&|id| id == own_id)),
            "get_sub_group_ge_mask" => Some(mask(&|id| id >= own_id)),
            "get_sub_group_gt_mask" => Some(mask(&|id| id > own_id)),
            "get_sub_group_le_mask" => Some(mask(&|id| id <= own_id)),
            "get_sub_group_lt_mask" => Some(mask(&|id| id < own_id)),

            "all" => Some(active().all(|(_, call)| call[0][0] != 0).into()),
            "any" => Some(active().any(|(_, call)| call[0][0] != 0).into()),
            "all_equal" => {
                Some(active().all(|(_, call)| is_equal(scalar, call[0][0], own[0][0])).into())
            }
            "elect" => Some((active().next()?.0 == own_id).into()),
            "ballot" => Some(mask(&|id| scope[id].as_ref().is_some_and(|call| call[0][0] != 0))),
            "inverse_ballot" => Some(has_bit(own_id).into()),
            "ballot_bit_extract" => Some(argument(1) as usize)
                .filter(|&id| id < scope.len())
                .map(|id| has_bit(id).into()),
            "ballot_bit_count" => Some(count(max_sub_group_size)),
            "ballot_inclusive_scan" => Some(count(own_id + 1)),
            "ballot_exclusive_scan" => Some(count(own_id)),
            "ballot_find_lsb" => (0..scope.len()).find(|&id| has_bit(id)).map(|id| id as u64),
            "ballot_find_msb" => (0..max_sub_group_size)
                .rfind(|&id| has_bit(id))
                .filter(|_| count(scope.len()) > 0)
                .map(|id| id as u64),

            "broadcast" if is_work_group => {
                let inside = (0..3).all(|d| (argument(d + 1) as u64) < self.size[d]);
                value_of(
                    (argument(3) * self.size[1] as i64 + argument(2)) * self.size[0] as i64
                        + argument(1),
                )
                .filter(|_| inside)
            }
            "broadcast" | "shuffle" => value_of(argument(1)),
            "broadcast_first" => value_of(active().next()?.0 as i64),
            "shuffle_xor" => value_of(own_id as i64 ^ argument(1)),
            // Intel's forms shuffle from the lanes of two values, one after the other.
            "shuffle_down" | "shuffle_up" if own.len() == 3 => {
                let size = max_sub_group_size as i64;
                let index = own_id as i64
                    + if name == "shuffle_up" { size - argument(2) } else { argument(2) };
                let call = scope.get(index.rem_euclid(size) as usize).and_then(Option::as_ref);
                call.filter(|_| (0..2 * size).contains(&index))
                    .map(|call| call[(index / size) as usize][lane])
            }
            "shuffle_up" => value_of(own_id as i64 - argument(1)),
            "shuffle_down" => value_of(own_id as i64 + argument(1)),
            "rotate" => value_of(rotated(max_sub_group_size as i64)),
            "clustered_rotate" => value_of(rotated(argument(2))),

            _ => {
                let (kind, operation) = name.rsplit_once('_')?;
                let (kind, is_logical) =
                    kind.strip_suffix("_logical").map_or((kind, false), |kind| (kind, true));
                let contributes: &dyn Fn(usize) -> bool = match kind {
                    "reduce" => &|_| true,
                    "scan_inclusive" => &|id| id <= own_id,
                    "scan_exclusive" => &|id| id < own_id,
                    "clustered_reduce" => {
                        &|id| id as i64 / argument(1) == own_id as i64 / argument(1)
                    }
                    _ => return None,
                };
                let truth = |bits: u64| if is_logical { u64::from(bits != 0) } else { bits };
                let mut values =
                    active().filter(|&(id, _)| contributes(id)).map(|(_, call)| truth(call[0][0]));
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
