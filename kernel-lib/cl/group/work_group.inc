// The work-group collectives of one SCALAR. Part of work_group.cl.
#if BITS_OF(SCALAR) >= 32 || !IS_INTEGER(SCALAR)

// The first work-item leaves each one's result in that one's mailbox.
OVERLOADED SCALAR across_work_group(enum operation operation, enum extent extent, SCALAR x) {
  MAILBOX(SCALAR, own_index()) = x;
  mark_present();
  wait_for_work_group();
  if (is_first_present()) {
    SCALAR sum;
    set_identity(operation, &sum);
    for (uint i = 0; i < group_size(); i++) {
      if (!is_present(i))
        continue;
      SCALAR next = i == own_index() ? x : apply(operation, sum, MAILBOX(SCALAR, i));
      MAILBOX(SCALAR, i) = extent == EXCLUSIVE ? sum : next;
      sum = next;
    }
    for (uint i = 0; extent == REDUCE && i < group_size(); i++)
      MAILBOX(SCALAR, i) = sum;
  }
  wait_for_work_group();
  return MAILBOX(SCALAR, own_index());
}

EXPORT_COLLECTIVES(_cl_work_group, add, ADD, across_work_group)
EXPORT_COLLECTIVES(_cl_work_group, min, MIN, across_work_group)
EXPORT_COLLECTIVES(_cl_work_group, max, MAX, across_work_group)

// An id outside the group gives some work-item's value.
EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y, size_t z) {
  MAILBOX(SCALAR, own_index()) = value;
  wait_for_work_group();
  value = MAILBOX(SCALAR, __builtin_elementwise_min(linear(x, y, z), group_size() - 1));
  wait_for_work_group();
  return value;
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y) {
  return _cl_work_group_broadcast(value, x, y, 0);
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x) {
  return _cl_work_group_broadcast(value, x, 0, 0);
}

#endif
