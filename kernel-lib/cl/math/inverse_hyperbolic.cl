// asinh, acosh and atanh, where a = |x|:
//
//   asinh a = ln(a + sqrt(a^2 + 1))
//   acosh a = ln(a + sqrt(a^2 - 1))
//   atanh a = ln((1 + a) / (1 - a)) / 2
//
// The argument of the logarithm is formed as a double word. Near 1, rounding it to a real would
// lose most of the result's digits.
#include "math/half.h"
#include "math/logarithm.h"
#include "math/square_root.h"

// Below this, asinh a and atanh a round to a, and even a double word near 1 would be too coarse.
#define TINY POW2(-MANTISSA_BITS / 2 - 2)
// From here on, a^2 nearly overflows.
#define HUGE POW2(EXPONENT_BIAS / 2)

// Returns ln(a + sqrt(a^2 + 1)). With w the rounded root, a Newton step adds (a^2 + 1 - w^2) / (2
// w). For a small a that is much of the result, so the rough 1 / (2 w) is one that is exact at w
// = 1.
INTERNAL vreal asinh_core(vreal a) {
  vreal sum = fma(a, a, 1), w = sqrt_beside_division(sum);
  vreal residual = fma(-w, w, sum) + fma(a, a, 1 - sum);
  double_word u = fast_two_sum(w, a);
  u.lo = fma(residual, from_bits(bits(1.0f) + bits(0.5f) - bits(w)), u.lo);
  return log_core(reduce_dw(u));
}

// Returns ln(a + sqrt(a^2 - 1)) in the same way, for a > 1.
INTERNAL vreal acosh_core(vreal a) {
  double_word square = two_product(a, a);
  vreal w = sqrt_beside_division(fma(a, a, -1));
  double_word u = fast_two_sum(a, w);
  u.lo = fma(fma(-w, w, square.hi - 1) + square.lo, recip_approx(w + w), u.lo);
  return log_core(reduce_dw(u));
}

// Returns ln(2a) for a >= HUGE, infinity or NaN. It adds 1 to the exponent, as 2a could overflow.
SLOW_PATH vreal log_of_twice(vreal a) {
  return is_finite(a) ? log_core(reduce_normal(a, -1)) : a + a;
}

EXPORT vreal _cl_asinh(vreal x) {
  vreal a = fabs(x);
  vreal y = a < TINY ? a : asinh_core(a);
  vmask rare = !(a < HUGE);
  if (any_lane(rare))
    y = rare ? log_of_twice(a) : y;
  return copysign(y, x);
}

EXPORT vreal _cl_acosh(vreal x) {
  vreal y = acosh_core(x);
  vmask rare = !((x > 1) & (x < HUGE));
  if (any_lane(rare))
    y = x < 1 ? (vreal)NAN : x == 1 ? (vreal)0 : rare ? log_of_twice(x) : y;
  return y;
}

// FastTwoSum gives 1 + a and 1 - a exactly for a <= 1. The remainder of their quotient u is divided
// by 1 - a, whose reciprocal is (u + 1) / 2.
EXPORT vreal _cl_atanh(vreal x) {
  vreal a = fabs(x);
  double_word top = fast_two_sum(1, a), bottom = fast_two_sum(1, -a);
  vreal u = div_in_range(top.hi, bottom.hi);
  vreal remainder = fma(-u, bottom.lo, fma(-u, bottom.hi, top.hi) + top.lo);
  vreal y = 0.5f * log_core(reduce_dw((double_word){u, remainder * fma(u, 0.5f, 0.5f)}));
  y = a < TINY ? a : a < 1 ? y : a == 1 ? (vreal)INFINITY : (vreal)NAN;
  return copysign(y, x);
}

EXPORT_HALF_UNARY(_cl_asinh)
EXPORT_HALF_UNARY(_cl_acosh)
EXPORT_HALF_UNARY(_cl_atanh)
