// sinh, cosh and tanh, where a = |x|.
#include "fitted/hyperbolic.h"
#include "math/exponential.h"
#include "math/half.h"

// e^a / 2, where e^-a no longer counts. Halving 2^n first keeps the last finite results.
SLOW_PATH vreal half_exp(vreal a) {
  scaled y = exp_core(clamp_real(a, 0, SATURATION_LIMIT * LN2_HI));
  return is_nan(a) ? a + a : scale_any((scaled){y.p, y.shifted_n - 1});
}

// With a = n ln 2 + r, f(a) = f(n ln 2) cosh r + f'(n ln 2) sinh r, and those two factors are
// (2^n +- 2^-n) / 2. The terms up to the first degree in r are summed exactly.
INTERNAL vreal hyperbolic(vreal a, bool is_sinh) {
  vreal shifted_n = fma(a, LOG2E_HI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal r_hi = fma(n, -LN2_HI, a), r_lo = n * -LN2_LO;
  vreal r = r_hi + r_lo, square = r * r;

  vword step = bits(shifted_n) << MANTISSA_BITS;
  vreal up = from_bits(bits(0.5f) + step), down = from_bits(bits(0.5f) - step);
  double_word value = fast_two_sum(up, is_sinh ? -down : down);
  double_word slope = fast_two_sum(up, is_sinh ? down : -down);
  vreal head = fma(slope.hi, r_hi, value.hi);
  vreal error = fma(slope.hi, r_hi, value.hi - head) + fma(slope.lo, r, value.lo);
  vreal odd = fma(r * square, polynomial(square, SINH_TAIL), r_lo);
  vreal y = head + fma(value.hi * square, polynomial(square, COSH_TAIL), fma(slope.hi, odd, error));
  vmask rare = !(a < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? half_exp(a) : y;
  return y;
}

EXPORT vreal _cl_sinh(vreal x) { return with_sign_of(hyperbolic(magnitude(x), true), x); }

EXPORT vreal _cl_cosh(vreal x) { return hyperbolic(magnitude(x), false); }

// tanh a = E / (E + 2), where E = e^(2a) - 1. Long before the limit it is 1.
EXPORT vreal _cl_tanh(vreal x) {
  vreal a = magnitude(x);
  double_word less_one = expm1_wide(a > 20 ? (vreal)40 : a + a);
  return is_nan(x) ? x + x : with_sign_of(rounded(tame_over(less_one, plus(less_one, 2))), x);
}

EXPORT_HALF_UNARY(_cl_sinh)
EXPORT_HALF_UNARY(_cl_cosh)
EXPORT_HALF_UNARY(_cl_tanh)
