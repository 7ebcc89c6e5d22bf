// The work-group collectives. ELEMENT is float, and WIDTH is 1.
#include "group/collective.h"

// Every type is broadcast as the bits of a ulong, because Intel's CPU runtime crashes on a half.
INSTRUCTION ulong __spirv_GroupBroadcast(int scope, ulong bits, ulong3 id);

#define BODY "group/work_group.inc"
#include "base/each_scalar.inc"

EXPORT int _cl_work_group_all(int x) { return __spirv_GroupAll(WORK_GROUP, x != 0); }

EXPORT int _cl_work_group_any(int x) { return __spirv_GroupAny(WORK_GROUP, x != 0); }
