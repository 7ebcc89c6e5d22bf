// Barriers and fences.
#include "group/exchange.h"

#define UNUSED __attribute__((unused))

INTERNAL void fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  bool is_shared = (scope == memory_scope_device || scope == memory_scope_all_svm_devices) &&
                   (flags & ~CLK_LOCAL_MEM_FENCE) != 0;
#ifdef GPU
  if (order == memory_order_relaxed)
    return;
  if (!is_shared)
    __clg_work_group_fence();
  else if (scope == memory_scope_device)
    __clg_device_fence();
  else
    __clg_system_fence();
#else
  // On a CPU a work-group runs on one thread, so only a wider scope needs a fence instruction.
  if (is_shared)
    __atomic_thread_fence(order);
  else
    __atomic_signal_fence(memory_order_seq_cst);
#endif
}

EXPORT void _cl_atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                       memory_scope scope) {
  fence(flags, order, scope);
}

// The specification gives the three legacy fences work-group scope. They have device scope here,
// because programs written before there were scopes rely on that.
EXPORT void _cl_mem_fence(cl_mem_fence_flags flags) {
  fence(flags, memory_order_seq_cst, memory_scope_device);
}

EXPORT void _cl_read_mem_fence(cl_mem_fence_flags flags) {
  fence(flags, memory_order_acquire, memory_scope_device);
}

EXPORT void _cl_write_mem_fence(cl_mem_fence_flags flags) {
  fence(flags, memory_order_release, memory_scope_device);
}

// Returning both flags is valid for a pointer into any address space.
EXPORT cl_mem_fence_flags _cl_get_fence(const generic void *p UNUSED) {
  return CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE;
}

EXPORT cl_mem_fence_flags _cl_get_fence(generic void *p) {
  return _cl_get_fence((const generic void *)p);
}

EXPORT void _cl_barrier(cl_mem_fence_flags flags UNUSED) { wait_for_work_group(); }

EXPORT void _cl_work_group_barrier(cl_mem_fence_flags flags UNUSED) { wait_for_work_group(); }

EXPORT void _cl_work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fence(flags, memory_order_release, scope);
  wait_for_work_group();
  fence(flags, memory_order_acquire, scope);
}

EXPORT void _cl_sub_group_barrier(cl_mem_fence_flags flags UNUSED) { wait_for_sub_group(); }

EXPORT void _cl_sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fence(flags, memory_order_release, scope);
  wait_for_sub_group();
  fence(flags, memory_order_acquire, scope);
}

// Each work-item has already done its part of the asynchronous copies, so a barrier is enough.
EXPORT void _cl_wait_group_events(int count UNUSED, generic event_t *events UNUSED) {
  wait_for_work_group();
}

EXPORT void _cl_wait_group_events(int count, private event_t *events) {
  _cl_wait_group_events(count, (generic event_t *)events);
}
