// The correctly rounded cbrt and hypot. math/roots.cl has sqrt and rsqrt, which are the plain ones.
#include "cr/accurate/elementary.h"
#include "cr/estimate.h"
#include "math/cube_root.h"

// Whether a is not between 2^-limit and 2^limit.
INTERNAL vint is_extreme(vfloat a, int limit) {
  return bits(a) - bits(POW2(-limit)) >= (uint)(2 * limit) << MANTISSA_BITS;
}

// Writes a positive a as x 2^(3 n), with x between 2^-60 and 2^60.
INTERNAL rescaled for_cube_root(vfloat a, bool is_general) {
  vint is_rare = is_extreme(a, 60);
  vint n = !is_general ? (vint)0 : !is_rare ? (vint)0 : a < 1 ? (vint)-32 : (vint)32;
  return (rescaled){a * pow2(-3 * n), n, is_rare};
}

// For a float y near a^(-1/3), let c = a y^2 and e = 1 - c y. Then
//
//   a^(1/3) = c (1 - e)^(-2/3) = c (1 + 2 e / 3 + 5 e^2 / 9 + ...), where |e| < 2^-16
INTERNAL estimate cbrt_estimate(vfloat x, bool is_general) {
  rescaled a = for_cube_root(fabs(x), is_general);
  wide y = widen(inverse_cbrt(a.x));
  wide c = w_mul(widen(a.x), w_square(y));
  wide e = w_mad(w_neg(c), y, WIDE_OF(1.0));
  wide value = w_mad(w_mul(c, e), w_mad(e, WIDE_OF(5.0 / 9), WIDE_OF(2.0 / 3)), c);
  return with_special(odd_estimate(value, a, x), !is_finite_nonzero(x), x);
}

// The general estimate scales both operands by the exponent of the larger. An infinite operand
// gives infinity even if the other is NaN.
INTERNAL estimate hypot_estimate(vfloat x, vfloat y, bool is_general) {
  vfloat sum = fabs(x) + fabs(y);
  vint n = is_general ? unpack(select_max(fabs(x), fabs(y))).exponent : 0;
  wide a = widen(is_general ? scale_pow2(x, -n) : x), b = widen(is_general ? scale_pow2(y, -n) : y);
  estimate z = estimate_of(w_sqrt(w_mad(a, a, w_square(b))), n, is_extreme(sum, 35));
  z = with_special(z, is_nan(sum) | (sum == 0), sum);
  return with_special(z, (fabs(x) == INFINITY) | (fabs(y) == INFINITY), INFINITY);
}

INTERNAL float128 cbrt_accurate(float128 x) {
  return f128_neg_if(x.is_negative, f128_pow(x, f128_div(f128_of(1), f128_of(3))));
}

// A result that is not a midpoint is at least 2^-76 away from one, as its square and the midpoint's
// are multiples of the square of the smaller operand's ULP.
INTERNAL float128 hypot_accurate(float128 x, float128 y) {
  return f128_sqrt(f128_add(f128_square(x), f128_square(y)));
}

#define NAME cbrt
#include "cr/export.inc"

#define NAME hypot
#define SECOND_IS_REAL
#include "cr/export.inc"
