// What a GPU does by itself. These have no portable body: `lowering` defines them for each GPU.
#pragma once

// Of the running grid, for d < 3.
uint __clg_local_id(uint d);
uint __clg_local_size(uint d);
uint __clg_group_id(uint d);

void __clg_work_group_barrier(void);
// Eight bytes for each work-item of the largest work-group.
local ulong *__clg_mailboxes(void);

// `lanes` has a bit for each lane of the sub-group that makes the call.
uint __clg_active_lanes(void);
void __clg_sub_group_barrier(uint lanes);
uint __clg_shuffle(uint lanes, uint word, uint from_lane);
uint __clg_ballot(uint lanes, bool vote);

// Each is sequentially consistent.
void __clg_work_group_fence(void);
void __clg_device_fence(void);
void __clg_system_fence(void);

bool __clg_is_local(const generic void *p);
bool __clg_is_private(const generic void *p);

// The bytes of the pixel at column x, row y, and slice or layer z, for each size that it can have.
#define STAMP(size) \
  uint4 __clg_load_##size(ulong surface, bool is_volume, int x, int y, int z); \
  void __clg_store_##size(ulong surface, bool is_volume, int x, int y, int z, uint4 pixel);
STAMP(1)
STAMP(2)
STAMP(4)
STAMP(8)
STAMP(16)
#undef STAMP

// The stored channels through a linear filter, at coordinates in pixels that clamp to the edge.
float4 __clg_filter(ulong texture, bool is_volume, float x, float y, float z, int layer);
