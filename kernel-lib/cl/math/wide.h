// Arithmetic on double words. A result's low word is small, but need not be under half a last
// place.
#pragma once

#include "primitive/division.h"
#include "primitive/fma.h"

// Makes the high word the rounded sum.
INTERNAL double_word normalized(double_word a) { return fast_two_sum(a.hi, a.lo); }

INTERNAL vreal rounded(double_word a) { return a.hi + a.lo; }

INTERNAL double_word choose(vmask first, double_word a, double_word b) {
  return (double_word){first ? a.hi : b.hi, first ? a.lo : b.lo};
}

INTERNAL double_word negated(double_word a) { return (double_word){-a.hi, -a.lo}; }

// 1 / x to within 6 %, which is all that a low word needs, for 0 <= x < 2^(EXPONENT_BIAS - 2). The
// bits of a number are nearly its logarithm. Zero gives a large finite number.
INTERNAL vreal rough_reciprocal(vreal x) {
  return from_bits(2 * bits(1.0f) - HIDDEN_BIT / 10 - bits(x));
}

INTERNAL double_word plus(double_word a, vreal b) {
  double_word sum = two_sum(a.hi, b);
  return (double_word){sum.hi, sum.lo + a.lo};
}

INTERNAL double_word sum_of(double_word a, double_word b) {
  double_word sum = plus(a, b.hi);
  return (double_word){sum.hi, sum.lo + b.lo};
}

INTERNAL double_word times(double_word a, vreal b) {
  double_word p = two_product(a.hi, b);
  return (double_word){p.hi, fma(a.lo, b, p.lo)};
}

// The product of the two low words is left out.
INTERNAL double_word product(double_word a, double_word b) {
  double_word p = times(a, b.hi);
  return (double_word){p.hi, fma(a.hi, b.lo, p.lo)};
}

// With `is_tame`, the high words are tame. A low word that is not would be too small to count.
INTERNAL vreal divided(vreal a, vreal b, bool is_tame) {
  return is_tame ? tame_quotient(a, b) : rounded_quotient(a, b);
}

// b is normalised.
INTERNAL double_word wide_quotient(double_word a, double_word b, bool is_tame) {
  vreal hi = divided(a.hi, b.hi, is_tame);
  return (double_word){hi, divided(fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo), b.hi, is_tame)};
}

INTERNAL double_word over(double_word a, double_word b) { return wide_quotient(a, b, false); }
INTERNAL double_word tame_over(double_word a, double_word b) { return wide_quotient(a, b, true); }

// a is normalised and positive.
INTERNAL double_word root(double_word a, bool is_tame) {
  vreal hi = is_tame ? tame_root(a.hi) : rounded_root(a.hi);
  return (double_word){hi, divided(fma(-hi, hi, a.hi) + a.lo, hi + hi, is_tame)};
}
