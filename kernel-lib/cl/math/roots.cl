// rsqrt, cbrt and hypot. Each corrects a first result by its remainder, which an fma gives exactly.
#include "fitted/cbrt.h"
#include "math/half.h"
#include "math/polynomial.h"
#include "math/wide.h"

// Below this, a remainder would underflow.
#define SMALL POW2(2 * MANTISSA_BITS + 4 - EXPONENT_BIAS)

// y = 1 / s for s = sqrt(x), with the remainders of both roundings.
INTERNAL vreal rsqrt_core(vreal x) {
  vreal s = tame_root(x);
  vreal y = tame_quotient(1, s);
  return fma(y, fma(fma(-s, s, x) * y, -0.5f * y, fma(-s, y, 1)), y);
}

SLOW_PATH vreal rsqrt_special(vreal x) {
  vreal y = rsqrt_core(x * POW2(4 * MANTISSA_BITS)) * POW2(2 * MANTISSA_BITS);
  return (x > 0) & (x < SMALL) ? y : rounded_quotient(1, rounded_root(x));
}

EXPORT vreal _cl_rsqrt(vreal x) {
  vreal y = rsqrt_core(x);
  vmask rare = !((x >= SMALL) & (x < INFINITY));
  if (any_lane(rare))
    y = rare ? rsqrt_special(x) : y;
  return y;
}

// a^(-1/3) to within 3.5 %. The bits of a number are nearly its logarithm, so a third of them is
// taken from four thirds of those of 1. The offset centres the error.
INTERNAL vreal rough_inverse_cbrt(vreal a) {
  const int kept = 12;
  const int start = (4 * EXPONENT_BIAS << kept) / 3 - (1 << kept) / 15;
  vreal top = small_to_real(bits(a) >> (MANTISSA_BITS - kept), 0);
  return from_bits(bits(fma(top, -1 / (real)3, ROUNDER + start)) << (MANTISSA_BITS - kept));
}

// A polynomial gives y = a^(-1/3) to over half the digits. Then c = a y^2, and one step of Newton's
// method adds (a - c^3) y^2 / 3.
INTERNAL vreal cbrt_core(vreal a) {
  vreal y = rough_inverse_cbrt(a);
  vreal e = fma(-a * y, y * y, 1);
  y = fma(y * e, polynomial(e, CBRT_TAIL), y);
  vreal y_squared = y * y;
  vreal c = a * y_squared;
  double_word square = two_product(c, c);
  return fma(fma(-square.lo, c, fma(-square.hi, c, a)), y_squared * (1 / (real)3), c);
}

SLOW_PATH vreal cbrt_special(vreal a) {
  vreal y = cbrt_core(a * POW2(3 * (MANTISSA_BITS + 2))) * POW2(-(MANTISSA_BITS + 2));
  return (a > 0) & (a < SMALL) ? y : a + a;
}

EXPORT vreal _cl_cbrt(vreal x) {
  vreal a = magnitude(x);
  vreal y = cbrt_core(a);
  vmask rare = !((a >= SMALL) & (a < INFINITY));
  if (any_lane(rare))
    y = rare ? cbrt_special(a) : y;
  return with_sign_of(y, x);
}

// h = sqrt(a^2 + b^2) for a >= b, plus (a^2 + b^2 - h^2) / 2h.
INTERNAL vreal hypot_core(vreal a, vreal b) {
  vreal sum = fma(a, a, b * b);
  vreal h = rounded_root(sum);
  return fma(fma(b, b, fma(a, a, -sum)) + fma(-h, h, sum), rough_reciprocal(h + h), h);
}

// Between this and its reciprocal, a square and its remainder are both normal.
#define LARGE POW2(EXPONENT_BIAS / 2 - MANTISSA_BITS - 2)

SLOW_PATH vreal hypot_special(vreal x, vreal y) {
  vreal a = larger(magnitude(x), magnitude(y));
  vreal b = smaller(magnitude(x), magnitude(y));
  vmask n = clamp_int(unpack(a).exponent, 1 - EXPONENT_BIAS, EXPONENT_BIAS - 1);
  vreal h = hypot_core(a * pow2(-n), b * pow2(-n)) * pow2(n);
  h = is_nan(x) | is_nan(y) ? x + y : h;
  return (magnitude(x) == INFINITY) | (magnitude(y) == INFINITY) ? (vreal)INFINITY : h;
}

EXPORT vreal _cl_hypot(vreal x, vreal y) {
  // One of the two keeps a NaN, whichever argument has it.
  vreal a = larger(magnitude(x), magnitude(y));
  vreal b = smaller(magnitude(y), magnitude(x));
  vreal h = hypot_core(a, b);
  // h is NaN where a square overflows. This compares bits, as a caller's -ffast-math can make a
  // back end take any answer for a comparison with NaN.
  vmask rare = bits(h) - (bits(1 / LARGE) + 1) >= bits(LARGE) - (bits(1 / LARGE) + 1);
  if (any_lane(rare))
    h = rare ? hypot_special(x, y) : h;
  return h;
}

EXPORT_HALF_UNARY(_cl_rsqrt)
EXPORT_HALF_UNARY(_cl_cbrt)
EXPORT_HALF_BINARY(_cl_hypot)
