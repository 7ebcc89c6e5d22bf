// Where the running work-item is in its work-group and its sub-group, and how it meets the others.
#pragma once

#include "base/vector.h"
#include "clforge.h"

const private struct clforge_work_item *__clforge_work_item(void);
// A copy of a call would be another place to wait at.
__attribute__((convergent)) uint __clforge_wait(uint scope);
private
char *__clforge_mailboxes(void);

#define ITEM (*__clforge_work_item())

// For d < 3.
INTERNAL size_t group_start(uint d) { return ITEM.group_id[d] * ITEM.range.local_size[d]; }

INTERNAL size_t local_size(uint d) {
  return __builtin_elementwise_min(ITEM.range.local_size[d],
                                   ITEM.range.global_size[d] - group_start(d));
}

INTERNAL uint group_size(void) { return (uint)(local_size(0) * local_size(1) * local_size(2)); }

INTERNAL uint linear(size_t x, size_t y, size_t z) {
  return (uint)((z * local_size(1) + y) * local_size(0) + x);
}

INTERNAL uint own_index(void) {
  return linear(ITEM.local_id[0], ITEM.local_id[1], ITEM.local_id[2]);
}

INTERNAL uint own_lane(void) { return own_index() % CLFORGE_SUB_GROUP_SIZE; }

// The index of a lane of this sub-group. Any number stands for some lane.
INTERNAL uint index_of_lane(uint lane) {
  return own_index() - own_lane() + lane % CLFORGE_SUB_GROUP_SIZE;
}

INTERNAL uint sub_group_size(void) {
  return __builtin_elementwise_min(group_size() - index_of_lane(0), (uint)CLFORGE_SUB_GROUP_SIZE);
}

INTERNAL uint enqueued_group_size(void) {
  return (uint)(ITEM.range.local_size[0] * ITEM.range.local_size[1] * ITEM.range.local_size[2]);
}

INTERNAL uint max_sub_group_size(void) {
  return __builtin_elementwise_min(enqueued_group_size(), (uint)CLFORGE_SUB_GROUP_SIZE);
}

// A bit for each lane below `count`, which is under 32.
INTERNAL uint lanes_below(uint count) { return (1U << count) - 1; }

INTERNAL void wait_for_work_group(void) { __clforge_wait(CLFORGE_WORK_GROUP); }

// Gives a bit for each lane that has come here too.
INTERNAL uint wait_for_sub_group(void) { return __clforge_wait(CLFORGE_SUB_GROUP); }

// A work-item writes its own mailbox and waits. Then the others read it, and all wait again, so
// that it is free for the next use.
#define MAILBOX(type, index) \
  (*(private type *)(__clforge_mailboxes() + (size_t)(index) * CLFORGE_MAILBOX_SIZE))
