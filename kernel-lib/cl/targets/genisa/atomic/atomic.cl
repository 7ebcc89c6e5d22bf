// The common atomic functions, with GenISA's atomics in place of clang's builtins. GenISA's atomics
// are relaxed, so fences provide the memory order.
#include "base/type_traits.h"
#include "primitive/gpu.h"

// IGC's numbers for the operations. Adding WIDE gives the number of the 64-bit operation.
enum code { IADD = 0, ISUB = 1, XCHG = 6, IAND = 8, IOR, IXOR, IMIN, IMAX, UMAX, UMIN, WIDE = 25 };

OVERLOADED void order_for(volatile global void *p UNUSED, bool acquires) { global_fence(acquires); }
OVERLOADED void order_for(volatile local void *p UNUSED, bool acquires UNUSED) { local_fence(); }

// Performs `access` between the fences that `order` requires, and returns the old value. `access`
// is an expression that uses `p`.
#define ORDERED(access) \
  if (order != memory_order_relaxed && order != memory_order_acquire) \
    order_for(p, false); \
  __auto_type old = access; \
  if (order != memory_order_relaxed && order != memory_order_release) \
    order_for(p, true); \
  return old

// Each intrinsic takes the pointer twice, the second time as an Address. Its operation must be an
// immediate.
#define IN_SPACE(T, space, Address, suffix, first) \
  T modify_##space##_##T(volatile space T *, Address, T, int) GENISA("intatomicraw" suffix); \
  T swap_##space##_##T(volatile space T *, Address, T, T) GENISA("icmpxchgatomicraw" suffix); \
  OVERLOADED T modify(volatile space T *p, enum code code, T x, memory_order order) { \
    ORDERED(modify_##space##_##T(p, (Address)(size_t)p, x, first + code)); \
  } \
  OVERLOADED T compare_and_swap(volatile space T *p, T expected, T x, memory_order order) { \
    ORDERED(swap_##space##_##T(p, (Address)(size_t)p, expected, x)); \
  }
IN_SPACE(ushort, global, volatile global void *, "A64.i16.p1i16.p1i16", 0)
IN_SPACE(uint, global, volatile global void *, "A64.i32.p1i32.p1i32", 0)
IN_SPACE(ulong, global, volatile global void *, "A64.i64.p1i64.p1i64", WIDE)
IN_SPACE(ushort, local, uint, ".i16.p3i16.i32", 0)
IN_SPACE(uint, local, uint, ".i32.p3i32.i32", 0)

// GenISA has no 64-bit atomics on local memory, so those remain LLVM's atomic instructions.
OVERLOADED ulong modify(volatile local ulong *p, enum code code, ulong x, memory_order order) {
  switch (code) {
  case IADD:
    return __atomic_fetch_add(p, x, order);
  case ISUB:
    return __atomic_fetch_sub(p, x, order);
  case IAND:
    return __atomic_fetch_and(p, x, order);
  case IOR:
    return __atomic_fetch_or(p, x, order);
  case IXOR:
    return __atomic_fetch_xor(p, x, order);
  case IMIN:
    return __atomic_fetch_min((volatile local long *)p, (long)x, order);
  case IMAX:
    return __atomic_fetch_max((volatile local long *)p, (long)x, order);
  case UMIN:
    return __atomic_fetch_min(p, x, order);
  case UMAX:
    return __atomic_fetch_max(p, x, order);
  default:
    return __atomic_exchange_n(p, x, order);
  }
}

OVERLOADED ulong compare_and_swap(volatile local ulong *p, ulong expected, ulong x,
                                  memory_order order) {
  ORDERED((__atomic_compare_exchange_n(p, &expected, x, false, memory_order_relaxed,
                                       memory_order_relaxed),
           expected));
}

// The intrinsics take no generic pointer, and no signed type.
#define EITHER_SPACE(T, function, ...) \
  __clg_is_local((generic void *)p) ? function((volatile local T *)p, __VA_ARGS__) \
                                    : function((volatile global T *)p, __VA_ARGS__)
#define GENERIC(T) \
  OVERLOADED T modify(volatile generic T *p, enum code code, T x, memory_order order) { \
    return EITHER_SPACE(T, modify, code, x, order); \
  } \
  OVERLOADED T compare_and_swap(volatile generic T *p, T expected, T x, memory_order order) { \
    return EITHER_SPACE(T, compare_and_swap, expected, x, order); \
  }
GENERIC(ushort)
GENERIC(uint)
GENERIC(ulong)

#define WORD UNSIGNED_OF(SCALAR)
#define MODIFY(p, code, x, order) modify((volatile SPACE WORD *)(p), code, (WORD)(x), order)

#define __atomic_load_n(p, order) MODIFY(p, IOR, 0, order)
#define __atomic_store_n(p, x, order) (void)MODIFY(p, XCHG, x, order)
#define __atomic_exchange_n(p, x, order) MODIFY(p, XCHG, x, order)
#define __atomic_fetch_add(p, x, order) MODIFY(p, IADD, x, order)
#define __atomic_fetch_sub(p, x, order) MODIFY(p, ISUB, x, order)
#define __atomic_fetch_and(p, x, order) MODIFY(p, IAND, x, order)
#define __atomic_fetch_or(p, x, order) MODIFY(p, IOR, x, order)
#define __atomic_fetch_xor(p, x, order) MODIFY(p, IXOR, x, order)
#define __atomic_fetch_min(p, x, order) MODIFY(p, IS_SIGNED(SCALAR) ? IMIN : UMIN, x, order)
#define __atomic_fetch_max(p, x, order) MODIFY(p, IS_SIGNED(SCALAR) ? IMAX : UMAX, x, order)
// The failure order is never stronger than the success order, so it is ignored.
#define __atomic_compare_exchange_n(p, expected, x, is_weak, success, failure) \
  ({ \
    (void)(failure); \
    WORD wanted = (WORD)(expected)[0]; \
    WORD found = compare_and_swap((volatile SPACE WORD *)(p), wanted, (WORD)(x), success); \
    if (found != wanted) \
      (expected)[0] = found; \
    found == wanted; \
  })

#pragma clang diagnostic ignored "-Wunused-comparison"
#include "common/atomic/atomic.cl"
