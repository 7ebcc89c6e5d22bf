// Fused multiply-add. The portable bodies are for processors that lack it, and rest on rounding to
// odd (Boldo and Melquiond, 2008): an inexact result takes the neighbour whose last bit is 1, so
// that a later rounding to at least two bits fewer acts as if on the exact value.
#pragma once

#include "base/double_word.h"

INTERNAL vdouble sum_to_odd(vdouble a, vdouble b) {
  vdouble sum = a + b;
  vdouble b_part = sum - a;
  vdouble error = (a - (sum - b_part)) + (b - b_part);
  vulong overshot = (AS(vulong, sum) ^ AS(vulong, error)) >> 63;
  // The error of a sum that is not finite is NaN, which leaves that sum alone.
  return (error < 0) | (error > 0) ? AS(vdouble, (AS(vulong, sum) - overshot) | 1) : sum;
}

#if WORD_BITS == 32

// The product of two floats is exact in double.
static __attribute__((noinline)) vreal fma_portably(vreal a, vreal b, vreal c) {
  return CAST(vfloat, sum_to_odd(CAST(vdouble, a) * CAST(vdouble, b), CAST(vdouble, c)));
}

#else
#include "primitive/fma_double.h"
#endif

INTERNAL vreal PRIMITIVE(fma_, ELEMENT)(vreal a, vreal b, vreal c) { return fma_portably(a, b, c); }

INTERNAL vreal fma(vreal a, vreal b, vreal c) { return PRIMITIVE(fma_, ELEMENT)(a, b, c); }

// a * b exactly, short of underflow.
INTERNAL double_word two_product(vreal a, vreal b) {
  vreal product = a * b;
  return (double_word){product, fma(a, b, -product)};
}
