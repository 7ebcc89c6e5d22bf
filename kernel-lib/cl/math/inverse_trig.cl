// asin, acos, atan and atan2, and their forms that divide the result by pi.
//
// Each reduces its argument to about 1/2 in magnitude, where one of two polynomials applies:
//
//   asin s = s + s^3 ASIN_TAIL(s^2)
//   atan t = t + t^3 ATAN_TAIL(t^2)
//
// The reduction leaves a multiple of pi/4 and a double-word offset, whose sum is rounded once.
#include "fitted/inverse_trig.h"
#include "math/half.h"
#include "math/polynomial.h"
#include "math/dw_arithmetic.h"

// The angle octants pi/4 + offset, where `octants` is an integer from 0 to 4. Unless that is 0, the
// offset is the smaller term, as FastTwoSum requires.
typedef struct {
  vreal octants;
  double_word offset;
} angle;

// Rounds an angle to a real. QUARTER_PI_HI is short, so its product with `octants` is exact.
INTERNAL vreal in_radians(angle a) {
  vreal head = fma(a.octants, QUARTER_PI_HI, a.offset.hi);
  vreal error = fma(a.octants, QUARTER_PI_HI, -head) + a.offset.hi;
  return head + (error + fma(a.octants, QUARTER_PI_LO, a.offset.lo));
}

// Scaled up by this factor, even a tiny angle has a low word that is a normal number.
#define SCALE_UP POW2(2 * MANTISSA_BITS)

// Returns angle / pi = octants / 4 + offset / pi, computed at SCALE_UP times its size. The offset
// has already been multiplied by `prescale`, which is either SCALE_UP or 1.
INTERNAL vreal over_pi(angle a, real prescale) {
  real factor = SCALE_UP / prescale;
  double_word offset =
      dw_mul(a.offset, (double_word){factor * INVERSE_PI_HI, factor * INVERSE_PI_LO});
  double_word head = fast_two_sum(a.octants * (SCALE_UP / 4), offset.hi);
  // The fabs keeps a kernel with relaxed math from folding a factor of its own into this tiny one.
  return fabs((head.hi + (head.lo + offset.lo)) * (1 / SCALE_UP));
}

// Returns asin a for 0 <= a <= 1/2. Where `is_large` says that a > 1/2, it instead returns
//
//   acos a = 2 asin s, where s = sqrt(z) and z = (1 - a) / 2
//
// z is exact, and the rounding error of 2 s is (z - s^2) / s to first order. For a > 1, s is NaN.
INTERNAL double_word asin_core(vreal a, vmask is_large) {
  vreal square = is_large ? fma(a, -0.5f, 0.5f) : a * a;
  vreal s = sqrt_in_range(square);
  vreal hi = is_large ? s + s : a;
  vreal lo = is_large ? fma(-s, s, square) * recip_approx(s) : (vreal)0;
  return (double_word){hi, fma(hi * square, polynomial(square, ASIN_TAIL), lo)};
}

INTERNAL double_word dw_neg_if(vmask negate, double_word a) {
  vword sign = negate ? (vword)SIGN_BIT : (vword)0;
  return (double_word){xor_sign(a.hi, sign), xor_sign(a.lo, sign)};
}

// Returns asin |x|. For |x| > 1/2, that is pi/2 - acos |x|.
INTERNAL angle asin_angle(vreal x) {
  vreal a = fabs(x);
  vmask is_large = a > 0.5f;
  return (angle){is_large ? (vreal)2 : (vreal)0, dw_neg_if(is_large, asin_core(a, is_large))};
}

// Returns acos x. That is pi/2 - asin x for |x| <= 1/2, and pi - acos |x| for x < -1/2.
INTERNAL angle acos_angle(vreal x) {
  vreal a = fabs(x);
  vmask is_large = a > 0.5f;
  return (angle){is_large ? 2 - copysign(2, x) : (vreal)2,
                 dw_neg_if(is_large == (x < 0), asin_core(a, is_large))};
}

// The largest operand of `atan_core`. Above it `recip_approx` fails, and below its reciprocal the
// remainder of the division underflows.
#define ATAN_LIMIT POW2(EXPONENT_BIAS - MANTISSA_BITS - 8)

// Returns atan(abs_y / abs_x) in [0, pi/2], with the offset multiplied by `prescale`. The operands
// lie between 1 / ATAN_LIMIT and ATAN_LIMIT, except that one may be zero.
//
// Let q <= 1 be the smaller operand divided by the larger. Then
//
//   atan q = k pi/4 + atan t, with t = (q - k) / (1 + k q) and k = 1 if q > 1/2, else 0
//   atan(1 / q) = pi/2 - atan q
//
// So |t| <= 1/2, and one division serves every case. Its numerator is exact by Sterbenz's lemma.
// `remainder` collects the rounding errors of the denominator and of the quotient.
INTERNAL angle atan_core(vreal abs_y, vreal abs_x, real prescale) {
  vreal least = select_min(abs_x, abs_y);
  vreal greatest = select_max(abs_y, abs_x);
  vreal k = least + least > greatest ? (vreal)1 : (vreal)0;
  vreal numerator = fma(-k, greatest, least);
  vreal denominator = fma(k, least, greatest);
  vreal t = div_rte(numerator, denominator);
  vreal remainder = fma(-t, fma(k, least, greatest - denominator), fma(-t, denominator, numerator));

  vreal square = t * t;
  vreal hi = t * prescale;
  vreal lo = fma(hi * square, polynomial(square, ATAN_TAIL),
                 remainder * prescale * recip_approx(denominator));
  vmask is_swapped = abs_y > abs_x;
  return (angle){is_swapped ? 2 - k : k, dw_neg_if(is_swapped, (double_word){hi, lo})};
}

// Returns atan |x|. From ATAN_LIMIT on, the result no longer changes.
INTERNAL angle atan_angle(vreal x) { return atan_core(select_min(ATAN_LIMIT, fabs(x)), 1, 1); }

// Scales one operand of atan2 by a power of two that brings both into the range of `atan_core`. The
// factor depends only on the larger operand, so both get the same one. If either is infinite, an
// infinity becomes 1 and a finite operand 0.
SLOW_PATH vreal scale_into_range(vreal operand, vreal other) {
  const real factor = POW2(2 * MANTISSA_BITS + 10);
  vreal greatest = select_max(operand, other);
  // If the smaller operand stays tiny, the quotient is so small that its remainder is negligible.
  vreal y = operand * (greatest > ATAN_LIMIT            ? 1 / factor
                       : greatest < ATAN_LIMIT / factor ? factor
                                                        : (vreal)1);
  y = greatest == INFINITY ? (operand == INFINITY ? (vreal)1 : (vreal)0) : y;
  return is_nan(operand) | is_nan(other) ? operand + other : y;
}

// Returns |atan2(y, x)|, with the offset multiplied by `prescale`. That is atan(|y| / |x|), or pi
// minus it if x has its sign bit set. Two zeros are treated as 0 / 1.
INTERNAL angle atan2_angle(vreal y, vreal x, real prescale) {
  vreal abs_y = fabs(y);
  vreal abs_x = fabs(x);
  vreal least = select_min(abs_y, abs_x);
  vreal sum = abs_y + abs_x;
  vmask rare = !(sum < ATAN_LIMIT) | ((least == 0 ? sum : least) < 1 / ATAN_LIMIT);
  if (any_lane(rare)) {
    vreal scaled_y = scale_into_range(abs_y, abs_x);
    abs_x = sum == 0 ? (vreal)1 : rare ? scale_into_range(abs_x, abs_y) : abs_x;
    abs_y = rare ? scaled_y : abs_y;
  }
  angle a = atan_core(abs_y, abs_x, prescale);
  return (angle){has_sign_bit(x) ? 4 - a.octants : a.octants, dw_neg_if(has_sign_bit(x), a.offset)};
}

EXPORT vreal _cl_asin(vreal x) { return copysign(in_radians(asin_angle(x)), x); }

EXPORT vreal _cl_asinpi(vreal x) { return copysign(over_pi(asin_angle(x), 1), x); }

EXPORT vreal _cl_acos(vreal x) { return in_radians(acos_angle(x)); }

EXPORT vreal _cl_acospi(vreal x) { return over_pi(acos_angle(x), 1); }

// The reduction of `atan_core`, in fewer steps. With a = |x| and t = (c a - k) / (k a + c),
//
//   atan a = (k + 1 - c) pi/4 + atan t, where k = 1 if a > ATAN_SPLIT and c = 1 if a < 2, else 0
//
// Where k is 1, the result is at least 1/2 and atan t is below that. So rounding atan t costs at
// most a quarter of an ULP.
EXPORT vreal _cl_atan(vreal x) {
  vreal a = select_min(ATAN_LIMIT, fabs(x));
  vreal k = a > ATAN_SPLIT ? (vreal)1 : (vreal)0, c = a < 2 ? (vreal)1 : (vreal)0;
  vreal numerator = fma(c, a, -k), denominator = fma(k, a, c);
  vreal t = div_rte(numerator, denominator), square = t * t, octants = (k + 1) - c;
  vreal remainder = fma(-t, fma(k, a, c - denominator), fma(-t, denominator, numerator));
  vreal lo = fma(remainder, recip_approx(denominator), octants * QUARTER_PI_LO);
  vreal offset = t + fma(t * square, polynomial(square, ATAN_LONG_TAIL), lo);
  return copysign(fma(octants, QUARTER_PI_HI, offset), x);
}

EXPORT vreal _cl_atanpi(vreal x) { return copysign(over_pi(atan_angle(x), 1), x); }

EXPORT vreal _cl_atan2(vreal y, vreal x) { return copysign(in_radians(atan2_angle(y, x, 1)), y); }

EXPORT vreal _cl_atan2pi(vreal y, vreal x) {
  return copysign(over_pi(atan2_angle(y, x, SCALE_UP), SCALE_UP), y);
}

EXPORT_HALF_UNARY(_cl_asin)
EXPORT_HALF_UNARY(_cl_asinpi)
EXPORT_HALF_UNARY(_cl_acos)
EXPORT_HALF_UNARY(_cl_acospi)
EXPORT_HALF_UNARY(_cl_atan)
EXPORT_HALF_UNARY(_cl_atanpi)
EXPORT_HALF_BINARY(_cl_atan2)
EXPORT_HALF_BINARY(_cl_atan2pi)
