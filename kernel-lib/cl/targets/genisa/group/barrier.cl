// Barriers and fences. Each kind of memory has its own fence, which serves every scope.
#include "group/exchange.h"

INTERNAL void fence(cl_mem_fence_flags flags, memory_order order) {
  if (order == memory_order_relaxed)
    return;
  if (flags & CLK_IMAGE_MEM_FENCE)
    __builtin_IB_typedmemfence(true);
  if (flags & CLK_LOCAL_MEM_FENCE)
    local_fence();
  if (flags & CLK_GLOBAL_MEM_FENCE)
    global_fence(order != memory_order_release);
}

EXPORT void _cl_atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                       memory_scope scope UNUSED) {
  fence(flags, order);
}

EXPORT void _cl_mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_order_acq_rel); }
EXPORT void _cl_read_mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_order_acquire); }
EXPORT void _cl_write_mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_order_release); }

#define BOTH (CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)

EXPORT cl_mem_fence_flags _cl_get_fence(const generic void *p UNUSED) { return BOTH; }
EXPORT cl_mem_fence_flags _cl_get_fence(generic void *p UNUSED) { return BOTH; }

EXPORT void _cl_barrier(cl_mem_fence_flags flags) {
  _cl_mem_fence(flags);
  __builtin_IB_thread_group_barrier();
}

EXPORT void _cl_work_group_barrier(cl_mem_fence_flags flags) { _cl_barrier(flags); }

EXPORT void _cl_work_group_barrier(cl_mem_fence_flags flags, memory_scope scope UNUSED) {
  _cl_barrier(flags);
}

// A thread's own accesses of local memory are in order.
EXPORT void _cl_sub_group_barrier(cl_mem_fence_flags flags) {
  _cl_mem_fence(flags & ~CLK_LOCAL_MEM_FENCE);
  wave_barrier();
}

EXPORT void _cl_sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope != memory_scope_sub_group)
    _cl_mem_fence(flags & CLK_LOCAL_MEM_FENCE);
  _cl_sub_group_barrier(flags);
}

// Each work-item has already done its part of the asynchronous copies, so a barrier is enough.
EXPORT void _cl_wait_group_events(int count UNUSED, generic event_t *events UNUSED) {
  _cl_barrier(BOTH);
}

EXPORT void _cl_wait_group_events(int count UNUSED, private event_t *events UNUSED) {
  _cl_barrier(BOTH);
}
