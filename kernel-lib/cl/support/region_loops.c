// The outer loops of a launch on a CPU, for vectorised kernels with barriers or group functions.
// The compiler splits such a kernel into regions at its barriers, and puts each region in a loop
// over the vectors of a work-group.
#include "support/cursor.h"

// The start of the state of one vector of work-items. Its private memory follows, and so does what
// it keeps across barriers. The compiler's vectorize/group.rs reads this layout.
struct vector {
  clforge_u64 local_id[3]; // Of the first lane.
  clforge_u64 linear_id;   // Of the first lane.
  clforge_u64 lanes;       // A bit for each lane that holds a work-item.
  clforge_u64 running;     // A bit for each of those that has not returned. The kernel sets it.
};

// Runs one work-group, whose vectors' states lie from `first` up to `end`. Returns CLFORGE_DONE or
// CLFORGE_DIVERGED. The compiler generates one for each kernel.
typedef int group_function(const void *const *arguments, const struct clforge_work_item *item,
                           void *first, void *end, void *exchange_slots, void *local_memory);

// Divides the current work-group into vectors along dimension 0. Returns the end of their states.
static char *divide(const struct cursor *at, char *state, clforge_u64 state_size,
                    clforge_u64 width) {
  for (clforge_u64 z = 0; z < size_of(at, 2); z++)
    for (clforge_u64 y = 0; y < size_of(at, 1); y++)
      for (clforge_u64 x = 0; x < size_of(at, 0); x += width, state += state_size)
        *(struct vector *)state =
            (struct vector){.local_id = {x, y, z},
                            .linear_id = (z * size_of(at, 1) + y) * size_of(at, 0) + x,
                            .lanes = ~0UL >> (64 - min(width, size_of(at, 0) - x))};
  return state;
}

// Runs a range of work-groups. It is a clforge_launch, with extra arguments that describe the
// kernel. A vector has `width` lanes, and a state of `state_size` bytes.
__attribute__((noinline)) int
__clforge_run_region_groups(const void *const *arguments, const struct clforge_range *range,
                            clforge_u64 first_group, clforge_u64 end_group, void *local_memory,
                            group_function *run, clforge_u64 width, clforge_u64 state_size) {
  const clforge_u64 *size = range->local_size;
  clforge_u64 rows = size[1] * size[2], vectors = round_up(size[0], width) / width * rows;
  clforge_u64 slots = round_up(size[0] * rows, CLFORGE_SUB_GROUP_SIZE);
  // The compiler's estimate of the stack that a launch needs depends on these two allocations.
  char *states = __builtin_alloca_with_align(vectors * state_size, 8UL * ALIGNMENT);
  char *exchange_slots = __builtin_alloca_with_align(slots * CLFORGE_MAILBOX_SIZE, 8UL * ALIGNMENT);

  struct cursor at = cursor_at(range, first_group);
  clforge_u64 divided[3] = {0, 0, 0};
  char *end = states;
  for (clforge_u64 index = first_group; index < end_group; index++, advance(&at)) {
    int has_another_size = 0;
    for (int d = 0; d < 3; d++) {
      has_another_size |= divided[d] != size_of(&at, d);
      divided[d] = size_of(&at, d);
    }
    if (has_another_size)
      end = divide(&at, states, state_size, width);
    if (run(arguments, &at.item, states, end, exchange_slots, local_memory) == CLFORGE_DIVERGED)
      return CLFORGE_DIVERGED;
  }
  return CLFORGE_DONE;
}
