// Double-word numbers, and the error-free additions that produce them. A double word is the
// unevaluated sum hi + lo of two reals, and has about twice the precision of one. It is normalised
// if hi is the rounded sum. math/dw_arithmetic.h has the arithmetic on double words.
#pragma once

#include "base/real.h"

typedef struct {
  vreal hi, lo;
} double_word;

// TwoSum (Knuth): returns the rounded sum a + b and its rounding error, which add up to a + b.
INTERNAL double_word two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  vreal b_part = sum - a;
  return (double_word){sum, (a - (sum - b_part)) + (b - b_part)};
}

// FastTwoSum (Dekker): returns what TwoSum does, in half the operations. It requires that a is a
// multiple of the ULP of b, as it is when |a| >= |b|.
INTERNAL double_word fast_two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  return (double_word){sum, (a - sum) + b};
}

// Returns (x.hi + x.lo) 2^n with a single rounding, for a normalised x. Only the sign of x.lo is
// used.
//
// x.hi is already rounded, so `scale_pow2` alone would round a subnormal result twice. Double
// rounding is wrong only when x.hi lies exactly halfway between two subnormal results and x.lo is
// not zero. In that case x.hi first moves one ULP toward the exact value.
INTERNAL vreal scale_rounding_once(double_word x, vmask n) {
  vreal lost = fabs(x.hi - scale_pow2(scale_pow2(x.hi, n), -n));
  vreal half_step =
      pow2(clamp_int(-EXPONENT_BIAS - MANTISSA_BITS - n, 1 - EXPONENT_BIAS, EXPONENT_BIAS));
  vmask false_tie = (lost == half_step) & (x.lo != 0);
  vword step = has_sign_bit(x.hi) == has_sign_bit(x.lo) ? (vword)1 : (vword)-1;
  return scale_pow2(false_tie ? from_bits(bits(x.hi) + step) : x.hi, n);
}
