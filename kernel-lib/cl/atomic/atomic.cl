// The atomic functions of OpenCL C 1.x and of C11. ELEMENT is float, and WIDTH is 1.
//
// A CPU's memory is coherent, so every memory scope is treated as the widest. OpenCL's memory
// orders have the same values as clang's __ATOMIC_ constants, and are passed straight on.
#include "base/operation.h"

#define ATOMIC volatile SPACE JOIN(atomic_, SCALAR)
#define BITS UNSIGNED_OF(SCALAR)
#define PLAIN(object) ((volatile SPACE BITS *)(object))
#define UNPACKED(...) __VA_ARGS__

// A C11 function has three forms: with an order and a scope, with an order, and with neither.
#define EXPORT_FORMS(result, name, parameters, arguments, body) \
  EXPORT result name##_explicit(UNPACKED parameters, memory_order order) { return body; } \
  EXPORT result name##_explicit(UNPACKED parameters, memory_order order, \
                                memory_scope scope __attribute__((unused))) { \
    return name##_explicit(UNPACKED arguments, order); \
  } \
  EXPORT result name parameters { \
    return name##_explicit(UNPACKED arguments, memory_order_seq_cst); \
  }

#define EXPORT_FETCH(name, operation, operand_type) \
  EXPORT_FORMS(SCALAR, _cl_atomic_fetch_##name, (ATOMIC * object, operand_type x), (object, x), \
               fetch(operation, (volatile SPACE SCALAR *)object, (SCALAR)x, order))

// A weak compare-exchange is allowed to fail spuriously but need not, so both kinds are strong.
#define EXPORT_COMPARE_EXCHANGE(name, space) \
  EXPORT bool name##_explicit(ATOMIC *object, space SCALAR *expected, SCALAR x, \
                              memory_order success, memory_order failure) { \
    return __atomic_compare_exchange_n(PLAIN(object), (space BITS *)expected, AS(BITS, x), false, \
                                       success, failure); \
  } \
  EXPORT bool name##_explicit(ATOMIC *object, space SCALAR *expected, SCALAR x, \
                              memory_order success, memory_order failure, \
                              memory_scope scope __attribute__((unused))) { \
    return name##_explicit(object, expected, x, success, failure); \
  } \
  EXPORT bool name(ATOMIC *object, space SCALAR *expected, SCALAR x) { \
    return name##_explicit(object, expected, x, memory_order_seq_cst, memory_order_seq_cst); \
  }

// The functions of OpenCL C 1.x are relaxed: they order no access but their own.
#define EXPORT_LEGACY_FETCH(name, operation) \
  EXPORT SCALAR name(volatile SPACE SCALAR *p, SCALAR x) { \
    return fetch(operation, p, x, memory_order_relaxed); \
  }

#define IS_GENERIC 0
#define SPACE global
#include "atomic/space.inc"
#undef SPACE
#define SPACE local
#include "atomic/space.inc"
#undef SPACE
#undef IS_GENERIC

#define IS_GENERIC 1
#define SPACE generic
#include "atomic/space.inc"
