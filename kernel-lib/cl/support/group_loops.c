// The outer loops of a launch on a CPU, for kernels without barriers. All such kernels of a program
// share them.
#include "support/cursor.h"

// A kernel's work-item loop: runs `count` work-items along dimension 0, starting at `first`. The
// compiler generates one for each kernel without barriers.
typedef void work_item_loop(const void *const *arguments, const struct clforge_work_item *first,
                            clforge_u64 count, void *local_memory);

// Runs a range of work-groups. It is a clforge_launch, with the kernel's work-item loop as an extra
// argument.
__attribute__((noinline)) int __clforge_run_groups(const void *const *arguments,
                                                   const struct clforge_range *range,
                                                   clforge_u64 first_group, clforge_u64 end_group,
                                                   void *local_memory, work_item_loop *loop) {
  struct cursor at = cursor_at(range, first_group);
  for (clforge_u64 group = first_group; group < end_group; group++, advance(&at)) {
    clforge_u64 *id = at.item.local_id;
    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++)
      for (id[1] = 0; id[1] < size_of(&at, 1); id[1]++)
        loop(arguments, &at.item, size_of(&at, 0), local_memory);
  }
  return CLFORGE_DONE;
}
