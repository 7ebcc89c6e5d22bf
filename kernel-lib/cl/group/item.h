// The position of the running work-item in its work-group and its sub-group. ITEM is its
// `clforge_work_item`, which the runtime provides through a hook.
#pragma once

#include "base/vector.h"
#include "clforge.h"

#ifdef __AMDGCN__
// On AMD's GPUs the work-item is among the kernel's arguments, in the constant address space, which
// a private pointer cannot address.
const generic struct clforge_work_item *__clforge_work_item(void);
#else
const private struct clforge_work_item *__clforge_work_item(void);
#endif

#ifndef ITEM
#define ITEM (*__clforge_work_item())
#endif

// group_id, local_id and local_size take a dimension d < 3.
#ifdef GPU
#include "primitive/gpu.h"

// The work-groups of a GPU's grid all have one size, so a non-uniform NDRange takes several grids.
// ITEM holds the group id at which this grid starts.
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

INTERNAL uint linearize(size_t x, size_t y, size_t z) {
  return (uint)((z * local_size(1) + y) * local_size(0) + x);
}

INTERNAL uint local_linear_id(void) { return linearize(local_id(0), local_id(1), local_id(2)); }

INTERNAL uint lane_id(void) { return local_linear_id() % CLFORGE_SUB_GROUP_SIZE; }

// The local linear id of a lane of this sub-group. `lane` is taken modulo the sub-group size.
INTERNAL uint index_of_lane(uint lane) {
  return local_linear_id() - lane_id() + lane % CLFORGE_SUB_GROUP_SIZE;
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

// A mask with a bit for each lane below `count`, which is less than 32.
INTERNAL uint lanes_below(uint count) { return (1U << count) - 1; }
