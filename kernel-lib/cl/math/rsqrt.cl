// rsqrt: y = 1 / s for s = sqrt(x), corrected by the remainders of both roundings.
#include "math/half.h"
#include "primitive/fma.h"

// Below this, the root's remainder would underflow.
#define SMALL POW2(2 * MANTISSA_BITS + 4 - EXPONENT_BIAS)

INTERNAL vreal rsqrt_core(vreal x) {
  vreal s = __builtin_elementwise_sqrt(x);
  vreal y = 1 / s;
  return fma(y, fma(fma(-s, s, x) * y, -0.5f * y, fma(-s, y, 1)), y);
}

SLOW_PATH vreal rsqrt_special(vreal x) {
  vreal y = rsqrt_core(x * POW2(4 * MANTISSA_BITS)) * POW2(2 * MANTISSA_BITS);
  return (x > 0) & (x < SMALL) ? y : 1 / __builtin_elementwise_sqrt(x);
}

EXPORT vreal _cl_rsqrt(vreal x) {
  vreal y = rsqrt_core(x);
  vmask rare = !((x >= SMALL) & (x < INFINITY));
  if (any_lane(rare))
    y = rare ? rsqrt_special(x) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_rsqrt)
