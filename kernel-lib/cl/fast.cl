// The fast tier. ELEMENT is float. Both kinds keep the special values of the plain functions, and
// may flush what is subnormal to zero.
//
// A native_ builtin keeps nearly all the digits, so that it can stand in for the plain one under
// -cl-fast-relaxed-math. A half_ builtin keeps the eleven bits that the specification asks for.
#include "fitted/fast.h"
#include "math/circle.h"
#include "math/logarithm.h"
#include "math/mad.h"
#include "primitive/round.h"
#include "primitive/rsqrt.h"

enum tier { TIER_native, TIER_half };

INTERNAL vreal quick_horner(vreal x, constant real *c, int count) {
  vreal sum = c[count - 1];
#pragma unroll
  for (int i = count - 2; i >= 0; i--)
    sum = mad(sum, x, c[i]);
  return sum;
}

#define quick_polynomial(x, table) quick_horner((x), (table), LENGTH(table))
#define tier_polynomial(tier, x, table) \
  ((tier) == TIER_native ? quick_polynomial(x, NATIVE_##table) : quick_polynomial(x, HALF_##table))

// Keeps NaN.
INTERNAL vreal within(vreal x, real low, real high) { return smaller(high, larger(low, x)); }

// 2^x = 2^n 2^r, where n = floor(x). At its two limits, the field that n fills means 0 and
// infinity.
INTERNAL vreal quick_exp2(enum tier tier, vreal x) {
  x = within(x, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
  vreal n = round_to_whole(_rtn, x);
  vreal r = x - n;
  vreal power = from_bits(bits(n + (ROUNDER + EXPONENT_BIAS)) << MANTISSA_BITS);
  return mad(tier_polynomial(tier, r, EXP2), r, 1) * power;
}

// log2(x 2^-extra) times `unit`, for a positive normal x.
INTERNAL vreal log_normal(enum tier tier, vreal x, int extra, real unit) {
  vword offset = offset_bits(x);
  vreal f = fraction_of(offset);
  vreal k = CAST(vreal, AS(vint, offset >> MANTISSA_BITS) - (EXPONENT_BIAS + extra));
  return mad(f * unit, tier_polynomial(tier, f, LOG2), k * unit);
}

SLOW_PATH vreal log_special(enum tier tier, vreal x, real unit) {
  return with_log_special_cases(x, log_normal(tier, x * POW2(MANTISSA_BITS), MANTISSA_BITS, unit));
}

INTERNAL vreal quick_log(enum tier tier, vreal x, real unit) {
  vreal y = log_normal(tier, x, 0, unit);
  vmask rare = is_not_positive_normal(x);
  if (any_lane(rare))
    y = rare ? log_special(tier, x, unit) : y;
  return y;
}

// x - n pi/2 for a whole n. With the four parts of the half_ tier, that is right to eleven bits for
// |x| <= 2^16. All the parts are positive, which keeps -0.
INTERNAL vreal less_quarters(enum tier tier, vreal x, vreal n) {
  constant real *parts = tier == TIER_native ? NATIVE_HALF_PI : HALF_HALF_PI;
  int count = tier == TIER_native ? LENGTH(NATIVE_HALF_PI) : LENGTH(HALF_HALF_PI);
#pragma unroll
  for (int i = 0; i < count; i++)
    x = mad(n, -parts[i], x);
  return x;
}

// sin(x + quarters pi/2) = +-sin r, where |r| <= pi/2. However large x is, the result is a sine.
INTERNAL vreal quick_sin(enum tier tier, vreal x, int quarters) {
  vreal shifted_n = quarters ? mad(x, INVERSE_PI, 0.5f) + ROUNDER : mad(x, INVERSE_PI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal r = less_quarters(tier, x, quarters ? mad(n, 2, -1) : n + n);
  vreal square = r * r;
  vreal y = r * mad(square, tier_polynomial(tier, square, SIN), 1);
  return flip(within(y, -1, 1), bits(shifted_n) << (WORD_BITS - 1));
}

// Unlike that of the sine, the relaxed bound of the tangent holds for any x.
SLOW_PATH vreal full_tan(vreal x) { return flip(of_magnitude(TANGENT, x), bits(x)); }

// tan r in the even quadrants and -1 / tan r in the odd ones, with one division. Near a pole any
// error of the reduction is enlarged, so both tiers have the longer one.
INTERNAL vreal quick_tan(vreal x) {
  vreal shifted_n = mad(x, 2 * INVERSE_PI, ROUNDER);
  vreal r = less_quarters(TIER_half, x, shifted_n - ROUNDER);
  vreal square = r * r;
  vreal ratio = mad(square, quick_polynomial(square, COT), 1);
  vmask odd = is_odd(bits(shifted_n));
  vreal y = (odd ? -ratio : r) / (odd ? r : ratio);
  vmask rare = magnitude(x) > 0x1p16f;
  if (any_lane(rare))
    y = rare ? full_tan(x) : y;
  return y;
}

// Nothing is quicker than the instructions for division and the square root.
#define EXPORT_TIER(tier) \
  EXPORT vreal _cl_##tier##_exp2(vreal x) { return quick_exp2(TIER_##tier, x); } \
  EXPORT vreal _cl_##tier##_exp(vreal x) { return quick_exp2(TIER_##tier, x * LOG2E_HI); } \
  EXPORT vreal _cl_##tier##_exp10(vreal x) { return quick_exp2(TIER_##tier, x * LOG2_10); } \
  EXPORT vreal _cl_##tier##_log2(vreal x) { return quick_log(TIER_##tier, x, 1); } \
  EXPORT vreal _cl_##tier##_log(vreal x) { return quick_log(TIER_##tier, x, LN2_HI + LN2_LO); } \
  EXPORT vreal _cl_##tier##_log10(vreal x) { \
    return quick_log(TIER_##tier, x, LOG10_2_HI + LOG10_2_LO); \
  } \
  EXPORT vreal _cl_##tier##_powr(vreal x, vreal y) { \
    return quick_exp2(TIER_##tier, y * quick_log(TIER_native, x, 1)); \
  } \
  EXPORT vreal _cl_##tier##_sin(vreal x) { return quick_sin(TIER_##tier, x, 0); } \
  EXPORT vreal _cl_##tier##_cos(vreal x) { return quick_sin(TIER_##tier, x, 1); } \
  EXPORT vreal _cl_##tier##_tan(vreal x) { return quick_tan(x); } \
  EXPORT vreal _cl_##tier##_rsqrt(vreal x) { return PRIMITIVE(tier##_rsqrt)(x); } \
  EXPORT vreal _cl_##tier##_sqrt(vreal x) { return __builtin_elementwise_sqrt(x); } \
  EXPORT vreal _cl_##tier##_recip(vreal x) { return 1 / x; } \
  EXPORT vreal _cl_##tier##_divide(vreal x, vreal y) { return x / y; }

EXPORT_TIER(native)
EXPORT_TIER(half)
