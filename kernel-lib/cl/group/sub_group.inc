// The sub-group reductions and scans of one SCALAR. Part of sub_group.cl.

// Combines the values of the `wanted` lanes that are active.
OVERLOADED SCALAR across_lanes(enum operation operation, uint wanted, SCALAR x) {
  MAILBOX(SCALAR, own_index()) = x;
  uint lanes = wait_for_sub_group() & wanted;
  set_identity(operation, &x);
  for (uint rest = lanes; rest != 0; rest &= rest - 1) {
    SCALAR value = MAILBOX(SCALAR, index_of_lane(__builtin_ctz(rest)));
    x = rest == lanes ? value : apply(operation, x, value);
  }
  wait_for_sub_group();
  return x;
}

OVERLOADED SCALAR across_sub_group(enum operation operation, enum extent extent, SCALAR x) {
  return across_lanes(operation, lanes_of(extent), x);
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
  MAILBOX(SCALAR, own_index()) = x;
  bool all = true;
  for (uint rest = wait_for_sub_group(); rest != 0; rest &= rest - 1)
    all &= is_equal(x, MAILBOX(SCALAR, index_of_lane(__builtin_ctz(rest))));
  wait_for_sub_group();
  return all;
}
