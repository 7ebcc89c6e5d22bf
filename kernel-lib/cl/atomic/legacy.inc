// The atomic functions of OpenCL C 1.x for one SCALAR in one SPACE. PREFIX is that of the atom_ or
// the atomic_ names. Part of atomic.cl.

EXPORT_LEGACY_FETCH(JOIN(PREFIX, add), ADD)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, sub), SUBTRACT)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, min), MIN)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, max), MAX)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, and), AND)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, or), OR)
EXPORT_LEGACY_FETCH(JOIN(PREFIX, xor), XOR)

EXPORT SCALAR JOIN(PREFIX, inc)(volatile SPACE SCALAR *p) {
  return fetch(ADD, p, (SCALAR)1, memory_order_relaxed);
}

EXPORT SCALAR JOIN(PREFIX, dec)(volatile SPACE SCALAR *p) {
  return fetch(SUBTRACT, p, (SCALAR)1, memory_order_relaxed);
}

EXPORT SCALAR JOIN(PREFIX, xchg)(volatile SPACE SCALAR *p, SCALAR x) {
  return __atomic_exchange_n(p, x, memory_order_relaxed);
}

EXPORT SCALAR JOIN(PREFIX, cmpxchg)(volatile SPACE SCALAR *p, SCALAR expected, SCALAR x) {
  __atomic_compare_exchange_n(p, &expected, x, false, memory_order_relaxed, memory_order_relaxed);
  return expected;
}
