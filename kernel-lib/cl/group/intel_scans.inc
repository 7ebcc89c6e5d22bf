// Intel's names for the reductions and scans of one SCALAR. Part of sub_group.inc, on every target.

#if IS_INTEGER(SCALAR) && BITS_OF(SCALAR) < 32
#define ALIAS(name) \
  EXPORT SCALAR _cl_intel_sub_group_##name(SCALAR x) { return _cl_sub_group_##name(x); }
#define ALIASES(operation) \
  ALIAS(reduce_##operation) ALIAS(scan_inclusive_##operation) ALIAS(scan_exclusive_##operation)
ALIASES(add)
ALIASES(min)
ALIASES(max)
#endif
