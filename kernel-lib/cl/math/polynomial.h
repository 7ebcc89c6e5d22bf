// Polynomials with fitted coefficients, lowest degree first.
#pragma once

#include "primitive/fma.h"

// c[first] + c[first + stride] x + c[first + 2 stride] x^2 + ...
INTERNAL vreal horner(vreal x, constant real *c, int count, int first, int stride) {
  int i = first + (count - 1 - first) / stride * stride;
  vreal sum = c[i];
#pragma unroll
  for (i -= stride; i >= first; i -= stride)
    sum = fma(sum, x, c[i]);
  return sum;
}

// A long polynomial runs as two chains, of its odd and its even terms, which halves the latency.
// The constant term comes last either way, as it sets the rounding error.
INTERNAL vreal evaluate(vreal x, constant real *c, int count) {
  if (count < 7)
    return horner(x, c, count, 0, 1);
  vreal square = x * x;
  return fma(fma(horner(square, c, count, 2, 2), x, horner(square, c, count, 1, 2)), x, c[0]);
}

#define polynomial(x, coefficients) evaluate((x), (coefficients), LENGTH(coefficients))

// The same to several bits more, for a table whose first `wide` coefficients have a low word. The
// fit makes sure that each of those is within a factor of 2 of its partial sum. Their difference is
// then exact, and gives the rounding error of the step.
INTERNAL double_word evaluate_wide(double_word x, constant real *c, int count, constant real *low,
                                   int wide) {
  double_word sum = {evaluate(x.hi, c + wide, count - wide), 0};
#pragma unroll
  for (int i = wide - 1; i >= 0; i--) {
    vreal hi = fma(sum.hi, x.hi, c[i]);
    vreal lo = fma(sum.hi, x.hi, c[i] - hi) + fma(sum.hi, x.lo, low[i]);
    sum = (double_word){hi, i == wide - 1 ? lo : fma(sum.lo, x.hi, lo)};
  }
  return sum;
}

#define wide_polynomial(x, coefficients) \
  evaluate_wide((x), (coefficients), LENGTH(coefficients), coefficients##_LO, \
                LENGTH(coefficients##_LO))
