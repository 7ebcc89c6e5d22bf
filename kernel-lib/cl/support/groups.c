// The outer loops of a launch, which all the kernels of a program share.
#include "clforge.h"

// Runs `count` work-items along dimension 0, starting at `first`. The compiler makes one of these
// for each kernel.
typedef void row_function(const void *const *arguments, const struct clforge_work_item *first,
                          clforge_u64 count, void *local_memory);

// A clforge_launch, with the kernel as a last argument.
__attribute__((noinline)) void __clforge_run_groups(const void *const *arguments,
                                                    const struct clforge_range *range,
                                                    clforge_u64 first_group, clforge_u64 end_group,
                                                    void *local_memory, row_function *row) {
  struct clforge_work_item item = {.range = *range};
  clforge_u64 groups[3];
  clforge_u64 rest = first_group;
  for (int d = 0; d < 3; d++) {
    groups[d] = (range->global_size[d] - 1) / range->local_size[d] + 1;
    item.group_id[d] = rest % groups[d];
    rest /= groups[d];
  }

  for (clforge_u64 group = first_group; group < end_group; group++) {
    clforge_u64 size[3];
    for (int d = 0; d < 3; d++) {
      clforge_u64 left = range->global_size[d] - item.group_id[d] * range->local_size[d];
      size[d] = left < range->local_size[d] ? left : range->local_size[d];
    }
    for (item.local_id[2] = 0; item.local_id[2] < size[2]; item.local_id[2]++)
      for (item.local_id[1] = 0; item.local_id[1] < size[1]; item.local_id[1]++)
        row(arguments, &item, size[0], local_memory);

    for (int d = 0; d < 3 && ++item.group_id[d] == groups[d]; d++)
      item.group_id[d] = 0;
  }
}
