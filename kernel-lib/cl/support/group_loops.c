// The outer loops of a launch on a CPU, for kernels without barriers. All such kernels of a program
// share them.
#include "support/cursor.h"

// A kernel's work-item loops over dimensions 0 and 1. They run the local ids from those of `first`
// up to end0 and end1, and there is at least one. The compiler generates them for each kernel.
typedef void work_item_loops(const void *const *arguments, const struct clforge_work_item *first,
                             clforge_u64 end0, clforge_u64 end1, void *local_memory);

// How many work-groups run as one. That is only for a kernel that has no use for work-groups: its
// local ids then count on past the local size, which gives the right global ids.
enum merging {
  NO_MERGING,
  // Just enough for whole vectors, as work-items with loops reuse what their neighbours in
  // dimension 1 have left in the cache.
  MERGE_TO_FILL_VECTORS,
  // As many as possible, as long rows suit the prefetcher.
  MERGE_ALL
};

// The compiler assumes that every local id is below this.
enum { MAX_LOCAL_SIZE = 1 << 30 };

// The most work-groups that run as one, along dimension d.
static clforge_u64 most_merged(const struct clforge_range *range, int d, enum merging merging,
                               clforge_u64 width) {
  clforge_u64 size = range->local_size[d];
  if (merging == MERGE_ALL)
    return MAX_LOCAL_SIZE / size;
  return merging == MERGE_TO_FILL_VECTORS && d == 0 ? width / min(width, size & -size) : 1;
}

// Runs a range of work-groups. It is a clforge_launch, with extra arguments that describe the
// kernel. `vector` runs `width` work-items at once along `dimension`, where `width` is a power of
// two. A last vector with fewer than `least_lanes` work-items is left to `scalar`.
__attribute__((noinline)) int
__clforge_run_groups(const void *const *arguments, const struct clforge_range *range,
                     clforge_u64 first_group, clforge_u64 end_group, void *local_memory,
                     work_item_loops *scalar, work_item_loops *vector, clforge_u64 width,
                     clforge_u64 dimension, clforge_u64 least_lanes, clforge_u64 merging) {
  const clforge_u64 most[2] = {most_merged(range, 0, merging, width),
                               most_merged(range, 1, merging, width)};
  struct cursor at = cursor_at(range, first_group);
  clforge_u64 *id = at.item.local_id, *group_id = at.item.group_id;
  for (clforge_u64 left = end_group - min(first_group, end_group); left != 0; advance(&at)) {
    clforge_u64 columns = min(most[0], min(left, at.groups[0] - group_id[0])), rows = 1;
    if (columns == at.groups[0] && most[1] > 1)
      rows = min(most[1], min(left / columns, at.groups[1] - group_id[1]));
    const clforge_u64 size[2] = {size_of_several(&at, 0, columns), size_of_several(&at, 1, rows)};
    clforge_u64 in_vectors[2] = {size[0], size[1]}, tail = size[dimension] & (width - 1);
    in_vectors[dimension] -= !vector ? size[dimension] : tail < least_lanes ? tail : 0;

    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++) {
      id[dimension] = 0;
      if (vector && in_vectors[dimension] != 0)
        vector(arguments, &at.item, in_vectors[0], in_vectors[1], local_memory);
      id[dimension] = in_vectors[dimension];
      if (in_vectors[dimension] != size[dimension])
        scalar(arguments, &at.item, size[0], size[1], local_memory);
    }
    group_id[0] += columns - 1;
    group_id[1] += rows - 1;
    left -= columns * rows;
  }
  return CLFORGE_DONE;
}
