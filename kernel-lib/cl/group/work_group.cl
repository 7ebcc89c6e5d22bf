// The work-group collectives. ELEMENT is float, and WIDTH is 1.
#include "group/collective.h"

#define BODY "group/work_group.inc"
#include "base/each_scalar.inc"

EXPORT int _cl_work_group_all(int x) { return work_group_collective(AND, REDUCE, (int)(x != 0)); }

EXPORT int _cl_work_group_any(int x) { return work_group_collective(OR, REDUCE, (int)(x != 0)); }
