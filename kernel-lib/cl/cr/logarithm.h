// The core of the correctly rounded logarithms. For an integer k near log2 u,
//
//   log2 u = k + (2 / ln 2) atanh s, where s = (u - 2^k) / (u + 2^k)
//
// CR_LOG2 approximates the second term for |s| <= 0.2. CR_LOG2_FINE has a further nine bits for
// |s| <= 0.1716, which holds if k is the nearest integer.
#pragma once

#include "cr/estimate.h"
#include "fitted/constants.h"

// The integer that is nearest to log2 x, for a positive normal x.
INTERNAL vint nearest_log2(vfloat x) {
  return AS(vint, bits(x) - bits(SQRT_HALF)) >> MANTISSA_BITS;
}

// An integer within 0.586 of log2(a / b), for positive normal numbers. Read as an integer, the bits
// of a number are within 0.086 of a scaled and biased logarithm.
INTERNAL vint rough_log2(vfloat a, vfloat b) {
  return AS(vint, bits(a) - bits(b) + HIDDEN_BIT / 2) >> MANTISSA_BITS;
}

INTERNAL wide log2_from(vint k, wide s, bool is_fine) {
  wide z = w_square(s);
  wide factor = is_fine ? w_polynomial(z, CR_LOG2_FINE) : w_polynomial(z, CR_LOG2);
  return w_mad(s, factor, widen(CAST(vfloat, k)));
}

// Returns log2 x for a positive normal x. The general form also takes a subnormal one.
INTERNAL wide log2_of(vfloat x, bool is_fine, bool is_general) {
  rescaled a = with_exponent(x, 0, x < MIN_NORMAL, is_general);
  vint k = nearest_log2(a.x);
  wide m = widen(from_bits(bits(a.x) - (AS(vuint, k) << MANTISSA_BITS)));
  return log2_from(k + a.n, w_div(w_add(m, WIDE_OF(-1.0)), w_add(m, WIDE_OF(1.0))), is_fine);
}

// From 2^HUGE_EXPONENT on, adding 1 to an argument changes it by less than the error bound.
#define HUGE_EXPONENT 45

// Scales down a huge x. Infinity and NaN are rare too.
INTERNAL rescaled shrink(vfloat x, bool is_general) {
  return with_exponent(x, HUGE_EXPONENT, !(x < POW2(HUGE_EXPONENT)), is_general);
}
