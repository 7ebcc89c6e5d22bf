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

INSTRUCTION SCALAR NON_UNIFORM(ARITHMETIC(Mul))(int scope, int extent, SCALAR x);
INSTRUCTION SCALAR NON_UNIFORM(ARITHMETIC(Mul))(int scope, int extent, SCALAR x, uint size);

// In a sub-group that is not full, Intel's CPU runtime reduces no product. The last active lane's
// scan is that product too.
static INSTRUCTION __attribute__((always_inline)) SCALAR multiply(int scope, int extent, SCALAR x) {
  if (extent != REDUCE)
    return NON_UNIFORM(ARITHMETIC(Mul))(scope, extent, x);
  ulong scan = AS(UNSIGNED_OF(SCALAR), NON_UNIFORM(ARITHMETIC(Mul))(scope, INCLUSIVE, x));
  uint last = highest_lane(__clg_ballot(true));
  ulong high = BITS_OF(SCALAR) > 32 ? __clg_shuffle((uint)(scan >> 32), last) : 0;
  return AS(SCALAR, (UNSIGNED_OF(SCALAR))(high << 32 | __clg_shuffle((uint)scan, last)));
}

static INSTRUCTION __attribute__((always_inline)) SCALAR multiply(int scope, int extent, SCALAR x,
                                                                  uint size) {
  return NON_UNIFORM(ARITHMETIC(Mul))(scope, extent, x, size);
}

EXPORT_NON_UNIFORM(mul, multiply, SCALAR)
