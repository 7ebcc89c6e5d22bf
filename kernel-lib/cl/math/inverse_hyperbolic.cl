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

// Below this, asinh a and atanh a round to a, and even a double word near 1 would be too coarse.
#define TINY POW2(-MANTISSA_BITS / 2 - 2)
// From here on, sqrt(a^2 + 1) and sqrt(a^2 - 1) equal a to twice the precision of a real.
#define HUGE POW2(MANTISSA_BITS)

// Returns ln(a + sqrt(a^2 + one)), where `one` is 1 or -1.
INTERNAL vreal log_of_sum_with_root(vreal a, real one) {
  double_word radical = dw_sqrt(dw_normalize(dw_add(two_product(a, a), one)), true);
  return log_core(reduce_dw(dw_add(radical, a)));
}

// Returns ln(2a) for a >= HUGE, infinity or NaN. It adds 1 to the exponent, as 2a could overflow.
SLOW_PATH vreal log_of_twice(vreal a) {
  return is_finite(a) ? log_core(reduce_normal(a, -1)) : a + a;
}

EXPORT vreal _cl_asinh(vreal x) {
  vreal a = fabs(x);
  vreal y = a < TINY ? a : log_of_sum_with_root(a, 1);
  vmask rare = !(a < HUGE);
  if (any_lane(rare))
    y = rare ? log_of_twice(a) : y;
  return copysign(y, x);
}

EXPORT vreal _cl_acosh(vreal x) {
  vreal y = log_of_sum_with_root(x, -1);
  vmask rare = !((x > 1) & (x < HUGE));
  if (any_lane(rare))
    y = x < 1 ? (vreal)NAN : x == 1 ? (vreal)0 : rare ? log_of_twice(x) : y;
  return y;
}

// FastTwoSum gives 1 + a and 1 - a exactly for a <= 1.
EXPORT vreal _cl_atanh(vreal x) {
  vreal a = fabs(x);
  vreal y = 0.5f * log_core(reduce_dw(dw_div_in_range(fast_two_sum(1, a), fast_two_sum(1, -a))));
  y = a < TINY ? a : a < 1 ? y : a == 1 ? (vreal)INFINITY : (vreal)NAN;
  return copysign(y, x);
}

EXPORT_HALF_UNARY(_cl_asinh)
EXPORT_HALF_UNARY(_cl_acosh)
EXPORT_HALF_UNARY(_cl_atanh)
