// How work-items wait for each other, and pass values.
//
// A work-item writes its own MAILBOX and waits. Then the others read it, and all wait again, so
// that it is free for the next use. In a sub-group those steps are SHARE, which gives a bit for
// each lane that has come, SHARED_BY, which all those lanes must reach together, and end_sharing.
#pragma once

#include "group/item.h"

// Whether the specification has the whole sub-group come to a call. A GPU that is not told so takes
// the lanes that happen to run together.
enum arrival { SOME_LANES, ALL_LANES };

#ifdef GPU

INTERNAL void wait_for_work_group(void) { __clg_work_group_barrier(); }

INTERNAL uint arriving(enum arrival arrival) {
  return arrival == ALL_LANES ? lanes_below(sub_group_size()) : __clg_active_lanes();
}

INTERNAL void wait_for_sub_group(void) { __clg_sub_group_barrier(arriving(ALL_LANES)); }

INTERNAL void shuffle_words(private uint *words, uint count, uint lane, uint active) {
#pragma unroll
  for (uint i = 0; i < count; i++)
    words[i] = __clg_shuffle(active, words[i], lane % CLFORGE_SUB_GROUP_SIZE);
}

#define MAILBOX(type, index) (*(local type *)(__clg_mailboxes() + (index)))
#define SHARE(type, x, arrival) arriving(arrival)
#define SHARED_BY(type, x, lane, active) \
  ({ \
    union { \
      uint words[(sizeof(type) + 3) / 4]; \
      type value; \
    } shared = {{0}}; \
    shared.value = (x); \
    shuffle_words(shared.words, LENGTH(shared.words), lane, active); \
    shared.value; \
  })
INTERNAL void end_sharing(void) {}

INTERNAL void mark_present(void) {}
INTERNAL bool is_present(uint index __attribute__((unused))) { return true; }
INTERNAL bool is_first_present(void) { return own_index() == 0; }

INTERNAL uint lanes_where(bool vote, enum arrival arrival) {
  return __clg_ballot(arriving(arrival), vote);
}

#else

// A copy of a call would be another place to wait at.
__attribute__((convergent)) uint __clforge_wait(uint scope);
private
char *__clforge_mailboxes(void);

INTERNAL void wait_for_work_group(void) { __clforge_wait(CLFORGE_WORK_GROUP); }

INTERNAL uint arriving(enum arrival arrival __attribute__((unused))) {
  return __clforge_wait(CLFORGE_SUB_GROUP);
}

INTERNAL void wait_for_sub_group(void) { arriving(ALL_LANES); }

#define MAILBOX(type, index) \
  (*(private type *)(__clforge_mailboxes() + (size_t)(index) * CLFORGE_MAILBOX_SIZE))
#define SHARE(type, x, arrival) (MAILBOX(type, own_index()) = (x), arriving(arrival))
#define SHARED_BY(type, x, lane, active) MAILBOX(type, index_of_lane(lane))
INTERNAL void end_sharing(void) { wait_for_sub_group(); }

// A work-group function leaves out the work-items that have returned. The others set the second
// word of their mailboxes before they wait, and support/meetings.c clears it for the rest.
INTERNAL void mark_present(void) { (&MAILBOX(ulong, own_index()))[1] = 1; }
INTERNAL bool is_present(uint index) { return (&MAILBOX(ulong, index))[1] != 0; }

INTERNAL bool is_first_present(void) {
  uint index = own_index();
  while (index > 0 && !is_present(index - 1))
    index--;
  return index == 0;
}

INTERNAL uint lanes_where(bool vote, enum arrival arrival) {
  uint lanes = 0;
  for (uint rest = SHARE(uint, vote, arrival); rest != 0; rest &= rest - 1)
    lanes |= MAILBOX(uint, index_of_lane(__builtin_ctz(rest))) << __builtin_ctz(rest);
  end_sharing();
  return lanes;
}

#endif
