// GenISA's intrinsics on a hardware thread's payload and lanes, and its barriers, fences and
// atomics. A hardware thread is a sub-group here.

const private struct clforge_work_item *__clforge_work_item(void);

#define EACH_DIMENSION(function) CAST(uint3, (ulong3)(function(0), function(1), function(2)))

ushort model_getLocalID_X(void) { return (ushort)get_local_id(0); }
ushort model_getLocalID_Y(void) { return (ushort)get_local_id(1); }
ushort model_getLocalID_Z(void) { return (ushort)get_local_id(2); }
uint model_getWorkDim_i32(void) { return get_work_dim(); }
uint3 model_getGlobalSize_v3i32(void) { return EACH_DIMENSION(get_global_size); }
uint3 model_getLocalSize_v3i32(void) { return EACH_DIMENSION(get_local_size); }
uint3 model_getEnqueuedLocalSize_v3i32(void) { return EACH_DIMENSION(get_enqueued_local_size); }

uint2 model_cycleCounter(void) { return clock_read_hilo_device(); }

uint8 model_getR0_v8i32(void) {
  uint3 group = EACH_DIMENSION(get_group_id);
  return (uint8)(JUNK, group.x, (uint4)JUNK, group.yz);
}

uint8 model_getPayloadHeader_v8i32(void) {
  return (uint8)(EACH_DIMENSION(get_global_offset), JUNK, (uint4)JUNK);
}

global char *model_getPrintfBuffer_p1i8(void) {
  return (global char *)__clforge_work_item()->range.print_buffer;
}

ushort model_simdLaneId(void) { return (ushort)get_sub_group_local_id(); }
uint model_WaveBallot(bool vote) { return sub_group_ballot(vote).x; }
uint model_WaveShuffleIndex_i32(uint word, uint lane) { return sub_group_shuffle(word, lane); }
void model_wavebarrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

void model_threadgroupbarrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
// A split barrier's signal does nothing here, as every thread that reaches the wait has signalled.
void model_threadgroupbarrier_signal(void) {}
void model_threadgroupbarrier_wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// The model has no caches, so every kind of fence is a sequentially consistent one.
void model_memoryfence(void) {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
}
void model_typedmemoryfence(void) { model_memoryfence(); }
void model_flushsampler(void) { model_memoryfence(); }

void model_assume_uniform_p4i8(void) {}
local void *model_spv_generic_cast_to_ptr_explicit_p3(generic void *p) { return to_local(p); }
private
void *model_spv_generic_cast_to_ptr_explicit_p0(generic void *p) { return to_private(p); }

// Applies an atomic operation, which has IGC's number. The numbers for 64 bits start at 25.
static ulong combine(int operation, int bits, ulong old, ulong x) {
  int spare = 64 - bits;
  bool is_less = (long)(x << spare) < (long)(old << spare);
  switch (bits == 64 ? operation - 25 : operation) {
  case 0:
    return old + x;
  case 1:
    return old - x;
  case 6:
    return x;
  case 8:
    return old & x;
  case 9:
    return old | x;
  case 10:
    return old ^ x;
  case 11:
    return is_less ? x : old;
  case 12:
    return is_less ? old : x;
  case 13:
    return max(old, x);
  case 14:
    return min(old, x);
  default:
    __builtin_trap();
  }
}

// An atomic takes its address twice, as a pointer and as `address`. It traps if they differ.
#define ATOMICS(suffix, T, space, Address) \
  T model_icmpxchgatomicraw##suffix(volatile space T *p, Address address, T expected, T x) { \
    if (address != (Address)(size_t)p) \
      __builtin_trap(); \
    __atomic_compare_exchange_n(p, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected; \
  } \
  T model_intatomicraw##suffix(volatile space T *p, Address address, T x, int operation) { \
    for (;;) { \
      T old = __atomic_load_n(p, __ATOMIC_RELAXED); \
      T wanted = (T)combine(operation, 8 * sizeof(T), old, x); \
      if (model_icmpxchgatomicraw##suffix(p, address, old, wanted) == old) \
        return old; \
    } \
  }
ATOMICS(A64_i16_p1i16_p1i16, ushort, global, global void *)
ATOMICS(A64_i32_p1i32_p1i32, uint, global, global void *)
ATOMICS(A64_i64_p1i64_p1i64, ulong, global, global void *)
ATOMICS(_i16_p3i16_i32, ushort, local, uint)
ATOMICS(_i32_p3i32_i32, uint, local, uint)
