// The work-group collectives of one SCALAR. Part of work_group.cl.
#if BITS_OF(SCALAR) >= 32 || !IS_INTEGER(SCALAR)

// A reduction or a scan over the work-group. Each work-item writes its operand to its exchange
// slot. The first one that has not returned then combines them in order, and leaves each
// work-item's result in that work-item's slot.
OVERLOADED SCALAR work_group_collective(enum operation operation, enum scan_kind scan_kind,
                                        SCALAR x) {
  EXCHANGE_SLOT(SCALAR, local_linear_id()) = x;
  mark_present();
  wait_for_work_group();
  if (is_first_present()) {
    SCALAR sum;
    set_identity(operation, &sum);
    for (uint i = 0; i < group_size(); i++) {
      if (!is_present(i))
        continue;
      SCALAR next = i == local_linear_id() ? x : apply(operation, sum, EXCHANGE_SLOT(SCALAR, i));
      EXCHANGE_SLOT(SCALAR, i) = scan_kind == EXCLUSIVE ? sum : next;
      sum = next;
    }
    for (uint i = 0; scan_kind == REDUCE && i < group_size(); i++)
      EXCHANGE_SLOT(SCALAR, i) = sum;
  }
  wait_for_work_group();
  return EXCHANGE_SLOT(SCALAR, local_linear_id());
}

EXPORT_COLLECTIVES(_cl_work_group, add, ADD, work_group_collective)
EXPORT_COLLECTIVES(_cl_work_group, min, MIN, work_group_collective)
EXPORT_COLLECTIVES(_cl_work_group, max, MAX, work_group_collective)

// An id outside the work-group is clamped, and so gives the value of some work-item.
EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y, size_t z) {
  EXCHANGE_SLOT(SCALAR, local_linear_id()) = value;
  wait_for_work_group();
  value = EXCHANGE_SLOT(SCALAR, __builtin_elementwise_min(linearize(x, y, z), group_size() - 1));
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
