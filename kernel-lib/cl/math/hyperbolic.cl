// sinh, cosh and tanh, from E = e^a - 1 in two words, where a = |x|.
#include "math/exponential.h"
#include "math/half.h"

// e^a / 2, where e^-a no longer counts. Halving 2^n first keeps the last finite results.
SLOW_PATH vreal half_exp(vreal a) {
  scaled y = exp_core(clamp_real(a, 0, SATURATION_LIMIT * LN2_HI));
  return is_nan(a) ? a + a : scale_any((scaled){y.p, y.shifted_n - 1});
}

INTERNAL vreal hyperbolic(vreal a, bool is_sinh) {
  double_word less_one = expm1_wide(a);
  double_word whole = plus(less_one, 1);
  double_word first = is_sinh ? less_one : whole;
  double_word second = tame_over(is_sinh ? less_one : (double_word){1, 0}, whole);
  double_word sum = fast_two_sum(first.hi, second.hi);
  vreal y = 0.5f * (sum.hi + (sum.lo + (first.lo + second.lo)));
  vmask rare = !(a < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? half_exp(a) : y;
  return y;
}

// sinh a = (E + E / (E + 1)) / 2, in which nothing cancels.
EXPORT vreal _cl_sinh(vreal x) { return with_sign_of(hyperbolic(magnitude(x), true), x); }

// cosh a = (E + 1 + 1 / (E + 1)) / 2.
EXPORT vreal _cl_cosh(vreal x) { return hyperbolic(magnitude(x), false); }

// tanh a = E / (E + 2), with E taken at 2a. Long before the limit it is 1.
EXPORT vreal _cl_tanh(vreal x) {
  vreal a = magnitude(x);
  double_word less_one = expm1_wide(a > 20 ? (vreal)40 : a + a);
  return is_nan(x) ? x + x : with_sign_of(rounded(tame_over(less_one, plus(less_one, 2))), x);
}

EXPORT_HALF_UNARY(_cl_sinh)
EXPORT_HALF_UNARY(_cl_cosh)
EXPORT_HALF_UNARY(_cl_tanh)
