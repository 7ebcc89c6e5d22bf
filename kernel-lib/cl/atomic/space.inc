// The atomic functions of one SPACE. Part of atomic.cl.

#define BODY "atomic/type.inc"
#include "base/each_scalar.inc"

EXPORT_FORMS(bool, _cl_atomic_flag_test_and_set, (volatile SPACE atomic_flag * flag), (flag),
             _cl_atomic_exchange_explicit(flag, 1, order) != 0)
EXPORT_FORMS(void, _cl_atomic_flag_clear, (volatile SPACE atomic_flag * flag), (flag),
             _cl_atomic_store_explicit(flag, 0, order))

// The operand of an atomic_uintptr_t may be a ptrdiff_t. Clang declares a few more overloads that
// mix signed and unsigned 64-bit types.
#define SCALAR ulong
EXPORT_FETCH(add, ADD, long)
EXPORT_FETCH(sub, SUBTRACT, long)
#if !IS_GENERIC
EXPORT_FETCH(and, AND, long)
EXPORT_FETCH(or, OR, long)
EXPORT_FETCH(xor, XOR, long)
EXPORT_FETCH(min, MIN, long)
#undef SCALAR
#define SCALAR long
EXPORT_FETCH(and, AND, ulong)
EXPORT_FETCH(or, OR, ulong)
EXPORT_FETCH(xor, XOR, ulong)
EXPORT_FETCH(min, MIN, ulong)

EXPORT float _cl_atomic_xchg(volatile SPACE float *p, float x) {
  return AS(float, _cl_atomic_xchg((volatile SPACE uint *)p, AS(uint, x)));
}
#endif
#undef SCALAR
