// The work-group collectives of one SCALAR. Part of work_group.cl.
#if BITS_OF(SCALAR) >= 32 || !IS_INTEGER(SCALAR)

EXPORT_UNIFORM(_cl_work_group, WORK_GROUP);

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y, size_t z) {
  ulong bits = AS(UNSIGNED_OF(SCALAR), value);
  bits = __spirv_GroupBroadcast(WORK_GROUP, bits, (ulong3)(x, y, z));
  return AS(SCALAR, (UNSIGNED_OF(SCALAR))bits);
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y) {
  return _cl_work_group_broadcast(value, x, y, 0);
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x) {
  return _cl_work_group_broadcast(value, x, 0, 0);
}

#endif
