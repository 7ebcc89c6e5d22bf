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
