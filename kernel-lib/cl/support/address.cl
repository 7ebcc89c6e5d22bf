// to_global, to_local and to_private.
#include "group/item.h"

#ifdef GPU
#define is_local __clg_is_local
#define is_private __clg_is_private
#else
// A CPU has one address space, so these functions test which range of it an address lies in.
INTERNAL bool is_local(generic void *p) {
  return (ulong)p - ITEM.local_memory < ITEM.range.local_memory_size;
}

// All private memory lies on the stack, between the launch's frame and the frame of this function,
// which is therefore never inlined.
static __attribute__((noinline)) bool is_private(generic void *p) {
  return (ulong)__builtin_frame_address(0) <= (ulong)p && (ulong)p < ITEM.private_end;
}
#endif

EXPORT global void *_cl_to_global(generic void *p) {
  return is_local(p) || is_private(p) ? 0 : (global void *)p;
}

EXPORT local void *_cl_to_local(generic void *p) { return is_local(p) ? (local void *)p : 0; }

EXPORT private void *_cl_to_private(generic void *p) {
  return is_private(p) ? (private void *)p : 0;
}
