// erf and erfc. fit/erf.sollya gives the form of each piece.
#include "fitted/erf.h"
#include "math/exponential.h"
#include "math/half.h"

// 1 - 2^t / 4 = (1 - 2^n / 4) - (2^n / 4) (2^r - 1), where the first part is exact.
INTERNAL vreal erf_far(vreal a) {
  vreal t = polynomial(smaller(a, ERF_LIMIT) - ERF_SPLIT, ERF_FAR);
  vreal shifted_n = t + ROUNDER;
  vreal r = t - (shifted_n - ROUNDER);
  vreal step = scale_normal((scaled){-0.25f, shifted_n});
  return fma(step * r, polynomial(r, EXP2_TAIL), 1 + step);
}

EXPORT vreal _cl_erf(vreal x) {
  vreal a = magnitude(x);
  vreal y = fma(a, polynomial(a * a, ERF_NEAR), a);
  vmask far = a > ERF_SPLIT;
  if (some_lane(far))
    y = far ? erf_far(a) : y;
  return with_sign_of(y, x);
}

// One form serves from 0 until the result underflows, with every factor in two words.
INTERNAL scaled_wide erfc_unrounded(vreal a) {
  // Adding 2 leaves s so few bits that s - 1 and 4 - 2 s are exact.
  vreal coarse = tame_quotient(4, a + 2) + 2;
  vreal s = coarse - 2;
  vreal low = fma(-s, a, fma(-2, coarse, 8)) * (0.25f * s);
  double_word factor = wide_polynomial(((double_word){coarse - 3, low}), ERFC);
  scaled_wide gauss = exp_unrounded(two_product(a, -a));
  return (scaled_wide){product(normalized(gauss.p), product(factor, (double_word){s, low})),
                       gauss.shifted_n};
}

// From here on, the low word of the result could underflow.
#define ERFC_SMALL (WORD_BITS == 32 ? 8 : 25)

SLOW_PATH vreal erfc_of_large(vreal x) {
  scaled_wide y = erfc_unrounded(clamp_real(x, 0, ERFC_LIMIT));
  return is_nan(x) ? x + x : scale_any((scaled){rounded(y.p), y.shifted_n});
}

// For a negative argument, erfc(-a) = 2 - erfc a, which is 2 beyond the limit.
EXPORT vreal _cl_erfc(vreal x) {
  scaled_wide tail = erfc_unrounded(magnitude(larger(x, -ERF_LIMIT)));
  vreal power = scale_normal((scaled){with_sign_of(1, x), tail.shifted_n});
  vreal base = has_sign_bit(x) ? (vreal)2 : (vreal)0;
  vreal head = fma(power, tail.p.hi, base);
  vreal y = head + fma(power, tail.p.lo, fma(power, tail.p.hi, base - head));
  vmask rare = !(x < ERFC_SMALL);
  if (any_lane(rare))
    y = rare ? erfc_of_large(x) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_erf)
EXPORT_HALF_UNARY(_cl_erfc)
