// The core of the exponential functions. Each result has the form 2^n p, with p near 1.
#pragma once

#include "fitted/constants.h"
#include "fitted/exp.h"
#include "math/polynomial.h"
#include "math/dw_arithmetic.h"

// While |log2(result)| stays below this, the result is a normal number.
#define NORMAL_LIMIT (EXPONENT_BIAS - 2)
// Once |log2(result)| exceeds this, the result is 0 or infinite. Up to it, `scale_pow2` can still
// form its two factors.
#define SATURATION_LIMIT (2 * (EXPONENT_BIAS - 4))

// The value 2^n p.
typedef struct {
  vreal p;
  vreal shifted_n; // n + ROUND_SHIFT
} scaled;

// Returns 2^n p for a normal result, by adding n to the exponent field of p.
INTERNAL vreal scale_normal(scaled y) {
  return from_bits(bits(y.p) + (bits(y.shifted_n) << MANTISSA_BITS));
}

// Returns 2^n p for any result. A subnormal result is rounded a second time, to an ULP at least
// twice as large. In those ULPs, that halves the error of p and adds 1/2.
INTERNAL vreal scale_any(scaled y) {
  return scale_pow2(y.p, AS(vmask, bits(y.shifted_n) - bits(ROUND_SHIFT)));
}

// e^x = 2^n e^r, where n = rint(x / ln 2), r = x - n ln 2 and |r| <= (ln 2) / 2. The reduction is
// Cody-Waite's, with an exact first step. Then e^r = 1 + r + r^2 EXP_TAIL(r).
INTERNAL scaled exp_core(vreal x) {
  vreal shifted_n = fma(x, LOG2E_HI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  vreal r = fma(n, -LN2_LO, fma(n, -LN2_HI, x));
  return (scaled){fma(fma(polynomial(r, EXP_TAIL), r, 1), r, 1), shifted_n};
}

// The value 2^n p, where p is a double word that has not been rounded yet.
typedef struct {
  double_word p;
  vreal shifted_n;
} scaled_dw;

// e^t = 2^n (1 + r + r^2 EXP_TAIL(r)) for a double word t. The linear term keeps r = t - n ln 2 in
// two parts. The result is not normalised: its low word is up to a tenth of its value.
INTERNAL scaled_dw exp_unrounded(double_word t) {
  vreal shifted_n = fma(t.hi, LOG2E_HI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  vreal r_hi = fma(n, -LN2_HI, t.hi);
  vreal r_lo = fma(n, -LN2_LO, t.lo);
  vreal r = r_hi + r_lo;
  double_word head = fast_two_sum(1, r_hi);
  return (scaled_dw){{head.hi, fma(r * r, polynomial(r, EXP_TAIL), head.lo + r_lo)}, shifted_n};
}

// Returns e^t for a double word t, with p rounded to a real.
INTERNAL scaled exp_dw(double_word t) {
  scaled_dw y = exp_unrounded(t);
  return (scaled){dw_round(y.p), y.shifted_n};
}

// Returns e^t for any t whose high word is not NaN. The result may overflow or underflow.
INTERNAL vreal exp_dw_any(double_word t) {
  const real limit = SATURATION_LIMIT * LN2_HI;
  t.lo = fabs(t.hi) < limit ? t.lo : (vreal)0;
  t.hi = clamp_real(t.hi, -limit, limit);
  return scale_any(exp_dw(t));
}
