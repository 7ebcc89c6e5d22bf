// Work-items on Vulkan. A work-group is dispatched as a one-dimensional group of invocations, so
// that its sub-groups are full.
#pragma once

#include "common/group/item.h"

uint __clg_invocation(void);

// The last work-group of a dimension may be smaller than the dispatch.
__attribute__((always_inline)) uint __clg_local_size(uint d) {
  size_t enqueued = ITEM.range.local_size[d];
  size_t rest = ITEM.range.global_size[d] - group_id(d) * enqueued;
  return (uint)__builtin_elementwise_min(enqueued, rest);
}

__attribute__((always_inline)) uint __clg_local_id(uint d) {
  uint width = __clg_local_size(0), height = __clg_local_size(1), index = __clg_invocation();
  return d == 0 ? index % width : d == 1 ? index / width % height : index / width / height;
}
