// Barriers and fences.
#include "primitive/gpu.h"

#define UNUSED __attribute__((unused))

INSTRUCTION void __spirv_ControlBarrier(int among, int scope, int semantics);
INSTRUCTION void __spirv_MemoryBarrier(int scope, int semantics);

// The bits of SPIR-V's memory semantics.
enum { ACQUIRE = 0x2, RELEASE = 0x4, ACQUIRE_RELEASE = 0x8, SEQUENTIAL = 0x10 };
enum { LOCAL_MEMORY = 0x100, GLOBAL_MEMORY = 0x200, IMAGE_MEMORY = 0x800 };

INTERNAL int memories(cl_mem_fence_flags flags) {
  return (flags & CLK_LOCAL_MEM_FENCE ? LOCAL_MEMORY : 0) |
         (flags & CLK_GLOBAL_MEM_FENCE ? GLOBAL_MEMORY : 0) |
         (flags & CLK_IMAGE_MEM_FENCE ? IMAGE_MEMORY : 0);
}

INTERNAL int scope_of(memory_scope scope) {
  return scope == memory_scope_all_svm_devices ? CROSS_DEVICE
         : scope == memory_scope_device        ? DEVICE
         : scope == memory_scope_sub_group     ? SUB_GROUP
                                               : WORK_GROUP;
}

EXPORT void _cl_atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                       memory_scope scope) {
  int ordering = order == memory_order_acquire   ? ACQUIRE
                 : order == memory_order_release ? RELEASE
                 : order == memory_order_acq_rel ? ACQUIRE_RELEASE
                                                 : SEQUENTIAL;
  if (order != memory_order_relaxed)
    __spirv_MemoryBarrier(scope_of(scope), ordering | memories(flags));
}

// The specification gives the three legacy fences work-group scope. They have device scope here,
// because programs written before there were scopes rely on that.
EXPORT void _cl_mem_fence(cl_mem_fence_flags flags) {
  __spirv_MemoryBarrier(DEVICE, ACQUIRE_RELEASE | memories(flags));
}

EXPORT void _cl_read_mem_fence(cl_mem_fence_flags flags) {
  __spirv_MemoryBarrier(DEVICE, ACQUIRE | memories(flags));
}

EXPORT void _cl_write_mem_fence(cl_mem_fence_flags flags) {
  __spirv_MemoryBarrier(DEVICE, RELEASE | memories(flags));
}

// Returning both flags is valid for a pointer into any address space.
EXPORT cl_mem_fence_flags _cl_get_fence(const generic void *p UNUSED) {
  return CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE;
}

EXPORT cl_mem_fence_flags _cl_get_fence(generic void *p) {
  return _cl_get_fence((const generic void *)p);
}

#define STAMP(name, among) \
  EXPORT void name(cl_mem_fence_flags flags) { \
    __spirv_ControlBarrier(among, among, SEQUENTIAL | memories(flags)); \
  } \
  EXPORT void name(cl_mem_fence_flags flags, memory_scope scope) { \
    __spirv_ControlBarrier(among, scope_of(scope), SEQUENTIAL | memories(flags)); \
  }
STAMP(_cl_work_group_barrier, WORK_GROUP)
STAMP(_cl_sub_group_barrier, SUB_GROUP)

EXPORT void _cl_barrier(cl_mem_fence_flags flags) { _cl_work_group_barrier(flags); }

// Each work-item has already done its part of the asynchronous copies, so a barrier is enough.
EXPORT void _cl_wait_group_events(int count UNUSED, generic event_t *events UNUSED) {
  _cl_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

EXPORT void _cl_wait_group_events(int count, private event_t *events) {
  _cl_wait_group_events(count, (generic event_t *)events);
}
