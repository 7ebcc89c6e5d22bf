// The GPU operations, in terms of Intel's intrinsics. A sub-group is the 16 lanes of a hardware
// thread. The hardware tracks the active lanes, so the `lanes` arguments are unused.
#pragma once

#include "igc.h"

ushort local_id_x(void) GENISA("getLocalID.X");
ushort local_id_y(void) GENISA("getLocalID.Y");
ushort local_id_z(void) GENISA("getLocalID.Z");
uint3 local_sizes(void) GENISA("getLocalSize.v3i32");
// The thread's first register.
uint8 r0(void) GENISA("getR0.v8i32");

INTERNAL uint pick(uint d, uint3 all) { return d == 0 ? all.x : d == 1 ? all.y : all.z; }

INTERNAL uint __clg_local_id(uint d) {
  return pick(d, (uint3)(local_id_x(), local_id_y(), local_id_z()));
}
INTERNAL uint __clg_local_size(uint d) { return pick(d, local_sizes()); }
INTERNAL uint __clg_group_id(uint d) { return pick(d, r0().s167); }

INTERNAL void local_fence(void) { __builtin_IB_memfence(1, 0, 0, 0, 0, 0, 0); }

// To see what others wrote, a work-item must drop what its first-level cache holds.
INTERNAL void global_fence(bool acquires) {
  if (acquires)
    __builtin_IB_memfence(1, 0, 0, 0, 0, 1, 1);
  else
    __builtin_IB_memfence(1, 0, 0, 0, 0, 1, 0);
}

// The barrier includes a local fence, because the exchange slots are in local memory.
INTERNAL void __clg_work_group_barrier(void) {
  local_fence();
  __builtin_IB_thread_group_barrier();
}

// The exchange slots: eight bytes of local memory for each work-item of the largest work-group.
local ulong *__clg_exchange_slots(void);

void wave_barrier(void) GENISA("wavebarrier");
uint wave_shuffle(uint word, uint from_lane, uint helper_lanes) GENISA("WaveShuffleIndex.i32");

INTERNAL uint __clg_active_lanes(void) { return __builtin_IB_WaveBallot(true); }
INTERNAL uint __clg_ballot(uint lanes UNUSED, bool vote) { return __builtin_IB_WaveBallot(vote); }
INTERNAL void __clg_sub_group_barrier(uint lanes UNUSED) { wave_barrier(); }
INTERNAL uint __clg_shuffle(uint lanes UNUSED, uint word, uint from_lane) {
  return wave_shuffle(word, from_lane, 0);
}

INTERNAL bool __clg_is_local(generic void *p) { return __builtin_IB_to_local(p) != 0; }
INTERNAL bool __clg_is_private(generic void *p) { return __builtin_IB_to_private(p) != 0; }
