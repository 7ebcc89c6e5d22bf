// What the exponentials share: a result in the form 2^n p, with p near 1, and how it is scaled.
#pragma once

#include "fitted/constants.h"
#include "fitted/exp.h"
#include "math/polynomial.h"
#include "math/wide.h"

// While |log2(result)| stays below this, the result is a normal number.
#define NORMAL_LIMIT (EXPONENT_BIAS - 2)
// Beyond this it is 0 or infinite, and up to it `scale` can still form its two factors.
#define SATURATION_LIMIT (2 * (EXPONENT_BIAS - 4))

typedef struct {
  vreal p;
  vreal shifted_n; // n + ROUNDER
} scaled;

// For a normal result: adds n to the exponent field.
INTERNAL vreal scale_normal(scaled y) {
  return from_bits(bits(y.p) + (bits(y.shifted_n) << MANTISSA_BITS));
}

// For any result. A subnormal one is rounded again, at twice the step or more, which halves the
// error of p and adds half a step.
INTERNAL vreal scale_any(scaled y) {
  return scale(y.p, AS(vmask, bits(y.shifted_n) - bits(ROUNDER)));
}

// e^x = 2^n e^r, where n = rint(x / ln 2), r = x - n ln 2 and |r| <= (ln 2) / 2.
INTERNAL scaled exp_core(vreal x) {
  vreal shifted_n = fma(x, LOG2E_HI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal r = fma(n, -LN2_LO, fma(n, -LN2_HI, x));
  return (scaled){fma(fma(polynomial(r, EXP_TAIL), r, 1), r, 1), shifted_n};
}

// A `scaled` whose p is not yet rounded.
typedef struct {
  double_word p;
  vreal shifted_n;
} scaled_wide;

// e^t = 2^n (1 + r + r^2 Q(r)), where r = t - n ln 2 stays in two parts for the linear term. The
// low word of the result is up to a tenth of the whole.
INTERNAL scaled_wide exp_unrounded(double_word t) {
  vreal shifted_n = fma(t.hi, LOG2E_HI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal r_hi = fma(n, -LN2_HI, t.hi);
  vreal r_lo = fma(n, -LN2_LO, t.lo);
  vreal r = r_hi + r_lo;
  double_word head = fast_two_sum(1, r_hi);
  return (scaled_wide){{head.hi, fma(r * r, polynomial(r, EXP_TAIL), head.lo + r_lo)}, shifted_n};
}

INTERNAL scaled exp_wide(double_word t) {
  scaled_wide y = exp_unrounded(t);
  return (scaled){rounded(y.p), y.shifted_n};
}

// Any e^t, if t.hi is not NaN.
INTERNAL vreal exp_wide_any(double_word t) {
  const real limit = SATURATION_LIMIT * LN2_HI;
  t.lo = magnitude(t.hi) < limit ? t.lo : (vreal)0;
  t.hi = clamp_real(t.hi, -limit, limit);
  return scale_any(exp_wide(t));
}

// e^x - 1 = (2^n - 1) + 2^n (r + r^2/2 + r^3 P(r)), normalised, for e^x in the normal range. The
// sum cancels up to two bits, so all but the cubic term are kept exactly.
INTERNAL double_word expm1_wide(vreal x) {
  vreal shifted_n = fma(x, LOG2E_HI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  double_word r = two_sum(fma(n, -LN2_HI, x), n * -LN2_LO);
  double_word half_square = two_product(r.hi, 0.5f * r.hi);
  double_word p = fast_two_sum(r.hi, half_square.hi);
  vreal small = (p.lo + half_square.lo) + fma(r.lo, p.hi, r.lo);
  p.lo = fma(half_square.hi * (r.hi + r.hi), polynomial(r.hi, EXPM1_TAIL), small);

  vreal power = scale_normal((scaled){1, shifted_n});
  double_word whole = two_sum(power, -1);
  double_word sum = fast_two_sum(whole.hi, power * p.hi);
  return fast_two_sum(sum.hi, fma(power, p.lo, sum.lo + whole.lo));
}
