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

// From here on, tanh rounds to 1.
#define TANH_LIMIT (WORD_BITS == 32 ? 9.02f : 19.07f)

// With a = n (ln 2) / 2 + r, P = 2^n and t = tanh r, the addition theorem gives
//
//   tanh a = ((P - 1) + (P + 1) t) / ((P + 1) + (P - 1) t)
//
// Both sums and the quotient keep their rounding errors. n is rounded with a bias, so that no sum
// falls below half its first term. n also stops where P + 1 would be inexact: r then grows to 1.05,
// but the result is so near 1 that a rough t is enough.
EXPORT vreal _cl_tanh(vreal x) {
  vreal a = select_min(TANH_LIMIT, fabs(x));
  vreal shifted_n = select_min(fma(a, 2 * LOG2E_HI, -0.03125f), MANTISSA_BITS) + ROUND_SHIFT;
  vreal n = shifted_n - ROUND_SHIFT;
  vreal r = fma(n, -HALF_LN2_HI, a), square = r * r;
  double_word t = fast_two_sum(r, fma(r * square, polynomial(square, TANH_TAIL), n * -HALF_LN2_LO));

  vreal power = scale_normal((scaled){1, shifted_n}), less = power - 1, more = power + 1;
  vreal top = fma(more, t.hi, less), bottom = fma(less, t.hi, more);
  vreal q = div_in_range(top, bottom);
  vreal remainder = fma(-q, bottom, top) + fma(more, t.hi, less - top);
  remainder = fma(t.lo, fma(-q, less, more), fma(-q, fma(less, t.hi, more - bottom), remainder));
  return copysign(fma(remainder, recip_approx(bottom), q), x);
}

EXPORT_HALF_UNARY(_cl_sinh)
EXPORT_HALF_UNARY(_cl_cosh)
EXPORT_HALF_UNARY(_cl_tanh)
