// The sub-group queries, votes, ballots, reductions and scans. ELEMENT is float, and WIDTH is 1.
#include "group/collective.h"

#define EVERY_LANE lanes_below(CLFORGE_SUB_GROUP_SIZE)

INTERNAL uint sub_groups_in(uint work_items) {
  return (work_items + CLFORGE_SUB_GROUP_SIZE - 1) / CLFORGE_SUB_GROUP_SIZE;
}

EXPORT uint _cl_get_sub_group_size(void) { return sub_group_size(); }
EXPORT uint _cl_get_max_sub_group_size(void) { return max_sub_group_size(); }
EXPORT uint _cl_get_num_sub_groups(void) { return sub_groups_in(group_size()); }
EXPORT uint _cl_get_enqueued_num_sub_groups(void) { return sub_groups_in(enqueued_group_size()); }
EXPORT uint _cl_get_sub_group_id(void) { return local_linear_id() / CLFORGE_SUB_GROUP_SIZE; }
EXPORT uint _cl_get_sub_group_local_id(void) { return lane_id(); }

// The mask of the lanes that contribute to this lane's result.
INTERNAL uint lanes_of(enum scan_kind scan_kind) {
  return scan_kind == REDUCE ? EVERY_LANE : lanes_below(lane_id() + (scan_kind == INCLUSIVE));
}

// The mask of this lane's cluster, whose size is a power of two.
INTERNAL uint cluster(uint size) {
  return size >= CLFORGE_SUB_GROUP_SIZE ? EVERY_LANE : lanes_below(size) << (lane_id() & -size);
}

#define EXPORT_NON_UNIFORM(name, operation) \
  EXPORT_COLLECTIVES(_cl_sub_group_non_uniform, name, operation, non_uniform_collective) \
  EXPORT SCALAR _cl_sub_group_clustered_reduce_##name(SCALAR x, uint size) { \
    return reduce_lanes(operation, cluster(size), x, SOME_LANES); \
  }

#define BODY "group/sub_group.inc"
#include "base/each_scalar.inc"

// A logical reduction or scan. The identity of AND has all its bits set, so the result is
// normalised to 0 or 1, as the operand is.
INTERNAL int logical(enum operation operation, enum scan_kind scan_kind, int x) {
  return non_uniform_collective(operation, scan_kind, (int)(x != 0)) != 0;
}

#define SCALAR int
#define STAMP(name, operation) \
  EXPORT_COLLECTIVES(_cl_sub_group_non_uniform, name, operation, logical) \
  EXPORT int _cl_sub_group_clustered_reduce_##name(int x, uint size) { \
    return reduce_lanes(operation, cluster(size), (int)(x != 0), SOME_LANES); \
  }
STAMP(logical_and, AND)
STAMP(logical_or, OR)
STAMP(logical_xor, XOR)

EXPORT int _cl_sub_group_all(int x) { return ballot_of(x == 0, ALL_LANES) == 0; }
EXPORT int _cl_sub_group_any(int x) { return ballot_of(x != 0, ALL_LANES) != 0; }
EXPORT int _cl_sub_group_non_uniform_all(int x) { return ballot_of(x == 0, SOME_LANES) == 0; }
EXPORT int _cl_sub_group_non_uniform_any(int x) { return ballot_of(x != 0, SOME_LANES) != 0; }
EXPORT int _cl_sub_group_elect(void) {
  return (participants(SOME_LANES) & lanes_of(EXCLUSIVE)) == 0;
}

// The bits of a ballot that count. All lanes fit in its first word, and a partial sub-group counts
// the bits up to the maximum sub-group size too.
INTERNAL uint votes(uint4 ballot) { return ballot.x & lanes_below(max_sub_group_size()); }

INTERNAL uint4 as_ballot(uint lanes) {
  return (uint4)(lanes & lanes_below(sub_group_size()), 0, 0, 0);
}

EXPORT uint4 _cl_sub_group_ballot(int x) { return as_ballot(ballot_of(x != 0, SOME_LANES)); }
EXPORT int _cl_sub_group_inverse_ballot(uint4 ballot) { return (int)(ballot.x >> lane_id() & 1); }
EXPORT int _cl_sub_group_ballot_bit_extract(uint4 ballot, uint lane) {
  return (int)(ballot.x >> lane & 1);
}
EXPORT uint _cl_sub_group_ballot_bit_count(uint4 ballot) {
  return __builtin_popcount(votes(ballot));
}
EXPORT uint _cl_sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanes_of(INCLUSIVE));
}
EXPORT uint _cl_sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanes_of(EXCLUSIVE));
}
EXPORT uint _cl_sub_group_ballot_find_lsb(uint4 ballot) {
  return __builtin_ctzg(votes(ballot), -1);
}
EXPORT uint _cl_sub_group_ballot_find_msb(uint4 ballot) {
  return 31 - __builtin_clzg(votes(ballot), 32);
}

EXPORT uint4 _cl_get_sub_group_eq_mask(void) { return as_ballot(1U << lane_id()); }
EXPORT uint4 _cl_get_sub_group_lt_mask(void) { return as_ballot(lanes_of(EXCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_le_mask(void) { return as_ballot(lanes_of(INCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_gt_mask(void) { return as_ballot(~lanes_of(INCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_ge_mask(void) { return as_ballot(~lanes_of(EXCLUSIVE)); }
