// The argument reduction that the logarithms share:
//
//   x = 2^k (1 + f), sqrt(1/2) <= 1 + f < sqrt(2)
//   ln(1 + f) = 2 atanh(f / (2 + f))
#pragma once

#include "fitted/constants.h"
#include "fitted/log.h"
#include "math/polynomial.h"

// s is the rounded quotient, |s| <= 0.172, and residual = f - s (2 + f). As 2 / (2 + f) = 1 - s,
// twice the exact quotient is 2 s + residual (1 - s), to second order.
typedef struct {
  vreal k, s, residual;
} log_reduced;

// For x 2^-extra, where x is positive and normal.
INTERNAL log_reduced reduce_normal(vreal x, vreal extra) {
  vword offset = bits(x) + (bits(1.0f) - bits(SQRT_HALF));
  vreal k = small_to_real(offset >> MANTISSA_BITS, EXPONENT_BIAS + extra);
  vreal f = from_bits((offset & MANTISSA_MASK) + bits(SQRT_HALF)) - 1;
  vreal s = f / (2 + f);
  return (log_reduced){k, s, fma(-s, f, fma(-2, s, f))};
}

// For any positive finite x.
INTERNAL log_reduced reduce_positive(vreal x) {
  vmask tiny = x < MIN_NORMAL;
  return reduce_normal(tiny ? x * POW2(MANTISSA_BITS) : x, tiny ? (vreal)MANTISSA_BITS : (vreal)0);
}
