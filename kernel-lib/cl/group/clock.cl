// The clocks of cl_khr_kernel_clock. One counter that the whole device shares serves every scope.
#include "base/vector.h"
#include "primitive/clock.h"

#define STAMP(scope) \
  EXPORT ulong _cl_clock_read_##scope(void) { return read_clock(); } \
  EXPORT uint2 _cl_clock_read_hilo_##scope(void) { return AS(uint2, read_clock()); }

STAMP(device)
STAMP(work_group)
STAMP(sub_group)
