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
EXPORT uint _cl_get_sub_group_id(void) { return own_index() / CLFORGE_SUB_GROUP_SIZE; }
EXPORT uint _cl_get_sub_group_local_id(void) { return own_lane(); }

INTERNAL uint lanes_of(enum extent extent) {
  return extent == REDUCE ? EVERY_LANE : lanes_below(own_lane() + (extent == INCLUSIVE));
}

// A cluster's size is a power of two.
INTERNAL uint cluster(uint size) {
  return size >= CLFORGE_SUB_GROUP_SIZE ? EVERY_LANE : lanes_below(size) << (own_lane() & -size);
}

#define EXPORT_NON_UNIFORM(name, operation) \
  EXPORT_COLLECTIVES(_cl_sub_group_non_uniform, name, operation, across_active) \
  EXPORT SCALAR _cl_sub_group_clustered_reduce_##name(SCALAR x, uint size) { \
    return across_lanes(operation, cluster(size), x, SOME_LANES); \
  }

#define BODY "group/sub_group.inc"
#include "base/each_scalar.inc"

// The identity of AND has all its bits set, so the result is made 0 or 1 too.
INTERNAL int logical(enum operation operation, enum extent extent, int x) {
  return across_active(operation, extent, (int)(x != 0)) != 0;
}

#define SCALAR int
#define STAMP(name, operation) \
  EXPORT_COLLECTIVES(_cl_sub_group_non_uniform, name, operation, logical) \
  EXPORT int _cl_sub_group_clustered_reduce_##name(int x, uint size) { \
    return across_lanes(operation, cluster(size), (int)(x != 0), SOME_LANES); \
  }
STAMP(logical_and, AND)
STAMP(logical_or, OR)
STAMP(logical_xor, XOR)

EXPORT int _cl_sub_group_all(int x) { return lanes_where(x == 0, ALL_LANES) == 0; }
EXPORT int _cl_sub_group_any(int x) { return lanes_where(x != 0, ALL_LANES) != 0; }
EXPORT int _cl_sub_group_non_uniform_all(int x) { return lanes_where(x == 0, SOME_LANES) == 0; }
EXPORT int _cl_sub_group_non_uniform_any(int x) { return lanes_where(x != 0, SOME_LANES) != 0; }
EXPORT int _cl_sub_group_elect(void) { return (arriving(SOME_LANES) & lanes_of(EXCLUSIVE)) == 0; }

// The first word of a ballot has all the lanes. Those of the largest sub-group count, also in a
// smaller one.
INTERNAL uint votes(uint4 ballot) { return ballot.x & lanes_below(max_sub_group_size()); }

INTERNAL uint4 as_ballot(uint lanes) {
  return (uint4)(lanes & lanes_below(sub_group_size()), 0, 0, 0);
}

EXPORT uint4 _cl_sub_group_ballot(int x) { return as_ballot(lanes_where(x != 0, SOME_LANES)); }
EXPORT int _cl_sub_group_inverse_ballot(uint4 ballot) { return (int)(ballot.x >> own_lane() & 1); }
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

EXPORT uint4 _cl_get_sub_group_eq_mask(void) { return as_ballot(1U << own_lane()); }
EXPORT uint4 _cl_get_sub_group_lt_mask(void) { return as_ballot(lanes_of(EXCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_le_mask(void) { return as_ballot(lanes_of(INCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_gt_mask(void) { return as_ballot(~lanes_of(INCLUSIVE)); }
EXPORT uint4 _cl_get_sub_group_ge_mask(void) { return as_ballot(~lanes_of(EXCLUSIVE)); }
