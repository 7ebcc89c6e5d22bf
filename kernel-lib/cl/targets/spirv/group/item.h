// Where the running work-item is in its work-group.
#pragma once

#include "primitive/gpu.h"

INTERNAL size_t group_size(void) {
  return __clg_local_size(0) * __clg_local_size(1) * __clg_local_size(2);
}

INTERNAL size_t own_index(void) {
  size_t row = __clg_local_id(2) * __clg_local_size(1) + __clg_local_id(1);
  return row * __clg_local_size(0) + __clg_local_id(0);
}
