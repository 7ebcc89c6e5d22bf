//! Work-item, work-group and sub-group functions.

use super::{Declarations, SIZE_T, declare};
use crate::Qualifier::{Const, Plain};
use crate::Scalar::{Double, Float, Half, Int, Long, UInt, ULong};
use crate::Type::{MemoryOrder, MemoryScope, Void};
use crate::{Numeric, Pointee, Scalar, Space, Width};

const FENCE_FLAGS: Scalar = UInt;

pub(super) fn work_item(d: &mut Declarations) {
    const BY_DIMENSION: &str = "get_global_size get_global_id get_global_offset get_local_size \
        get_enqueued_local_size get_local_id get_num_groups get_group_id";
    declare!(d, "get_work_dim": => UInt);
    declare!(d, BY_DIMENSION: UInt => SIZE_T);
    declare!(d, "get_global_linear_id get_local_linear_id": => SIZE_T);
}

pub(super) fn synchronization(d: &mut Declarations) {
    declare!(d, "barrier work_group_barrier mem_fence read_mem_fence write_mem_fence": FENCE_FLAGS => Void);
    declare!(d, "work_group_barrier": FENCE_FLAGS, MemoryScope => Void);
    declare!(d, "atomic_work_item_fence": FENCE_FLAGS, MemoryOrder, MemoryScope => Void);
    for qualifier in [Plain, Const] {
        declare!(d, "get_fence": Space::Generic.pointer(qualifier, Pointee::Void) => FENCE_FLAGS);
    }
    for scope in ["device", "work_group", "sub_group"] {
        declare!(d, (format!("clock_read_{scope}")): => ULong);
        declare!(d, (format!("clock_read_hilo_{scope}")): => UInt.by(Width::Two));
    }
}

/// The names of the reduction and the two scans for each operation.
pub(super) fn collectives(prefix: &str, operations: &str) -> String {
    let kinds = ["reduce", "scan_exclusive", "scan_inclusive"];
    operations
        .split(' ')
        .flat_map(|operation| kinds.map(|kind| format!("{prefix}_{kind}_{operation} ")))
        .collect()
}

pub(super) fn work_group(d: &mut Declarations) {
    declare!(d, "work_group_all work_group_any": Int => Int);
    for t in [Int, UInt, Long, ULong, Half, Float, Double] {
        declare!(d, "work_group_broadcast": t, SIZE_T => t);
        declare!(d, "work_group_broadcast": t, SIZE_T, SIZE_T => t);
        declare!(d, "work_group_broadcast": t, SIZE_T, SIZE_T, SIZE_T => t);
        declare!(d, (collectives("work_group", "add min max")): t => t);
    }
}

pub(super) fn sub_group(d: &mut Declarations) {
    const QUERIES: &str = "get_sub_group_size get_max_sub_group_size get_num_sub_groups \
        get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id";
    declare!(d, QUERIES: => UInt);
    declare!(d, "sub_group_barrier": FENCE_FLAGS => Void);
    declare!(d, "sub_group_barrier": FENCE_FLAGS, MemoryScope => Void);
    declare!(d, "sub_group_elect": => Int);
    declare!(d, "sub_group_all sub_group_any sub_group_non_uniform_all sub_group_non_uniform_any": Int => Int);

    let ballot = UInt.by(Width::Four);
    declare!(d, "sub_group_ballot": Int => ballot);
    declare!(d, "sub_group_inverse_ballot": ballot => Int);
    declare!(d, "sub_group_ballot_bit_extract": ballot, UInt => Int);
    for query in ["bit_count", "inclusive_scan", "exclusive_scan", "find_lsb", "find_msb"] {
        declare!(d, (format!("sub_group_ballot_{query}")): ballot => UInt);
    }
    for relation in ["eq", "ge", "gt", "le", "lt"] {
        declare!(d, (format!("get_sub_group_{relation}_mask")): => ballot);
    }

    for t in Numeric::all(&Scalar::ALL) {
        declare!(d, "sub_group_broadcast sub_group_non_uniform_broadcast": t, UInt => t);
    }
    for t in Scalar::ALL {
        declare!(d, "sub_group_broadcast_first": t => t);
        declare!(d, "sub_group_non_uniform_all_equal": t => Int);
        declare!(d, "sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down": t, UInt => t);
        declare!(d, "sub_group_rotate": t, Int => t);
        declare!(d, "sub_group_clustered_rotate": t, Int, UInt => t);
        declare!(d, (collectives("sub_group", "add min max")): t => t);
    }
    for (types, operations) in [
        (&Scalar::ALL[..], "add mul min max"),
        (&Scalar::INTEGERS, "and or xor"),
        (&[Int], "logical_and logical_or logical_xor"),
    ] {
        for &t in types {
            declare!(d, (collectives("sub_group_non_uniform", operations)): t => t);
            for operation in operations.split(' ') {
                declare!(d, (format!("sub_group_clustered_reduce_{operation}")): t, UInt => t);
            }
        }
    }
}
