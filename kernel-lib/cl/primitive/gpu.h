// The operations that only a GPU has. They have no portable body: `lowering` defines them for each
// GPU.
#pragma once

// The local id, the local size and the group id within the running grid, for a dimension d < 3.
uint __clg_local_id(uint d);
uint __clg_local_size(uint d);
uint __clg_group_id(uint d);

void __clg_work_group_barrier(void);
// The exchange slots: eight bytes of local memory for each work-item of the largest work-group.
local ulong *__clg_exchange_slots(void);

// `lanes` has a bit for each lane of the sub-group that makes the call.
uint __clg_active_lanes(void);
void __clg_sub_group_barrier(uint lanes);
uint __clg_shuffle(uint lanes, uint word, uint from_lane);
uint __clg_ballot(uint lanes, bool vote);

// Sequentially consistent fences, one for each memory scope.
void __clg_work_group_fence(void);
void __clg_device_fence(void);
void __clg_system_fence(void);

bool __clg_is_local(const generic void *p);
bool __clg_is_private(const generic void *p);

// Load and store the bytes of the pixel at column x, row y, and slice or layer z. There is a pair
// of functions for each pixel size.
#define STAMP(size) \
  uint4 __clg_load_##size(ulong surface, bool is_volume, int x, int y, int z); \
  void __clg_store_##size(ulong surface, bool is_volume, int x, int y, int z, uint4 pixel);
STAMP(1)
STAMP(2)
STAMP(4)
STAMP(8)
STAMP(16)
#undef STAMP

// Filters the stored channels linearly. The coordinates are in pixels, and clamp to the edge.
float4 __clg_filter(ulong texture, bool is_volume, float x, float y, float z, int layer);
