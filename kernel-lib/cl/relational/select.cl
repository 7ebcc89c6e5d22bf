// select, bitselect, any and all, for every type.
#include "base/type_traits.h"

#define vsigned VECTOR(SIGNED_OF(SCALAR))
#define vunsigned VECTOR(UNSIGNED_OF(SCALAR))

#define BODY "relational/select.inc"
#include "base/each_scalar.inc"

// `any` and `all` test the top bit even of a scalar, where `select` tests for non-zero.
#define STAMP(type) \
  EXPORT int _cl_any(VECTOR(type) x) { return some_lane(x < (type)0); } \
  EXPORT int _cl_all(VECTOR(type) x) { return !some_lane(x >= (type)0); }
STAMP(char)
STAMP(short)
STAMP(int)
STAMP(long)
