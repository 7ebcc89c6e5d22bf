// The argument reduction and the core that the logarithms share:
//
//   x = 2^k (1 + f), where sqrt(1/2) <= 1 + f < sqrt(2)
//   ln x = k ln 2 + ln(1 + f)
//   ln(1 + f) = 2 atanh s = 2 s + s^3 LOG_TAIL(s^2), where s = f / (2 + f)
#pragma once

#include "fitted/constants.h"
#include "fitted/log.h"
#include "math/polynomial.h"
#include "math/dw_arithmetic.h"

// A reduced argument. s is the rounded quotient, |s| <= 0.172, and residual = f - s (2 + f). As
// 2 / (2 + f) = 1 - s, twice the exact quotient is 2 s + residual (1 - s), to second order.
typedef struct {
  vreal k, s, residual;
} log_reduced;

// Offsets the bits of x so that the exponent field holds the biased k. The offset carries into that
// field exactly when the mantissa of x is at least sqrt(2).
INTERNAL vword offset_bits(vreal x) { return bits(x) + (bits(1.0f) - bits(SQRT_HALF)); }

// Returns f, exactly, from the result of `offset_bits`.
INTERNAL vreal fraction_of(vword offset) {
  return from_bits((offset & MANTISSA_MASK) + bits(SQRT_HALF)) - 1;
}

// Completes a reduction from the result of `offset_bits` and f. It subtracts `extra` from k.
INTERNAL log_reduced reduce_fraction(vword offset, vreal extra, vreal f) {
  vreal s = div_in_range(f, 2 + f);
  return (log_reduced){small_uint_to_real(offset >> MANTISSA_BITS, EXPONENT_BIAS + extra), s,
                       fma(-s, f, fma(-2, s, f))};
}

// Reduces x 2^-extra, where x is positive and normal.
INTERNAL log_reduced reduce_normal(vreal x, vreal extra) {
  return reduce_fraction(offset_bits(x), extra, fraction_of(offset_bits(x)));
}

// Reduces a double word whose high word is positive, normal and below 2^EXPONENT_BIAS. The low word
// is scaled by 2^-k and added to f, since near 1 it may be all of f.
INTERNAL log_reduced reduce_dw(double_word x) {
  vword offset = offset_bits(x.hi);
  vreal scale = from_bits(2 * bits(1.0f) - (offset & ~MANTISSA_MASK));
  vreal head = fraction_of(offset), f = fma(x.lo, scale, head);
  vreal lo = fma(x.lo, scale, head - f);
  log_reduced y = reduce_fraction(offset, 0, f);
  y.residual += fma(-y.s, lo, lo);
  return y;
}

// Reduces any positive finite x. A subnormal x is first scaled into the normal range.
INTERNAL log_reduced reduce_positive(vreal x) {
  vmask tiny = x < MIN_NORMAL;
  return reduce_normal(tiny ? x * POW2(MANTISSA_BITS) : x, tiny ? (vreal)MANTISSA_BITS : (vreal)0);
}

// Returns ln(1 + f) - 2 s, which is at most a hundredth of ln(1 + f).
INTERNAL vreal log_tail(log_reduced x) {
  vreal square = x.s * x.s;
  return fma(x.s, fma(square, polynomial(square, LOG_TAIL), -x.residual), x.residual);
}

// Returns k ln 2 + ln(1 + f). Where the two terms cancel, the last addition is exact.
INTERNAL vreal log_core(log_reduced x) {
  return fma(x.k, LN2_HI, fma(2, x.s, fma(x.k, LN2_LO, log_tail(x))));
}

// Returns ln x as a double word that is not normalised, with about twelve more bits than a real:
//
//   ln x = k ln 2 + 2 s + s^3 (2/3 + s^2 POW_TAIL(s^2)) + lost / (1 - s^2)
//
// Here lost = residual (1 - s) is the rounding error of 2 s, and 1 / (1 - s^2) is the derivative of
// atanh, taken as 1 + s^2 + s^4.
INTERNAL double_word log_dw(log_reduced x) {
  double_word square = two_product(x.s, x.s);
  double_word cube = two_product(x.s, square.hi);
  cube.lo = fma(x.s, square.lo, cube.lo);

  vreal small = fma(square.lo, POW_TAIL[0], TWO_THIRDS_LO);
  double_word factor =
      fast_two_sum(TWO_THIRDS_HI, fma(square.hi, polynomial(square.hi, POW_TAIL), small));
  double_word tail = two_product(cube.hi, factor.hi);
  tail.lo = fma(cube.hi, factor.lo, fma(cube.lo, factor.hi, tail.lo));

  vreal lost = fma(-x.s, x.residual, x.residual);
  lost = fma(lost, fma(square.hi, square.hi, square.hi), lost);

  double_word head = fast_two_sum(x.k * LN2_HI, x.s + x.s);
  double_word sum = fast_two_sum(head.hi, tail.hi);
  return (double_word){sum.hi, (sum.lo + tail.lo) + fma(x.k, LN2_LO, head.lo + lost)};
}

// Returns y where x is positive and finite, and the logarithm's special value elsewhere.
INTERNAL vreal with_log_special_cases(vreal x, vreal y) {
  y = x < INFINITY ? y : x + x;
  y = x == 0 ? (vreal)-INFINITY : y;
  return x < 0 ? (vreal)NAN : y;
}
