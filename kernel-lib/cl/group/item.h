// Where the running work-item is in its work-group and its sub-group.
#pragma once

#include "base/vector.h"
#include "clforge.h"

#ifdef __AMDGCN__
// A kernel's arguments lie in the constant space, out of a private pointer's reach.
const generic struct clforge_work_item *__clforge_work_item(void);
#else
const private struct clforge_work_item *__clforge_work_item(void);
#endif

#ifndef ITEM
#define ITEM (*__clforge_work_item())
#endif

// Each of these is for d < 3.
#ifdef GPU
#include "primitive/gpu.h"

// A grid has work-groups of one size, so a range may take several.
INTERNAL size_t group_id(uint d) { return ITEM.group_id[d] + __clg_group_id(d); }
INTERNAL size_t local_id(uint d) { return __clg_local_id(d); }
#else
INTERNAL size_t group_id(uint d) { return ITEM.group_id[d]; }
INTERNAL size_t local_id(uint d) { return ITEM.local_id[d]; }
#endif

#if defined(GPU) && !defined(__AMDGCN__)
INTERNAL size_t local_size(uint d) { return __clg_local_size(d); }
#else
INTERNAL size_t local_size(uint d) {
  size_t enqueued = ITEM.range.local_size[d];
  return __builtin_elementwise_min(enqueued, ITEM.range.global_size[d] - group_id(d) * enqueued);
}
#endif

INTERNAL uint group_size(void) { return (uint)(local_size(0) * local_size(1) * local_size(2)); }

INTERNAL uint linear(size_t x, size_t y, size_t z) {
  return (uint)((z * local_size(1) + y) * local_size(0) + x);
}

INTERNAL uint own_index(void) { return linear(local_id(0), local_id(1), local_id(2)); }

INTERNAL uint own_lane(void) { return own_index() % CLFORGE_SUB_GROUP_SIZE; }

// The index of a lane of this sub-group. Any number stands for some lane.
INTERNAL uint index_of_lane(uint lane) {
  return own_index() - own_lane() + lane % CLFORGE_SUB_GROUP_SIZE;
}

INTERNAL uint sub_group_size(void) {
  return __builtin_elementwise_min(group_size() - index_of_lane(0), (uint)CLFORGE_SUB_GROUP_SIZE);
}

INTERNAL uint enqueued_group_size(void) {
  return (uint)(ITEM.range.local_size[0] * ITEM.range.local_size[1] * ITEM.range.local_size[2]);
}

INTERNAL uint max_sub_group_size(void) {
  return __builtin_elementwise_min(enqueued_group_size(), (uint)CLFORGE_SUB_GROUP_SIZE);
}

// A bit for each lane below `count`, which is under 32.
INTERNAL uint lanes_below(uint count) { return (1U << count) - 1; }
