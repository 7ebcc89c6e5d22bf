// Unevaluated sums hi + lo, and the error-free additions that make them.
#pragma once

#include "base/real.h"

typedef struct {
  vreal hi, lo;
} double_word;

// a + b exactly (Knuth).
INTERNAL double_word two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  vreal b_part = sum - a;
  return (double_word){sum, (a - (sum - b_part)) + (b - b_part)};
}

// a + b exactly, if a is a multiple of the last place of b, as it is when |a| >= |b| (Dekker).
INTERNAL double_word fast_two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  return (double_word){sum, (a - sum) + b};
}

// (x.hi + x.lo) 2^n rounded, where x.hi is the rounded sum. Only the sign of x.lo counts.
//
// `scale` would round a subnormal result twice. That goes wrong only when the first rounding lands
// on a tie of the second, so step off the tie toward the exact value.
INTERNAL vreal scale_rounding_once(double_word x, vmask n) {
  vreal lost = magnitude(x.hi - scale(scale(x.hi, n), -n));
  vreal half_step =
      pow2(clamp_int(-EXPONENT_BIAS - MANTISSA_BITS - n, 1 - EXPONENT_BIAS, EXPONENT_BIAS));
  vmask false_tie = (lost == half_step) & (x.lo != 0);
  vword step = has_sign_bit(x.hi) == has_sign_bit(x.lo) ? (vword)1 : (vword)-1;
  return scale(false_tie ? from_bits(bits(x.hi) + step) : x.hi, n);
}
