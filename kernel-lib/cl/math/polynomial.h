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

#define polynomial(x, coefficients) \
  evaluate((x), (coefficients), sizeof(coefficients) / sizeof(real))
