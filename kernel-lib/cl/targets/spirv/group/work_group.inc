// The work-group collectives of one SCALAR. Part of work_group.cl.
#if BITS_OF(SCALAR) >= 32 || !IS_INTEGER(SCALAR)

EXPORT_UNIFORM(_cl_work_group, WORK_GROUP);

INSTRUCTION SCALAR __spirv_GroupBroadcast(int scope, SCALAR value, ulong3 id);

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y, size_t z) {
  return __spirv_GroupBroadcast(WORK_GROUP, value, (ulong3)(x, y, z));
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x, size_t y) {
  return _cl_work_group_broadcast(value, x, y, 0);
}

EXPORT SCALAR _cl_work_group_broadcast(SCALAR value, size_t x) {
  return _cl_work_group_broadcast(value, x, 0, 0);
}

#endif
