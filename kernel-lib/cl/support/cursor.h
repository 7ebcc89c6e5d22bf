// A cursor that steps through the work-groups of a launch, with dimension 0 varying fastest.
#pragma once

#include "clforge.h"

// The alignment of the largest type.
enum { ALIGNMENT = 128 };

static inline clforge_u64 round_up(clforge_u64 size, clforge_u64 step) {
  return (size + step - 1) / step * step;
}

static inline clforge_u64 min(clforge_u64 a, clforge_u64 b) { return a < b ? a : b; }

struct cursor {
  struct clforge_work_item item;
  clforge_u64 groups[3];
};

// Returns a cursor at the work-group with this linear id. It is always inlined, so that
// `private_end` is the address of the launch's own frame.
static inline __attribute__((always_inline)) struct cursor
cursor_at(const struct clforge_range *range, clforge_u64 group) {
  struct cursor at = {
      .item = {.range = *range, .private_end = (clforge_u64)__builtin_frame_address(0)}};
  for (int d = 0; d < 3; d++) {
    at.groups[d] = (range->global_size[d] - 1) / range->local_size[d] + 1;
    at.item.group_id[d] = group % at.groups[d];
    group /= at.groups[d];
  }
  return at;
}

static inline void advance(struct cursor *at) {
  for (int d = 0; d < 3 && ++at->item.group_id[d] == at->groups[d]; d++)
    at->item.group_id[d] = 0;
}

// The size in dimension d of `count` work-groups from the current one on. The last group of a
// dimension may be smaller than the others.
static inline clforge_u64 size_of_several(const struct cursor *at, int d, clforge_u64 count) {
  const struct clforge_range *range = &at->item.range;
  clforge_u64 left = range->global_size[d] - at->item.group_id[d] * range->local_size[d];
  return min(left, count * range->local_size[d]);
}

static inline clforge_u64 size_of(const struct cursor *at, int d) {
  return size_of_several(at, d, 1);
}
