// The work-item functions. A dimension past the third has size 1 and id 0, like an unused one.
#include "group/item.h"

// A consumer need not accept a variable dimension, so each function queries all three and selects.
#define STAMP(name, query, beyond) \
  EXPORT size_t _cl_get_##name(uint d) { \
    size_t x = query(0), y = query(1), z = query(2); \
    return d == 0 ? x : d == 1 ? y : d == 2 ? z : (beyond); \
  }
STAMP(global_id, __clg_global_id, 0)
STAMP(global_size, __clg_global_size, 1)
STAMP(global_offset, __clg_global_offset, 0)
STAMP(group_id, __clg_group_id, 0)
STAMP(num_groups, __clg_group_count, 1)
STAMP(local_id, __clg_local_id, 0)
STAMP(local_size, __clg_local_size, 1)
STAMP(enqueued_local_size, __spirv_BuiltInEnqueuedWorkgroupSize, 1)

EXPORT uint _cl_get_work_dim(void) { return __spirv_BuiltInWorkDim(); }

INTERNAL size_t position(uint d) { return __clg_global_id(d) - __clg_global_offset(d); }

EXPORT size_t _cl_get_global_linear_id(void) {
  return (position(2) * __clg_global_size(1) + position(1)) * __clg_global_size(0) + position(0);
}

EXPORT size_t _cl_get_local_linear_id(void) { return local_linear_id(); }
