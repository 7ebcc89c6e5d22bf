// x^y = e^(y ln x). The exponent can reach 2^7 in float and 2^10 in double, and its absolute error
// becomes the result's relative one, so ln x is carried to about twelve bits more than a real has.
#include "math/half.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "primitive/round.h"

// ln x = k ln 2 + 2 s + s^3 (2/3 + s^2 P(s^2)) + (what rounding s lost) / (1 - s^2).
INTERNAL double_word log_wide(log_reduced x) {
  double_word square = two_product(x.s, x.s);
  double_word cube = two_product(x.s, square.hi);
  cube.lo = fma(x.s, square.lo, cube.lo);

  vreal small = fma(square.lo, POW_TAIL[0], TWO_THIRDS_LO);
  double_word factor =
      fast_two_sum(TWO_THIRDS_HI, fma(square.hi, polynomial(square.hi, POW_TAIL), small));
  double_word tail = two_product(cube.hi, factor.hi);
  tail.lo = fma(cube.hi, factor.lo, fma(cube.lo, factor.hi, tail.lo));

  vreal lost = fma(-x.s, x.residual, x.residual);
  lost = fma(lost, fma(square.hi, square.hi, square.hi), lost);

  double_word head = fast_two_sum(x.k * LN2_HI, x.s + x.s);
  double_word sum = fast_two_sum(head.hi, tail.hi);
  return (double_word){sum.hi, (sum.lo + tail.lo) + fma(x.k, LN2_LO, head.lo + lost)};
}

INTERNAL vmask is_whole(vreal x) { return round_to_whole(_rte, x) == x; }

// Any x and y, with the special values of C99 F.9.4.4.
SLOW_PATH vreal pow_special(vreal x, vreal y) {
  // Unless |x| is 1, the result is 0 or infinite long before |y| reaches 2^64.
  vreal a = magnitude(x);
  double_word t = times(log_wide(reduce_positive(a)), clamp_real(y, -0x1p64f, 0x1p64f));
  vreal z = exp_wide_any(t);

  vmask zero_or_infinite = (a == 0) | (a == INFINITY);
  z = zero_or_infinite ? ((a == 0) == (y < 0) ? (vreal)INFINITY : (vreal)0) : z;
  z = is_whole(y) & !is_whole(0.5f * y) ? with_sign_of(z, x) : z;
  z = (x < 0) & !zero_or_infinite & !is_whole(y) ? (vreal)NAN : z;
  z = is_nan(x) | is_nan(y) ? x + y : z;
  return (x == 1) | (y == 0) ? (vreal)1 : z;
}

// powr is e^(y ln x) to the letter: NaN for x < 0, and wherever that product is 0 times infinity.
SLOW_PATH vreal powr_special(vreal x, vreal y) {
  vmask undefined = (((x == 0) | (x == INFINITY)) & (y == 0)) | ((x == 1) & !is_finite(y));
  return undefined | !(x >= 0) | is_nan(y) ? (vreal)NAN : pow_special(magnitude(x), y);
}

INTERNAL vreal power(vreal x, vreal y, bool is_powr) {
  double_word t = times(log_wide(reduce_normal(x, 0)), y);
  vreal z = scale_normal(exp_wide(t));
  vmask rare = is_not_positive_normal(x) | !(magnitude(t.hi) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    z = rare ? (is_powr ? powr_special(x, y) : pow_special(x, y)) : z;
  return z;
}

EXPORT vreal _cl_pow(vreal x, vreal y) { return power(x, y, false); }

EXPORT vreal _cl_powr(vreal x, vreal y) { return power(x, y, true); }

EXPORT_HALF_BINARY(_cl_pow)
EXPORT_HALF_BINARY(_cl_powr)
