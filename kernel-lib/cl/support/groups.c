// The outer loops of a launch, which all the kernels of a program share.
#include "support/cursor.h"

// Runs `count` work-items along dimension 0, starting at `first`. The compiler makes one of these
// for each kernel that never waits.
typedef void row_function(const void *const *arguments, const struct clforge_work_item *first,
                          clforge_u64 count, void *local_memory);

// A clforge_launch, with the kernel as a last argument.
__attribute__((noinline)) int __clforge_run_groups(const void *const *arguments,
                                                   const struct clforge_range *range,
                                                   clforge_u64 first_group, clforge_u64 end_group,
                                                   void *local_memory, row_function *row) {
  struct cursor at = cursor_at(range, first_group);
  for (clforge_u64 group = first_group; group < end_group; group++, advance(&at)) {
    clforge_u64 *id = at.item.local_id;
    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++)
      for (id[1] = 0; id[1] < size_of(&at, 1); id[1]++)
        row(arguments, &at.item, size_of(&at, 0), local_memory);
  }
  return CLFORGE_DONE;
}
