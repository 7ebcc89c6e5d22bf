// Fused multiply-add. The portable bodies serve CPUs that lack the instruction. They rely on
// rounding to odd (Boldo and Melquiond, 2008): an inexact result takes the neighbour whose last bit
// is 1, so a later rounding to at least two bits fewer acts as if on the exact value.
#pragma once

#include "base/double_word.h"

// Returns a + b rounded to odd. TwoSum gives the error. If that is not zero, the sum is truncated
// toward zero and its last bit is set.
INTERNAL vdouble sum_to_odd(vdouble a, vdouble b) {
  vdouble sum = a + b;
  vdouble b_part = sum - a;
  vdouble error = (a - (sum - b_part)) + (b - b_part);
  vulong overshot = (AS(vulong, sum) ^ AS(vulong, error)) >> 63;
  // The error of a sum that is not finite is NaN, which leaves that sum alone.
  return (error < 0) | (error > 0) ? AS(vdouble, (AS(vulong, sum) - overshot) | 1) : sum;
}

#if WORD_BITS == 32

// The product of two floats is exact in double, so only the sum needs rounding to odd.
static __attribute__((noinline)) vreal portable_fma(vreal a, vreal b, vreal c) {
  return CAST(vfloat, sum_to_odd(CAST(vdouble, a) * CAST(vdouble, b), CAST(vdouble, c)));
}

#else
#include "primitive/fma_double.h"
#endif

INTERNAL vreal PRIMITIVE(fma_, ELEMENT)(vreal a, vreal b, vreal c) { return portable_fma(a, b, c); }

INTERNAL vreal fma(vreal a, vreal b, vreal c) { return PRIMITIVE(fma_, ELEMENT)(a, b, c); }

// TwoProduct: returns the rounded product a b and its error, which is exact unless it underflows.
INTERNAL double_word two_product(vreal a, vreal b) {
  vreal product = a * b;
  return (double_word){product, fma(a, b, -product)};
}
