// The fast tier: the native_ and half_ builtins. ELEMENT is float. Both kinds keep the special
// values of the full-precision functions, and may flush subnormals to zero.
//
// A native_ builtin keeps nearly all the digits, so that it can replace the full-precision one
// under -cl-fast-relaxed-math. A half_ builtin keeps the eleven bits that the specification
// requires. fit/fast.sollya makes a NATIVE_ and a HALF_ version of each polynomial.
#include "fitted/fast.h"
#include "math/trig_core.h"
#include "math/logarithm.h"
#include "math/mad.h"
#include "primitive/round.h"
#include "primitive/rsqrt.h"

enum tier { TIER_native, TIER_half };

INTERNAL vreal fast_horner(vreal x, constant real *c, int count) {
  vreal sum = c[count - 1];
#pragma unroll
  for (int i = count - 2; i >= 0; i--)
    sum = mad(sum, x, c[i]);
  return sum;
}

#define fast_polynomial(x, table) fast_horner((x), (table), LENGTH(table))
#define tier_polynomial(tier, x, table) \
  ((tier) == TIER_native ? fast_polynomial(x, NATIVE_##table) : fast_polynomial(x, HALF_##table))

// Clamps x to [low, high], and passes NaN through.
INTERNAL vreal clamp_keeping_nan(vreal x, real low, real high) {
  return select_min(high, select_max(low, x));
}

// 2^x = 2^n (1 + r EXP2(r)), where n = floor(x) and r = x - n. 2^n is built by shifting the biased
// n into the exponent field. At the two limits of the clamp, that field encodes 0 and infinity.
INTERNAL vreal fast_exp2(enum tier tier, vreal x) {
  x = clamp_keeping_nan(x, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
  vreal n = round_to_integral(_rtn, x);
  vreal r = x - n;
  vreal power = from_bits(bits(n + (ROUND_SHIFT + EXPONENT_BIAS)) << MANTISSA_BITS);
  return mad(tier_polynomial(tier, r, EXP2), r, 1) * power;
}

// Returns log2(x 2^-extra) times `unit`, which converts to another base, for a positive normal x.
// With x 2^-extra = 2^k (1 + f) as in math/logarithm.h, that logarithm is k + f LOG2(f).
INTERNAL vreal log_normal(enum tier tier, vreal x, int extra, real unit) {
  vword offset = offset_bits(x);
  vreal f = fraction_of(offset);
  vreal k = CAST(vreal, AS(vint, offset >> MANTISSA_BITS) - (EXPONENT_BIAS + extra));
  return mad(f * unit, tier_polynomial(tier, f, LOG2), k * unit);
}

SLOW_PATH vreal log_special(enum tier tier, vreal x, real unit) {
  return with_log_special_cases(x, log_normal(tier, x * POW2(MANTISSA_BITS), MANTISSA_BITS, unit));
}

INTERNAL vreal fast_log(enum tier tier, vreal x, real unit) {
  vreal y = log_normal(tier, x, 0, unit);
  vmask rare = is_not_positive_normal(x);
  if (any_lane(rare))
    y = rare ? log_special(tier, x, unit) : y;
  return y;
}

// Cody-Waite reduction: returns x - n pi/2 for an integer n. With the four parts of the half_ tier,
// that is right to eleven bits for |x| <= 2^16. All the parts are positive, which preserves -0.
INTERNAL vreal subtract_quadrants(enum tier tier, vreal x, vreal n) {
  constant real *parts = tier == TIER_native ? NATIVE_HALF_PI : HALF_HALF_PI;
  int count = tier == TIER_native ? LENGTH(NATIVE_HALF_PI) : LENGTH(HALF_HALF_PI);
#pragma unroll
  for (int i = 0; i < count; i++)
    x = mad(n, -parts[i], x);
  return x;
}

// Returns sin(x + quadrants pi/2), where `quadrants` is 0 for the sine and 1 for the cosine. With
// x + quadrants pi/2 = n pi + r and |r| <= pi/2, that is (-1)^n r (1 + r^2 SIN(r^2)). The clamp
// keeps the result in [-1, 1] even where x is too large for the reduction.
INTERNAL vreal fast_sin(enum tier tier, vreal x, int quadrants) {
  vreal shifted_n =
      quadrants ? mad(x, INVERSE_PI, 0.5f) + ROUND_SHIFT : mad(x, INVERSE_PI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  vreal r = subtract_quadrants(tier, x, quadrants ? mad(n, 2, -1) : n + n);
  vreal square = r * r;
  vreal y = r * mad(square, tier_polynomial(tier, square, SIN), 1);
  return xor_sign(clamp_keeping_nan(y, -1, 1), bits(shifted_n) << (WORD_BITS - 1));
}

// The full-precision tangent, for large x. Unlike the bound of the sine, the bound of the tangent
// under relaxed math holds for every x.
SLOW_PATH vreal full_tan(vreal x) { return xor_sign(trig_of_abs(TANGENT, x), bits(x)); }

// With x = n pi/2 + r, tan x is tan r for an even n and -1 / tan r for an odd one. A polynomial
// gives ratio = r / tan r, so either takes one division. Near a pole any error of the reduction is
// magnified, so both tiers use the four-part one.
INTERNAL vreal fast_tan(vreal x) {
  vreal shifted_n = mad(x, 2 * INVERSE_PI, ROUND_SHIFT);
  vreal r = subtract_quadrants(TIER_half, x, shifted_n - ROUND_SHIFT);
  vreal square = r * r;
  vreal ratio = mad(square, fast_polynomial(square, COT), 1);
  vmask odd = is_odd(bits(shifted_n));
  vreal y = (odd ? -ratio : r) / (odd ? r : ratio);
  vmask rare = fabs(x) > 0x1p16f;
  if (any_lane(rare))
    y = rare ? full_tan(x) : y;
  return y;
}

// Defines the builtins of one tier. Division and the square root use the target's instructions, as
// no approximation is faster.
#define EXPORT_TIER(tier) \
  EXPORT vreal _cl_##tier##_exp2(vreal x) { return fast_exp2(TIER_##tier, x); } \
  EXPORT vreal _cl_##tier##_exp(vreal x) { return fast_exp2(TIER_##tier, x * LOG2E_HI); } \
  EXPORT vreal _cl_##tier##_exp10(vreal x) { return fast_exp2(TIER_##tier, x * LOG2_10); } \
  EXPORT vreal _cl_##tier##_log2(vreal x) { return fast_log(TIER_##tier, x, 1); } \
  EXPORT vreal _cl_##tier##_log(vreal x) { return fast_log(TIER_##tier, x, LN2_HI + LN2_LO); } \
  EXPORT vreal _cl_##tier##_log10(vreal x) { \
    return fast_log(TIER_##tier, x, LOG10_2_HI + LOG10_2_LO); \
  } \
  EXPORT vreal _cl_##tier##_powr(vreal x, vreal y) { \
    return fast_exp2(TIER_##tier, y * fast_log(TIER_native, x, 1)); \
  } \
  EXPORT vreal _cl_##tier##_sin(vreal x) { return fast_sin(TIER_##tier, x, 0); } \
  EXPORT vreal _cl_##tier##_cos(vreal x) { return fast_sin(TIER_##tier, x, 1); } \
  EXPORT vreal _cl_##tier##_tan(vreal x) { return fast_tan(x); } \
  EXPORT vreal _cl_##tier##_rsqrt(vreal x) { return PRIMITIVE(tier##_rsqrt)(x); } \
  EXPORT vreal _cl_##tier##_sqrt(vreal x) { return __builtin_elementwise_sqrt(x); } \
  EXPORT vreal _cl_##tier##_recip(vreal x) { return 1 / x; } \
  EXPORT vreal _cl_##tier##_divide(vreal x, vreal y) { return x / y; }

EXPORT_TIER(native)
EXPORT_TIER(half)
