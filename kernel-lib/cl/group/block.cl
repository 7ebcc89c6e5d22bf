// Intel's block reads and writes of buffers. Element k of a work-item's vector is in row k of a
// block, which has one column for each lane of the sub-group.
#include "group/item.h"

INTERNAL size_t index_of(uint row) { return row * max_sub_group_size() + lane_id(); }

#define STAMP(suffix, scalar) \
  EXPORT VECTOR(scalar) \
      JOIN(_cl_intel_sub_group_block_read, suffix, SUFFIX)(const global scalar *p) { \
    VECTOR(scalar) x = 0; \
    _Pragma("unroll") for (uint row = 0; row < WIDTH; row++) LANE(x, row) = p[index_of(row)]; \
    return x; \
  } \
  EXPORT void JOIN(_cl_intel_sub_group_block_write, suffix, SUFFIX)(global scalar * p, \
                                                                    VECTOR(scalar) x) { \
    _Pragma("unroll") for (uint row = 0; row < WIDTH; row++) p[index_of(row)] = LANE(x, row); \
  }

STAMP(_uc, uchar)
STAMP(_us, ushort)
#if WIDTH < 16
STAMP(, uint)
STAMP(_ui, uint)
STAMP(_ul, ulong)
#endif
