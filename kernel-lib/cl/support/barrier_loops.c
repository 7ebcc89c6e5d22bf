// The outer loops of a launch on a CPU, for scalar kernels with barriers or group functions. Each
// work-item is a coroutine that suspends at a barrier. One thread runs all the coroutines of a
// work-group.
#include "support/cursor.h"

// FINISHED is a third value of `scope`, beside CLFORGE_WORK_GROUP and CLFORGE_SUB_GROUP.
enum { FINISHED = 2 };

// The state that a coroutine shares with the scheduler in this file.
struct coroutine {
  clforge_u32 scope;   // The scope of the barrier that it waits at, or FINISHED.
  clforge_u32 barrier; // That barrier. The compiler numbers them in control-flow order.
  clforge_u32 active;  // The mask of the lanes that passed a sub-group barrier with it.
  clforge_u32 index;   // The local linear id of its work-item.
  char *exchange_slots;
};

// Starts a coroutine with its state in `frame`, and runs it to its first barrier. With a null
// frame, it only returns the size of a frame, as a multiple of its alignment. The compiler
// generates these functions for each kernel with barriers.
typedef clforge_u64 start_function(const void *const *arguments,
                                   const struct clforge_work_item *item,
                                   struct coroutine *coroutine, void *local_memory, void *frame);

void __clforge_suspend(void);
void __clforge_resume(void *frame);

// The compiler replaces each call of the hook __clforge_wait by a call of this function.
__attribute__((always_inline)) clforge_u32 __clforge_wait_at(struct coroutine *coroutine,
                                                             clforge_u32 scope,
                                                             clforge_u32 barrier) {
  coroutine->scope = scope;
  coroutine->barrier = barrier;
  __clforge_suspend();
  return coroutine->active;
}

// The compiler replaces each call of the hook __clforge_mailboxes by a call of this function.
__attribute__((always_inline)) char *__clforge_exchange_slots_of(struct coroutine *coroutine) {
  return coroutine->exchange_slots;
}

// The compiler replaces group/async.cl's __clforge_copier by this function. A work-item makes the
// asynchronous copies if all those before it have returned.
__attribute__((always_inline)) clforge_u32 __clforge_copier_of(struct coroutine *coroutine) {
  for (const struct coroutine *other = coroutine; other->index != 0; other--)
    if (other[-1].scope != FINISHED)
      return 0;
  return coroutine->index;
}

struct group {
  struct coroutine *coroutines;
  char *frames;
  clforge_u64 frame_size;
  clforge_u64 count;
};

// Resumes a coroutine. It counts as finished unless it reaches another barrier, which sets `scope`.
static void resume(const struct group *group, clforge_u64 index, clforge_u32 active) {
  group->coroutines[index].scope = FINISHED;
  group->coroutines[index].active = active;
  __clforge_resume(group->frames + index * group->frame_size);
}

// Runs a sub-group until none of its lanes waits at a sub-group barrier. The lanes at the earliest
// barrier go first, so that lanes which have diverged reconverge. Returns whether any lane has
// returned from the kernel.
static int run_sub_group(const struct group *group, clforge_u64 first) {
  for (;;) {
    clforge_u32 earliest = -1;
    clforge_u32 active = 0;
    int some_have_returned = 0;
    for (int lane = 0; lane < CLFORGE_SUB_GROUP_SIZE && first + lane < group->count; lane++) {
      const struct coroutine *coroutine = &group->coroutines[first + lane];
      some_have_returned |= coroutine->scope == FINISHED;
      if (coroutine->scope == CLFORGE_SUB_GROUP && coroutine->barrier <= earliest) {
        active = (coroutine->barrier < earliest ? 0 : active) | 1U << lane;
        earliest = coroutine->barrier;
      }
    }
    if (active == 0)
      return some_have_returned;
    for (clforge_u32 rest = active; rest != 0; rest &= rest - 1)
      resume(group, first + __builtin_ctz(rest), active);
  }
}

// Tells the work-group functions which work-items have returned, as group/exchange.h describes.
static void mark_returned(const struct group *group) {
  for (clforge_u64 i = 0; i < group->count; i++)
    if (group->coroutines[i].scope == FINISHED)
      ((clforge_u64 *)(group->coroutines[i].exchange_slots + i * CLFORGE_MAILBOX_SIZE))[1] = 0;
}

// Runs a started work-group to its end. OpenCL leaves it undefined if a work-item returns while
// others wait at a barrier. Here, as on a GPU, the others continue without it.
static int run_work_group(struct group group) {
  for (;;) {
    int some_have_returned = 0;
    for (clforge_u64 i = 0; i < group.count; i += CLFORGE_SUB_GROUP_SIZE)
      some_have_returned |= run_sub_group(&group, i);
    clforge_u64 first = 0;
    while (first < group.count && group.coroutines[first].scope == FINISHED)
      first++;
    if (first == group.count)
      return CLFORGE_DONE;
    if (some_have_returned)
      mark_returned(&group);
    const clforge_u32 barrier = group.coroutines[first].barrier;
    for (clforge_u64 i = first; i < group.count; i++) {
      if (group.coroutines[i].scope == FINISHED)
        continue;
      if (group.coroutines[i].barrier != barrier)
        return CLFORGE_DIVERGED;
      resume(&group, i, 0);
    }
  }
}

// Runs a range of work-groups. It is a clforge_launch, with the kernel's start function as an extra
// argument.
__attribute__((noinline)) int
__clforge_run_barrier_groups(const void *const *arguments, const struct clforge_range *range,
                             clforge_u64 first_group, clforge_u64 end_group, void *local_memory,
                             start_function *start) {
  const clforge_u64 *size = range->local_size;
  clforge_u64 max_count = size[0] * size[1] * size[2];
  clforge_u64 slots = round_up(max_count, CLFORGE_SUB_GROUP_SIZE);
  // The compiler's estimate of the stack that a launch needs depends on these three allocations.
  struct group group = {.frame_size = round_up(start(0, 0, 0, 0, 0), ALIGNMENT)};
  group.coroutines = __builtin_alloca(max_count * sizeof(struct coroutine));
  group.frames = __builtin_alloca_with_align(max_count * group.frame_size, 8UL * ALIGNMENT);
  char *exchange_slots = __builtin_alloca_with_align(slots * CLFORGE_MAILBOX_SIZE, 8UL * ALIGNMENT);

  struct cursor at = cursor_at(range, first_group);
  for (clforge_u64 index = first_group; index < end_group; index++, advance(&at)) {
    clforge_u64 *id = at.item.local_id;
    group.count = 0;
    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++)
      for (id[1] = 0; id[1] < size_of(&at, 1); id[1]++)
        for (id[0] = 0; id[0] < size_of(&at, 0); id[0]++, group.count++) {
          struct coroutine *coroutine = &group.coroutines[group.count];
          *coroutine = (struct coroutine){
              .scope = FINISHED, .index = group.count, .exchange_slots = exchange_slots};
          start(arguments, &at.item, coroutine, local_memory,
                group.frames + group.count * group.frame_size);
        }
    if (run_work_group(group) == CLFORGE_DIVERGED)
      return CLFORGE_DIVERGED;
  }
  return CLFORGE_DONE;
}
