// asinh, acosh and atanh: logarithms of an argument that is formed in two words.
#include "math/half.h"
#include "math/logarithm.h"

// Below this, asinh a and atanh a round to a, and the low word would be too coarse for them.
#define TINY POW2(-MANTISSA_BITS / 2 - 2)
// From here on, a^2 + 1 and a^2 - 1 have the root a to twice the precision.
#define HUGE POW2(MANTISSA_BITS)

// ln(a + sqrt(a^2 + one)).
INTERNAL vreal log_of_sum_with_root(vreal a, real one) {
  double_word side = root(normalized(plus(two_product(a, a), one)), true);
  return log_core(reduce_wide(plus(side, a)));
}

// ln(2a).
SLOW_PATH vreal log_of_twice(vreal a) {
  return is_finite(a) ? log_core(reduce_normal(a, -1)) : a + a;
}

EXPORT vreal _cl_asinh(vreal x) {
  vreal a = magnitude(x);
  vreal y = a < TINY ? a : log_of_sum_with_root(a, 1);
  vmask rare = !(a < HUGE);
  if (any_lane(rare))
    y = rare ? log_of_twice(a) : y;
  return with_sign_of(y, x);
}

EXPORT vreal _cl_acosh(vreal x) {
  vreal y = log_of_sum_with_root(x, -1);
  vmask rare = !((x > 1) & (x < HUGE));
  if (any_lane(rare))
    y = x < 1 ? (vreal)NAN : x == 1 ? (vreal)0 : rare ? log_of_twice(x) : y;
  return y;
}

// atanh a = ln((1 + a) / (1 - a)) / 2.
EXPORT vreal _cl_atanh(vreal x) {
  vreal a = magnitude(x);
  vreal y = 0.5f * log_core(reduce_wide(tame_over(fast_two_sum(1, a), fast_two_sum(1, -a))));
  y = a < TINY ? a : a < 1 ? y : a == 1 ? (vreal)INFINITY : (vreal)NAN;
  return with_sign_of(y, x);
}

EXPORT_HALF_UNARY(_cl_asinh)
EXPORT_HALF_UNARY(_cl_acosh)
EXPORT_HALF_UNARY(_cl_atanh)
