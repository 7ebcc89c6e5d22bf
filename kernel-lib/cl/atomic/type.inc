// The atomic functions of one SCALAR in one SPACE. Part of atomic.cl.
#if BITS_OF(SCALAR) >= 32 || !IS_INTEGER(SCALAR)

#if IS_INTEGER(SCALAR)
OVERLOADED SCALAR fetch(enum operation operation, volatile SPACE SCALAR *p, SCALAR x,
                        memory_order order) {
  switch (operation) {
  case ADD:
    return __atomic_fetch_add(p, x, order);
  case SUBTRACT:
    return __atomic_fetch_sub(p, x, order);
  case MIN:
    return __atomic_fetch_min(p, x, order);
  case MAX:
    return __atomic_fetch_max(p, x, order);
  case AND:
    return __atomic_fetch_and(p, x, order);
  case OR:
    return __atomic_fetch_or(p, x, order);
  default:
    return __atomic_fetch_xor(p, x, order);
  }
}
#else
// A floating-point update is a compare-exchange loop. It compares bits, so it also ends for a NaN.
OVERLOADED SCALAR fetch(enum operation operation, volatile SPACE SCALAR *p, SCALAR x,
                        memory_order order) {
  BITS old = __atomic_load_n(PLAIN(p), memory_order_relaxed);
  while (!__atomic_compare_exchange_n(PLAIN(p), &old,
                                      AS(BITS, apply(operation, AS(SCALAR, old), x)), true, order,
                                      memory_order_relaxed))
    ;
  return AS(SCALAR, old);
}
#endif

EXPORT_FORMS(SCALAR, _cl_atomic_load, (ATOMIC * object), (object),
             AS(SCALAR, __atomic_load_n(PLAIN(object), order)))
EXPORT_FORMS(void, _cl_atomic_store, (ATOMIC * object, SCALAR x), (object, x),
             __atomic_store_n(PLAIN(object), AS(BITS, x), order))
EXPORT_FORMS(SCALAR, _cl_atomic_exchange, (ATOMIC * object, SCALAR x), (object, x),
             AS(SCALAR, __atomic_exchange_n(PLAIN(object), AS(BITS, x), order)))
EXPORT_FETCH(add, ADD, SCALAR)
EXPORT_FETCH(sub, SUBTRACT, SCALAR)
EXPORT_FETCH(min, MIN, SCALAR)
EXPORT_FETCH(max, MAX, SCALAR)
#endif

#if BITS_OF(SCALAR) >= 32
EXPORT void _cl_atomic_init(ATOMIC *object, SCALAR x) { *PLAIN(object) = AS(BITS, x); }

#if IS_GENERIC
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_strong, generic)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_weak, generic)
#else
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_strong, private)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_strong, global)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_strong, local)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_weak, private)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_weak, global)
EXPORT_COMPARE_EXCHANGE(_cl_atomic_compare_exchange_weak, local)
#endif

#if IS_INTEGER(SCALAR)
EXPORT_FETCH(and, AND, SCALAR)
EXPORT_FETCH(or, OR, SCALAR)
EXPORT_FETCH(xor, XOR, SCALAR)

#if !IS_GENERIC
#define PREFIX _cl_atom_
#include "atomic/legacy.inc"
#undef PREFIX
#if BITS_OF(SCALAR) == 32
#define PREFIX _cl_atomic_
#include "atomic/legacy.inc"
#undef PREFIX
#endif
#endif

#endif
#endif
