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

// One form serves from 0 until the result underflows, with every factor in two words. For a
// negative argument, erfc(-a) = 2 - erfc a.
EXPORT vreal _cl_erfc(vreal x) {
  // Beyond these limits the result is 2 or 0.
  vreal a = magnitude(smaller(ERFC_LIMIT, larger(-ERF_LIMIT, x)));
  double_word below = two_sum(a, 2);
  vreal quotient = 4 / below.hi;
  vreal remainder = fma(-quotient, below.lo, fma(-quotient, below.hi, 4));
  double_word s = {quotient, remainder * (0.25f * quotient)};
  double_word u = fast_two_sum(-1, s.hi);
  u.lo += s.lo;

  scaled_wide gauss = exp_unrounded(two_product(a, -a));
  double_word y = product(normalized(gauss.p), product(wide_polynomial(u, ERFC), s));

  vreal power = scale_normal((scaled){-1, x < 0 ? gauss.shifted_n : (vreal)ROUNDER});
  double_word rest = fast_two_sum(2, power * y.hi);
  return x < 0 ? rest.hi + fma(power, y.lo, rest.lo)
               : scale_any((scaled){rounded(y), gauss.shifted_n});
}

EXPORT_HALF_UNARY(_cl_erf)
EXPORT_HALF_UNARY(_cl_erfc)
