// sinh, cosh and tanh. Each is computed for a = |x|, and the odd ones then take the sign of x.
#include "fitted/hyperbolic.h"
#include "math/exponential.h"
#include "math/half.h"

// Returns e^a / 2, which is both sinh a and cosh a once e^-a is negligible. It subtracts 1 from the
// exponent before scaling, as e^a overflows where the result is still finite.
SLOW_PATH vreal half_exp(vreal a) {
  scaled y = exp_core(clamp_real(a, 0, SATURATION_LIMIT * LN2_HI));
  return is_nan(a) ? a + a : scale_any((scaled){y.p, y.shifted_n - 1});
}

// Returns f(a) for a >= 0, where f is sinh or cosh. With a = n ln 2 + r and |r| <= (ln 2) / 2, the
// addition theorem gives
//
//   f(a) = value cosh r + slope sinh r
//   value = f(n ln 2) and slope = f'(n ln 2), each of which is (2^n +- 2^-n) / 2
//   cosh r = 1 + r^2 COSH_TAIL(r^2)
//   sinh r = r + r^3 SINH_TAIL(r^2)
//
// `value` and `slope` are exact double words. The head value + slope r keeps its rounding error,
// which joins the terms of higher degree.
INTERNAL vreal hyperbolic(vreal a, bool is_sinh) {
  vreal shifted_n = fma(a, LOG2E_HI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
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

EXPORT vreal _cl_sinh(vreal x) { return copysign(hyperbolic(fabs(x), true), x); }

EXPORT vreal _cl_cosh(vreal x) { return hyperbolic(fabs(x), false); }

// tanh a = E / (E + 2), where E = e^(2a) - 1, in double words. The argument is clamped to 20, which
// keeps E finite; by then the result has rounded to 1.
EXPORT vreal _cl_tanh(vreal x) {
  vreal a = fabs(x);
  double_word less_one = expm1_dw(a > 20 ? (vreal)40 : a + a);
  return is_nan(x) ? x + x : copysign(dw_round(dw_div_in_range(less_one, dw_add(less_one, 2))), x);
}

EXPORT_HALF_UNARY(_cl_sinh)
EXPORT_HALF_UNARY(_cl_cosh)
EXPORT_HALF_UNARY(_cl_tanh)
