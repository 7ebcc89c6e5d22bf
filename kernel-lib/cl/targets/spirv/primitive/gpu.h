// The operations that the consumer of a SPIR-V module provides. `lowering` defines each __clg_
// operation. A function named __spirv_X is the instruction OpX, with its operands in order.
#pragma once

#include "base/vector.h"

// Some operands must stay constants, so LLVM must not merge two calls into one with a phi.
#define INSTRUCTION __attribute__((overloadable, nomerge))

enum scope { CROSS_DEVICE, DEVICE, WORK_GROUP, SUB_GROUP };

// The work-item queries, for a dimension d < 3.
size_t __clg_global_id(uint d);
size_t __clg_global_size(uint d);
size_t __clg_global_offset(uint d);
size_t __clg_group_id(uint d);
size_t __clg_group_count(uint d);
size_t __clg_local_id(uint d);
size_t __clg_local_size(uint d);

uint __clg_lane(void);
uint __clg_sub_group_id(void);
uint __clg_sub_group_count(void);
uint __clg_sub_group_size(void);
uint __clg_max_sub_group_size(void);

// Votes and shuffles among the active lanes of the sub-group.
bool __clg_all(bool vote);
bool __clg_any(bool vote);
uint4 __clg_ballot(bool vote);
uint __clg_shuffle(uint word, uint from_lane);

global void *__clg_to_global(generic void *p);
local void *__clg_to_local(generic void *p);
private
void *__clg_to_private(generic void *p);

// The variables that LLVM has no intrinsic for.
__attribute__((overloadable, const)) uint __spirv_BuiltInWorkDim(void);
__attribute__((overloadable, const)) uint __spirv_BuiltInNumEnqueuedSubgroups(void);
__attribute__((overloadable, const)) size_t __spirv_BuiltInEnqueuedWorkgroupSize(int d);
