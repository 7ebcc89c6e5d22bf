// Arithmetic on double words. A result's low word is small, but need not be under half a last
// place.
#pragma once

#include "primitive/fma.h"

// Makes the high word the rounded sum.
INTERNAL double_word normalized(double_word a) { return fast_two_sum(a.hi, a.lo); }

INTERNAL vreal rounded(double_word a) { return a.hi + a.lo; }

INTERNAL double_word plus(double_word a, vreal b) {
  double_word sum = two_sum(a.hi, b);
  return (double_word){sum.hi, sum.lo + a.lo};
}

INTERNAL double_word times(double_word a, vreal b) {
  double_word product = two_product(a.hi, b);
  return (double_word){product.hi, fma(a.lo, b, product.lo)};
}

// b is normalised.
INTERNAL double_word over(double_word a, double_word b) {
  vreal quotient = a.hi / b.hi;
  return (double_word){quotient, fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo) / b.hi};
}

// a is normalised and positive.
INTERNAL double_word root(double_word a) {
  vreal hi = __builtin_elementwise_sqrt(a.hi);
  return (double_word){hi, (fma(-hi, hi, a.hi) + a.lo) / (hi + hi)};
}
