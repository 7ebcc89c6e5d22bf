// The sub-group reductions and scans of one SCALAR. Part of sub_group.cl.

// Combines the values of the `wanted` lanes that are active.
OVERLOADED SCALAR across_lanes(enum operation operation, uint wanted, SCALAR x,
                               enum arrival arrival) {
  uint active = SHARE(SCALAR, x, arrival);
  SCALAR sum;
  set_identity(operation, &sum);
  for (uint rest = active; rest != 0; rest &= rest - 1) {
    uint lane = __builtin_ctz(rest);
    SCALAR value = SHARED_BY(SCALAR, x, lane, active);
    if (wanted >> lane & 1)
      sum = (active & wanted & lanes_below(lane)) == 0 ? value : apply(operation, sum, value);
  }
  end_sharing();
  return sum;
}

OVERLOADED SCALAR across_sub_group(enum operation operation, enum extent extent, SCALAR x) {
  return across_lanes(operation, lanes_of(extent), x, ALL_LANES);
}

OVERLOADED SCALAR across_active(enum operation operation, enum extent extent, SCALAR x) {
  return across_lanes(operation, lanes_of(extent), x, SOME_LANES);
}

EXPORT_COLLECTIVES(_cl_sub_group, add, ADD, across_sub_group)
EXPORT_COLLECTIVES(_cl_sub_group, min, MIN, across_sub_group)
EXPORT_COLLECTIVES(_cl_sub_group, max, MAX, across_sub_group)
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
  uint active = SHARE(SCALAR, x, SOME_LANES);
  bool all = true;
  for (uint rest = active; rest != 0; rest &= rest - 1)
    all &= is_equal(x, SHARED_BY(SCALAR, x, __builtin_ctz(rest), active));
  end_sharing();
  return all;
}
