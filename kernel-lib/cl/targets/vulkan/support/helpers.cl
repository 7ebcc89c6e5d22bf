// The functions that the compiler calls for a kernel's entry point, and in place of memmove and
// memset.
#include "common/support/helpers.cl"
#include "group/item.h"

// Whether this invocation is a work-item. A partial work-group has invocations that are not.
HELPER int __clforge_is_work_item(void) { return __clg_invocation() < group_size(); }

#define STAMP(unit) \
  HELPER void __clforge_loop_move_##unit(generic unit *to, const generic unit *from, ulong size) { \
    uint count = (uint)size / sizeof(unit); \
    _Pragma("nounroll") for (uint done = 0; done < count; done++) { \
      uint i = to <= from ? done : count - 1 - done; \
      to[i] = from[i]; \
    } \
  } \
  HELPER void __clforge_loop_fill_##unit(generic unit *to, uchar byte, ulong size) { \
    _Pragma("nounroll") for (uint i = 0; i < (uint)size / sizeof(unit); i++) to[i] = \
        (unit)(byte * 0x01010101U); \
  }
STAMP(uchar)
STAMP(uint)
