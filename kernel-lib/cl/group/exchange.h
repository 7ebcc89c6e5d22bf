// Barriers, and the exchange of values between work-items.
//
// Each work-item has an exchange slot. It writes its own slot and waits at a barrier. The others
// then read the slot, and all wait again before it is reused. A sub-group takes three steps:
//
//   BEGIN_EXCHANGE  offers a value, and returns the mask of the active lanes
//   READ_LANE       reads one lane's value; all the active lanes must call it together
//   end_exchange    frees the slots
//
// On a GPU a sub-group needs no slots, as READ_LANE is a shuffle.
#pragma once

#include "group/item.h"

// Whether the specification requires the whole sub-group to reach a call. For SOME_LANES, a GPU
// takes the lanes that happen to be converged.
enum participation { SOME_LANES, ALL_LANES };

#ifdef GPU

INTERNAL void wait_for_work_group(void) { __clg_work_group_barrier(); }

// Returns the mask of the lanes that take part in this call.
INTERNAL uint participants(enum participation participation) {
  return participation == ALL_LANES ? lanes_below(sub_group_size()) : __clg_active_lanes();
}

INTERNAL void wait_for_sub_group(void) { __clg_sub_group_barrier(participants(ALL_LANES)); }

INTERNAL void shuffle_words(private uint *words, uint count, uint lane, uint active) {
#pragma unroll
  for (uint i = 0; i < count; i++)
    words[i] = __clg_shuffle(active, words[i], lane % CLFORGE_SUB_GROUP_SIZE);
}

#define EXCHANGE_SLOT(type, index) (*(local type *)(__clg_exchange_slots() + (index)))
#define BEGIN_EXCHANGE(type, x, participation) participants(participation)
#define READ_LANE(type, x, lane, active) \
  ({ \
    union { \
      uint words[(sizeof(type) + 3) / 4]; \
      type value; \
    } shared = {{0}}; \
    shared.value = (x); \
    shuffle_words(shared.words, LENGTH(shared.words), lane, active); \
    shared.value; \
  })
INTERNAL void end_exchange(enum participation participation __attribute__((unused))) {}

INTERNAL void mark_present(void) {}
INTERNAL bool is_present(uint index __attribute__((unused))) { return true; }
INTERNAL bool is_first_present(void) { return local_linear_id() == 0; }

// Returns the mask of the participating lanes whose vote is true.
INTERNAL uint ballot_of(bool vote, enum participation participation) {
  return __clg_ballot(participants(participation), vote);
}

#else

// The runtime's hooks, which clforge.h describes. The barrier is convergent because each call site
// is a barrier of its own, so LLVM must not duplicate one. __clforge_mailboxes returns the exchange
// slots.
__attribute__((convergent)) uint __clforge_wait(uint scope);
__attribute__((convergent, weak)) uint __clforge_wait_for_active(const private void *site);
private
char *__clforge_mailboxes(void);

// The address of the instruction that computes it. LLVM neither merges two copies of it nor makes
// more, as the shipped library marks it as convergent and inlines it into the kernel.
INTERNAL const private void *call_site(void) {
  const private void *address;
#if defined(__x86_64__)
  __asm__ volatile("lea 0(%%rip), %0" : "=r"(address));
#elif defined(__aarch64__)
  __asm__ volatile("adr %0, ." : "=r"(address));
#elif defined(__riscv)
  __asm__ volatile("auipc %0, 0" : "=r"(address));
#endif
  return address;
}

INTERNAL void wait_for_work_group(void) { __clforge_wait(CLFORGE_WORK_GROUP); }

// Waits for the lanes that reach this call, and returns their mask.
INTERNAL uint participants(enum participation participation) {
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
  if (participation == SOME_LANES && __clforge_wait_for_active)
    return __clforge_wait_for_active(call_site());
  return __clforge_wait(CLFORGE_SUB_GROUP);
}

INTERNAL void wait_for_sub_group(void) { participants(ALL_LANES); }

#define EXCHANGE_SLOT(type, index) \
  (*(private type *)(__clforge_mailboxes() + (size_t)(index) * CLFORGE_MAILBOX_SIZE))
#define BEGIN_EXCHANGE(type, x, participation) \
  (EXCHANGE_SLOT(type, local_linear_id()) = (x), participants(participation))
#define READ_LANE(type, x, lane, active) EXCHANGE_SLOT(type, index_of_lane(lane))
INTERNAL void end_exchange(enum participation participation) { participants(participation); }

// A work-group function leaves out the work-items that have returned. The others set the second
// word of their exchange slots before the barrier, and support/barrier_loops.c clears that word for
// those that have returned.
INTERNAL void mark_present(void) { (&EXCHANGE_SLOT(ulong, local_linear_id()))[1] = 1; }
INTERNAL bool is_present(uint index) { return (&EXCHANGE_SLOT(ulong, index))[1] != 0; }

INTERNAL bool is_first_present(void) {
  uint index = local_linear_id();
  while (index > 0 && !is_present(index - 1))
    index--;
  return index == 0;
}

INTERNAL uint ballot_of(bool vote, enum participation participation) {
  uint lanes = 0;
  for (uint rest = BEGIN_EXCHANGE(uint, vote, participation); rest != 0; rest &= rest - 1)
    lanes |= EXCHANGE_SLOT(uint, index_of_lane(__builtin_ctz(rest))) << __builtin_ctz(rest);
  end_exchange(participation);
  return lanes;
}

#endif
