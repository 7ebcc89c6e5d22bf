// The outer loops of a kernel whose work-items wait for each other. Each work-item is a coroutine,
// or each vector of neighbouring ones is, and all those of a group take turns on one thread.
#include "support/cursor.h"

// A frame may hold the largest type for each of 16 lanes, and is then aligned to all of that.
enum { FINISHED = 2, ALIGNMENT = 128, FRAMES_ALIGNMENT = 16 * ALIGNMENT };

// What a work-item and the loops tell each other.
struct member {
  clforge_u32 scope; // What it waits for, or FINISHED.
  clforge_u32 place; // Where. The compiler numbers the places in the order of the flow of control.
  clforge_u32 active;
  clforge_u32 index; // The local linear id of its first work-item.
  char *mailboxes;
};

// Runs a work-item up to its first wait, with its state in `frame`. With no frame, it only gives
// the size of one, as a multiple of its alignment. The compiler makes these for each such kernel.
typedef clforge_u64 start_function(const void *const *arguments,
                                   const struct clforge_work_item *item, struct member *member,
                                   void *local_memory, void *frame);

void __clforge_suspend(void);
void __clforge_resume(void *frame);

// What the compiler turns the two hooks into.
__attribute__((always_inline)) clforge_u32 __clforge_wait_at(struct member *member,
                                                             clforge_u32 scope, clforge_u32 place) {
  member->scope = scope;
  member->place = place;
  __clforge_suspend();
  return member->active;
}

__attribute__((always_inline)) char *__clforge_mailboxes_of(struct member *member) {
  return member->mailboxes;
}

// Takes the place of group/async.cl's __clforge_copier. A work-item makes the asynchronous copies
// if all before it have returned.
__attribute__((always_inline)) clforge_u32 __clforge_copier_of(struct member *member) {
  for (const struct member *other = member; other->index != 0; other--)
    if (other[-1].scope != FINISHED)
      return 0;
  return member->index;
}

struct group {
  struct member *members;
  char *frames;
  clforge_u64 frame_size;
  clforge_u64 count;
};

static void resume(const struct group *group, clforge_u64 index, clforge_u32 active) {
  group->members[index].scope = FINISHED;
  group->members[index].active = active;
  __clforge_resume(group->frames + index * group->frame_size);
}

// Runs a sub-group until none of its lanes waits for the others. Those at the earliest place go
// first, so that lanes which have parted meet again. It says whether any lane has returned.
static int settle(const struct group *group, clforge_u64 first) {
  for (;;) {
    clforge_u32 earliest = -1;
    clforge_u32 active = 0;
    int some_have_returned = 0;
    for (int lane = 0; lane < CLFORGE_SUB_GROUP_SIZE && first + lane < group->count; lane++) {
      const struct member *member = &group->members[first + lane];
      some_have_returned |= member->scope == FINISHED;
      if (member->scope == CLFORGE_SUB_GROUP && member->place <= earliest) {
        active = (member->place < earliest ? 0 : active) | 1U << lane;
        earliest = member->place;
      }
    }
    if (active == 0)
      return some_have_returned;
    for (clforge_u32 rest = active; rest != 0; rest &= rest - 1)
      resume(group, first + __builtin_ctz(rest), active);
  }
}

// Tells the work-group functions which work-items have returned, as group/meet.h describes.
static void clear_mailboxes(const struct group *group) {
  for (clforge_u64 i = 0; i < group->count; i++)
    if (group->members[i].scope == FINISHED)
      ((clforge_u64 *)(group->members[i].mailboxes + i * CLFORGE_MAILBOX_SIZE))[1] = 0;
}

// Runs a group that has started to its end. OpenCL leaves it undefined if a work-item returns while
// others wait. As on a GPU, the others go on without it. Only scalar code has group functions.
static int finish(struct group group, int is_scalar) {
  for (;;) {
    int some_have_returned = 0;
    for (clforge_u64 i = 0; is_scalar && i < group.count; i += CLFORGE_SUB_GROUP_SIZE)
      some_have_returned |= settle(&group, i);
    clforge_u64 first = 0;
    while (first < group.count && group.members[first].scope == FINISHED)
      first++;
    if (first == group.count)
      return CLFORGE_DONE;
    if (some_have_returned)
      clear_mailboxes(&group);
    const clforge_u32 place = group.members[first].place;
    for (clforge_u64 i = first; i < group.count; i++) {
      if (group.members[i].scope == FINISHED)
        continue;
      if (group.members[i].place != place)
        return CLFORGE_DIVERGED;
      resume(&group, i, 0);
    }
  }
}

static clforge_u64 round_up(clforge_u64 size, clforge_u64 step) {
  return (size + step - 1) / step * step;
}

// A clforge_launch, with the kernel as its last arguments. `start_many` runs `lanes` work-items,
// which is a power of two, and serves if every row is a multiple of that.
__attribute__((noinline)) int
__clforge_run_meeting_groups(const void *const *arguments, const struct clforge_range *range,
                             clforge_u64 first_group, clforge_u64 end_group, void *local_memory,
                             start_function *start_one, start_function *start_many,
                             clforge_u64 lanes) {
  const clforge_u64 *size = range->local_size;
  clforge_u64 step = (size[0] | range->global_size[0]) % lanes == 0 ? lanes : 1;
  start_function *start = step == 1 ? start_one : start_many;
  clforge_u64 most = size[0] / step * size[1] * size[2];
  clforge_u64 slots = round_up(most, step == 1 ? CLFORGE_SUB_GROUP_SIZE : 1);
  // The compiler's passes/stack.rs counts on these three sizes.
  struct group group = {.frame_size = round_up(start(0, 0, 0, 0, 0), ALIGNMENT)};
  group.members = __builtin_alloca(most * sizeof(struct member));
  group.frames = __builtin_alloca_with_align(most * group.frame_size, 8UL * FRAMES_ALIGNMENT);
  char *mailboxes = __builtin_alloca_with_align(slots * CLFORGE_MAILBOX_SIZE, 8UL * ALIGNMENT);

  struct cursor at = cursor_at(range, first_group);
  for (clforge_u64 index = first_group; index < end_group; index++, advance(&at)) {
    clforge_u64 *id = at.item.local_id;
    group.count = 0;
    for (id[2] = 0; id[2] < size_of(&at, 2); id[2]++)
      for (id[1] = 0; id[1] < size_of(&at, 1); id[1]++)
        for (id[0] = 0; id[0] < size_of(&at, 0); id[0] += step, group.count++) {
          struct member *member = &group.members[group.count];
          *member = (struct member){
              .scope = FINISHED, .index = group.count * step, .mailboxes = mailboxes};
          start(arguments, &at.item, member, local_memory,
                group.frames + group.count * group.frame_size);
        }
    if (finish(group, step == 1) == CLFORGE_DIVERGED)
      return CLFORGE_DIVERGED;
  }
  return CLFORGE_DONE;
}
