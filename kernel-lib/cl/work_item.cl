// The work-item functions. A dimension past the third has size 1 and id 0, like an unused one.
#include "group/item.h"

EXPORT uint _cl_get_work_dim(void) { return (uint)ITEM.range.dimensions; }

EXPORT size_t _cl_get_global_size(uint d) { return d < 3 ? ITEM.range.global_size[d] : 1; }

EXPORT size_t _cl_get_global_offset(uint d) { return d < 3 ? ITEM.range.global_offset[d] : 0; }

EXPORT size_t _cl_get_enqueued_local_size(uint d) { return d < 3 ? ITEM.range.local_size[d] : 1; }

EXPORT size_t _cl_get_group_id(uint d) { return d < 3 ? group_id(d) : 0; }

EXPORT size_t _cl_get_local_id(uint d) { return d < 3 ? local_id(d) : 0; }

EXPORT size_t _cl_get_num_groups(uint d) {
  return (_cl_get_global_size(d) - 1) / _cl_get_enqueued_local_size(d) + 1;
}

// The global id without the global offset.
INTERNAL size_t position(uint d) {
  return d < 3 ? group_id(d) * ITEM.range.local_size[d] + local_id(d) : 0;
}

EXPORT size_t _cl_get_local_size(uint d) { return d < 3 ? local_size(d) : 1; }

EXPORT size_t _cl_get_global_id(uint d) { return _cl_get_global_offset(d) + position(d); }

EXPORT size_t _cl_get_global_linear_id(void) {
  return (position(2) * _cl_get_global_size(1) + position(1)) * _cl_get_global_size(0) +
         position(0);
}

EXPORT size_t _cl_get_local_linear_id(void) {
  size_t row = _cl_get_local_id(2) * _cl_get_local_size(1) + _cl_get_local_id(1);
  return row * _cl_get_local_size(0) + _cl_get_local_id(0);
}
