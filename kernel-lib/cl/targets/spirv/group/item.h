// The position of the running work-item in its work-group and its sub-group.
#pragma once

#include "primitive/gpu.h"

INTERNAL size_t group_size(void) {
  return __clg_local_size(0) * __clg_local_size(1) * __clg_local_size(2);
}

INTERNAL size_t local_linear_id(void) {
  size_t row = __clg_local_id(2) * __clg_local_size(1) + __clg_local_id(1);
  return row * __clg_local_size(0) + __clg_local_id(0);
}

INTERNAL uint lane_id(void) { return __clg_lane(); }
INTERNAL uint max_sub_group_size(void) { return __clg_max_sub_group_size(); }

// The number of the first lane in each word of a ballot.
#define FIRST_LANES ((uint4)(0, 32, 64, 96))

INTERNAL uint4 lanes_below(uint end) {
  return end >= FIRST_LANES + 32 ? (uint4)UINT_MAX
         : end > FIRST_LANES     ? ((uint4)1 << end) - 1
                                 : (uint4)0;
}

INTERNAL uint lowest_lane(uint4 ballot) {
  uint4 lowest = FIRST_LANES + __builtin_elementwise_ctzg(ballot, (uint4)32);
  return __builtin_reduce_min(ballot != 0 ? lowest : (uint4)UINT_MAX);
}

INTERNAL uint highest_lane(uint4 ballot) {
  uint4 ends = FIRST_LANES + 32 - __builtin_elementwise_clzg(ballot, (uint4)32);
  return __builtin_reduce_max(ballot != 0 ? ends : (uint4)0) - 1;
}

// The first active lane comes from a ballot, because Intel's CPU runtime aborts at the two
// instructions that would select it.
INTERNAL uint first_active_lane(void) { return lowest_lane(__clg_ballot(true)); }
