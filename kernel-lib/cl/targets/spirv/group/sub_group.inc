// The sub-group reductions and scans of one SCALAR. Part of sub_group.cl.

EXPORT_UNIFORM(_cl_sub_group, SUB_GROUP);
EXPORT_NON_UNIFORM(add, NON_UNIFORM(ARITHMETIC(Add)), SCALAR)
EXPORT_NON_UNIFORM(mul, NON_UNIFORM(ARITHMETIC(Mul)), SCALAR)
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
