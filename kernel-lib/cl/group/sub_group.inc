// The sub-group reductions and scans of one SCALAR. Part of sub_group.cl.

// Combines the values of the active lanes in the mask `wanted`, in lane order. The first value
// replaces the identity instead of being combined with it, which preserves a -0 or a NaN.
OVERLOADED SCALAR reduce_lanes(enum operation operation, uint wanted, SCALAR x,
                               enum participation participation) {
  uint active = BEGIN_EXCHANGE(SCALAR, x, participation);
  SCALAR sum;
  set_identity(operation, &sum);
  for (uint rest = active; rest != 0; rest &= rest - 1) {
    uint lane = __builtin_ctz(rest);
    SCALAR value = READ_LANE(SCALAR, x, lane, active);
    if (wanted >> lane & 1)
      sum = (active & wanted & lanes_below(lane)) == 0 ? value : apply(operation, sum, value);
  }
  end_exchange(participation);
  return sum;
}

OVERLOADED SCALAR sub_group_collective(enum operation operation, enum scan_kind scan_kind,
                                       SCALAR x) {
  return reduce_lanes(operation, lanes_of(scan_kind), x, ALL_LANES);
}

OVERLOADED SCALAR non_uniform_collective(enum operation operation, enum scan_kind scan_kind,
                                         SCALAR x) {
  return reduce_lanes(operation, lanes_of(scan_kind), x, SOME_LANES);
}

EXPORT_COLLECTIVES(_cl_sub_group, add, ADD, sub_group_collective)
EXPORT_COLLECTIVES(_cl_sub_group, min, MIN, sub_group_collective)
EXPORT_COLLECTIVES(_cl_sub_group, max, MAX, sub_group_collective)
EXPORT_NON_UNIFORM(add, ADD)
EXPORT_NON_UNIFORM(mul, MULTIPLY)
EXPORT_NON_UNIFORM(min, MIN)
EXPORT_NON_UNIFORM(max, MAX)
#if IS_INTEGER(SCALAR)
EXPORT_NON_UNIFORM(and, AND)
EXPORT_NON_UNIFORM(or, OR)
EXPORT_NON_UNIFORM(xor, XOR)
#endif

// As with ==, the two zeros are equal, and a NaN equals nothing.
EXPORT int _cl_sub_group_non_uniform_all_equal(SCALAR x) {
  uint active = BEGIN_EXCHANGE(SCALAR, x, SOME_LANES);
  bool all = true;
  for (uint rest = active; rest != 0; rest &= rest - 1)
    all &= is_equal(x, READ_LANE(SCALAR, x, __builtin_ctz(rest), active));
  end_exchange(SOME_LANES);
  return all;
}

#include "group/intel_scans.inc"
