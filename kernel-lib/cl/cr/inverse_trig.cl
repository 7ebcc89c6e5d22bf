// The correctly rounded asin, acos, atan and atan2, and their forms that divide the result by pi.
// The reductions are those of math/inverse_trig.cl. For |s| <= 1/2, asin s = s CR_ASIN(s^2) and
// atan s = s CR_ATAN(s^2).
#include "cr/accurate/elementary.h"
#include "cr/estimate.h"

// Returns the angle octants pi/4 + offset.
INTERNAL wide angle_of(vfloat octants, wide offset) {
  return w_mad(widen(octants), WIDE_OF(WIDE_PI / 4), offset);
}

// Returns factor asin a for a <= 1/2, and factor asin sqrt((1 - a) / 2) = factor (acos a) / 2 for a
// larger a up to 1.
INTERNAL wide arcsine(vfloat a, vfloat factor) {
  wide operand = widen(a > 0.5f ? mad(a, -0.5f, 0.5f) : a);
  wide s = w_select(a > 0.5f, w_sqrt(operand), operand);
  wide square = w_select(a > 0.5f, operand, w_square(operand));
  return w_mul(w_mul(s, widen(factor)), w_polynomial(square, CR_ASIN));
}

INTERNAL estimate asin_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  vfloat octants = a.x > 0.5f ? (vfloat)2 : (vfloat)0;
  wide value = angle_of(octants, arcsine(a.x, a.x > 0.5f ? (vfloat)-2 : (vfloat)1));
  a.is_rare |= a.x > 1;
  return with_special(odd_estimate(value, a, x), a.x > 1, NAN);
}

INTERNAL estimate acos_estimate(vfloat x, bool is_general __attribute__((unused))) {
  vfloat a = fabs(x);
  vfloat factor = xor_sign(a > 0.5f ? (vfloat)2 : (vfloat)-1, bits(x));
  wide value = angle_of(a > 0.5f ? 2 - factor : (vfloat)2, arcsine(a, factor));
  return with_special(estimate_of(value, 0, a > 1), a > 1, NAN);
}

// Returns atan(abs_y / abs_x), or pi minus that where `is_left`. The operands are not both zero.
INTERNAL wide arctangent(vfloat abs_y, vfloat abs_x, vint is_left) {
  vfloat least = select_min(abs_x, abs_y), greatest = select_max(abs_x, abs_y);
  vint is_far = least + least > greatest, is_swapped = abs_y > abs_x;
  vfloat numerator = least - (is_far ? greatest : (vfloat)0);
  wide denominator = w_add(widen(greatest), widen(is_far ? least : (vfloat)0));
  vfloat octants = is_far ? (vfloat)1 : is_swapped ? (vfloat)2 : (vfloat)0;
  wide s = w_div(widen(is_swapped ^ is_left ? -numerator : numerator), denominator);
  return angle_of(is_left ? 4 - octants : octants, w_odd_polynomial(s, CR_ATAN));
}

// From 2^60 on, the result no longer changes.
INTERNAL estimate atan_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(select_min(0x1p60f, fabs(x)), is_general);
  return odd_estimate(arctangent(a.x, 1, 0), a, x);
}

INTERNAL vint is_moderate(vfloat a) { return bits(a) - bits(0x1p-35f) < 70U << MANTISSA_BITS; }

// The general estimate keeps only the operands' mantissas and a ratio of up to 2^60. If an operand
// is zero or infinite, each is replaced by 0 or 1.
INTERNAL estimate atan2_estimate(vfloat y, vfloat x, bool is_general) {
  vfloat abs_y = fabs(y), abs_x = fabs(x);
  vint is_regular = is_finite_nonzero(y) & is_finite_nonzero(x);
  vint n = 0, is_rare = !(is_moderate(abs_y) & is_moderate(abs_x));
  if (is_general) {
    unpacked top = unpack(abs_y), bottom = unpack(abs_x);
    vint gap = top.exponent - bottom.exponent, kept = clamp_int(gap, -60, 60);
    vint keeps_y = (abs_y >= abs_x) & (y != 0), keeps_x = abs_x >= abs_y;
    abs_y = is_regular ? top.mantissa * pow2(kept) : keeps_y ? (vfloat)1 : (vfloat)0;
    abs_x = is_regular ? bottom.mantissa : keeps_x ? (vfloat)1 : (vfloat)0;
    n = is_regular & !has_sign_bit(x) ? clamp_int(gap - kept, -100, 0) : (vint)0;
  }
  estimate z = estimate_of(arctangent(abs_y, abs_x, has_sign_bit(x)), n, is_rare);
  // Those multiples of pi/4 are far from a midpoint, and cr/accurate/ has no infinity.
  z = is_general ? with_growth(z, is_regular ? (vfloat)1 : (vfloat)0) : z;
  return with_special(with_sign(z, bits(y)), is_nan(x) | is_nan(y), x + y);
}

INTERNAL estimate over_pi(estimate y) {
  y.value = w_mul(y.value, WIDE_OF(WIDE_INVERSE_PI));
  return y;
}

INTERNAL estimate asinpi_estimate(vfloat x, bool is_general) {
  return over_pi(asin_estimate(x, is_general));
}

INTERNAL estimate acospi_estimate(vfloat x, bool is_general) {
  return over_pi(acos_estimate(x, is_general));
}

INTERNAL estimate atanpi_estimate(vfloat x, bool is_general) {
  return over_pi(atan_estimate(x, is_general));
}

INTERNAL estimate atan2pi_estimate(vfloat y, vfloat x, bool is_general) {
  return over_pi(atan2_estimate(y, x, is_general));
}

// Returns sqrt(1 - x^2).
INTERNAL float128 other_leg(float128 x) { return f128_sqrt(f128_sub(f128_of(1), f128_square(x))); }

INTERNAL float128 asin_accurate(float128 x) { return f128_atan2(x, other_leg(x)); }
INTERNAL float128 acos_accurate(float128 x) { return f128_atan2(other_leg(x), x); }
INTERNAL float128 atan_accurate(float128 x) { return f128_atan2(x, f128_of(1)); }
INTERNAL float128 atan2_accurate(float128 y, float128 x) { return f128_atan2(y, x); }
INTERNAL float128 asinpi_accurate(float128 x) { return f128_div(asin_accurate(x), PI_128); }
INTERNAL float128 acospi_accurate(float128 x) { return f128_div(acos_accurate(x), PI_128); }
INTERNAL float128 atanpi_accurate(float128 x) { return f128_div(atan_accurate(x), PI_128); }

INTERNAL float128 atan2pi_accurate(float128 y, float128 x) {
  return f128_div(f128_atan2(y, x), PI_128);
}

#define NAME asin
#include "cr/export.inc"

#define NAME acos
#include "cr/export.inc"

#define NAME atan
#include "cr/export.inc"

#define NAME asinpi
#include "cr/export.inc"

#define NAME acospi
#include "cr/export.inc"

#define NAME atanpi
#include "cr/export.inc"

#define NAME atan2
#define SECOND_IS_REAL
#include "cr/export.inc"

#define NAME atan2pi
#define SECOND_IS_REAL
#include "cr/export.inc"
