// Evaluation of the polynomials in fitted/, whose coefficients are stored lowest degree first.
#pragma once

#include "primitive/fma.h"

// Horner's rule for c[first] + c[first + stride] x + c[first + 2 stride] x^2 + ...
INTERNAL vreal horner(vreal x, constant real *c, int count, int first, int stride) {
  int i = first + (count - 1 - first) / stride * stride;
  vreal sum = c[i];
#pragma unroll
  for (i -= stride; i >= first; i -= stride)
    sum = fma(sum, x, c[i]);
  return sum;
}

// Evaluates a polynomial. A long one uses the second-order Horner's rule, with separate chains for
// its odd and even terms, which halves the latency. The constant term is added last either way, as
// that addition dominates the rounding error.
INTERNAL vreal evaluate(vreal x, constant real *c, int count) {
  if (count < 7)
    return horner(x, c, count, 0, 1);
  vreal square = x * x;
  return fma(fma(horner(square, c, count, 2, 2), x, horner(square, c, count, 1, 2)), x, c[0]);
}

#define polynomial(x, coefficients) evaluate((x), (coefficients), LENGTH(coefficients))

// Evaluates a polynomial to several more bits than a real has, by a compensated Horner's rule. The
// first `low_count` coefficients have a low word in `low`. The fit checks that each of them is
// within a factor of 2 of its partial sum. By Sterbenz's lemma c[i] - hi is then exact, and one
// more fma gives the rounding error of the step.
INTERNAL double_word dw_evaluate(double_word x, constant real *c, int count, constant real *low,
                                 int low_count) {
  double_word sum = {evaluate(x.hi, c + low_count, count - low_count), 0};
#pragma unroll
  for (int i = low_count - 1; i >= 0; i--) {
    vreal hi = fma(sum.hi, x.hi, c[i]);
    vreal lo = fma(sum.hi, x.hi, c[i] - hi) + fma(sum.hi, x.lo, low[i]);
    sum = (double_word){hi, i == low_count - 1 ? lo : fma(sum.lo, x.hi, lo)};
  }
  return sum;
}

#define dw_polynomial(x, coefficients) \
  dw_evaluate((x), (coefficients), LENGTH(coefficients), coefficients##_LO, \
              LENGTH(coefficients##_LO))
