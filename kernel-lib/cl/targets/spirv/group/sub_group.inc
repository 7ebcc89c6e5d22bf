// The sub-group reductions and scans of one SCALAR. Part of sub_group.cl.

EXPORT_UNIFORM(_cl_sub_group, SUB_GROUP);
EXPORT_NON_UNIFORM(add, NON_UNIFORM(ARITHMETIC(Add)), SCALAR)
EXPORT_NON_UNIFORM(min, NON_UNIFORM(ORDERED(Min)), SCALAR)
EXPORT_NON_UNIFORM(max, NON_UNIFORM(ORDERED(Max)), SCALAR)
#if IS_INTEGER(SCALAR)
EXPORT_NON_UNIFORM(and, NON_UNIFORM(BitwiseAnd), SCALAR)
EXPORT_NON_UNIFORM(or, NON_UNIFORM(BitwiseOr), SCALAR)
EXPORT_NON_UNIFORM(xor, NON_UNIFORM(BitwiseXor), SCALAR)
#endif

INSTRUCTION bool __spirv_GroupNonUniformAllEqual(int scope, SCALAR x);

EXPORT int _cl_sub_group_non_uniform_all_equal(SCALAR x) {
  return __spirv_GroupNonUniformAllEqual(SUB_GROUP, x);
}

// Returns the product of x over the active lanes in [first, end). It uses shuffles, because Intel's
// CPU runtime gets the multiplying instructions wrong in a partial sub-group.
OVERLOADED SCALAR multiply_lanes(uint first, uint end, SCALAR x) {
  ulong own = AS(UNSIGNED_OF(SCALAR), x);
  SCALAR all = 1;
  for (uint4 rest = __clg_ballot(true); __builtin_reduce_or(rest) != 0;) {
    uint lane = lowest_lane(rest);
    ulong high = BITS_OF(SCALAR) > 32 ? __clg_shuffle((uint)(own >> 32), lane) : 0;
    SCALAR factor = AS(SCALAR, (UNSIGNED_OF(SCALAR))(high << 32 | __clg_shuffle((uint)own, lane)));
    all = lane >= first && lane < end ? apply(MULTIPLY, all, factor) : all;
    rest &= ~lanes_below(lane + 1);
  }
  return all;
}

EXPORT SCALAR _cl_sub_group_non_uniform_reduce_mul(SCALAR x) {
  return multiply_lanes(0, UINT_MAX, x);
}

EXPORT SCALAR _cl_sub_group_non_uniform_scan_inclusive_mul(SCALAR x) {
  return multiply_lanes(0, __clg_lane() + 1, x);
}

EXPORT SCALAR _cl_sub_group_non_uniform_scan_exclusive_mul(SCALAR x) {
  return multiply_lanes(0, __clg_lane(), x);
}

EXPORT SCALAR _cl_sub_group_clustered_reduce_mul(SCALAR x, uint size) {
  return multiply_lanes(__clg_lane() & -size, (__clg_lane() & -size) + size, x);
}

#include "group/intel_scans.inc"
