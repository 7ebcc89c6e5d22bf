// Arithmetic on double words. The results are not normalised: the low word is small, but may exceed
// half an ULP of the high word.
#pragma once

#include "primitive/division.h"
#include "primitive/fma.h"

// Makes the high word the rounded sum of the two.
INTERNAL double_word dw_normalize(double_word a) { return fast_two_sum(a.hi, a.lo); }

INTERNAL vreal dw_round(double_word a) { return a.hi + a.lo; }

INTERNAL double_word dw_select(vmask first, double_word a, double_word b) {
  return (double_word){first ? a.hi : b.hi, first ? a.lo : b.lo};
}

INTERNAL double_word dw_neg(double_word a) { return (double_word){-a.hi, -a.lo}; }

// Returns 1 / x to within 6 %, which is enough for a low word, for 0 <= x < 2^(EXPONENT_BIAS - 2).
// Read as an integer, the bits of a number are nearly a scaled and biased logarithm, so this
// negates that. Zero gives a large finite number.
INTERNAL vreal recip_approx(vreal x) {
  return from_bits(2 * bits(1.0f) - HIDDEN_BIT / 10 - bits(x));
}

OVERLOADED double_word dw_add(double_word a, vreal b) {
  double_word sum = two_sum(a.hi, b);
  return (double_word){sum.hi, sum.lo + a.lo};
}

OVERLOADED double_word dw_add(double_word a, double_word b) {
  double_word sum = dw_add(a, b.hi);
  return (double_word){sum.hi, sum.lo + b.lo};
}

OVERLOADED double_word dw_mul(double_word a, vreal b) {
  double_word p = two_product(a.hi, b);
  return (double_word){p.hi, fma(a.lo, b, p.lo)};
}

// Multiplies two double words. The product of the two low words is negligible, and is left out.
OVERLOADED double_word dw_mul(double_word a, double_word b) {
  double_word p = dw_mul(a, b.hi);
  return (double_word){p.hi, fma(a.hi, b.lo, p.lo)};
}

// Returns a / b for a normalised b. The low word is the remainder of the high words' quotient,
// divided by b.hi.
INTERNAL double_word dw_div(double_word a, double_word b) {
  vreal hi = div_rte(a.hi, b.hi);
  return (double_word){hi, div_rte(fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo), b.hi)};
}

// Returns sqrt(a) for a normalised positive a. The low word is a Newton step, (a - hi^2) / (2 hi).
INTERNAL double_word dw_sqrt(double_word a) {
  vreal hi = sqrt_rte(a.hi);
  return (double_word){hi, div_rte(fma(-hi, hi, a.hi) + a.lo, hi + hi)};
}
