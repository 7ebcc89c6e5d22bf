// x^y = e^(y ln x). The exponent can reach 2^7 in float and 2^10 in double, and its absolute error
// becomes the result's relative one, so ln x is carried to about twelve bits more than a real has.
#include "math/half.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "primitive/round.h"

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
  // The bits of a negative number, even a subnormal one that the processor flushes, are above -0's.
  return undefined | (bits(x) > SIGN_BIT) | is_nan(x) | is_nan(y) ? (vreal)NAN
                                                                  : pow_special(magnitude(x), y);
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

// A float cannot hold every int, but two can.
INTERNAL double_word int_to_wide(vint n) {
  return WORD_BITS == 32 ? fast_two_sum(CAST(vreal, n & ~0xff), CAST(vreal, n & 0xff))
                         : (double_word){CAST(vreal, n), 0};
}

// n ln x or ln x / n.
INTERNAL double_word whole_exponent(log_reduced x, vint n, bool is_root) {
  double_word y = int_to_wide(n);
  return is_root ? over(log_wide(x), y) : product(normalized(log_wide(x)), y);
}

SLOW_PATH vreal whole_power_special(vreal a, vint n, bool is_root) {
  vreal z = exp_wide_any(whole_exponent(reduce_positive(a), n, is_root));
  vreal y = CAST(vreal, n);
  z = (a == 0) | (a == INFINITY) ? ((a == 0) == (y < 0) ? (vreal)INFINITY : (vreal)0) : z;
  z = is_nan(a) ? a + a : z;
  return y == 0 ? (vreal)(is_root ? NAN : 1) : z;
}

// |x|^n or |x|^(1/n), with the sign of x if n is odd.
INTERNAL vreal whole_power(vreal x, vint n, bool is_root) {
  vreal a = magnitude(x);
  double_word t = whole_exponent(reduce_normal(a, 0), n, is_root);
  vreal z = scale_normal(exp_wide(t));
  vmask rare = is_not_positive_normal(a) | !(magnitude(t.hi) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    z = rare ? whole_power_special(a, n, is_root) : z;
  return flip(z, bits(x) & CAST(vword, n) << (WORD_BITS - 1));
}

EXPORT vreal _cl_pown(vreal x, vint n) { return whole_power(x, n, false); }

EXPORT vreal _cl_rootn(vreal x, vint n) {
  return (x < 0) & !is_odd(CAST(vword, n)) ? (vreal)NAN : whole_power(x, n, true);
}

EXPORT_HALF_WITH_INT(_cl_pown)
EXPORT_HALF_WITH_INT(_cl_rootn)
EXPORT_HALF_BINARY(_cl_pow)
EXPORT_HALF_BINARY(_cl_powr)
