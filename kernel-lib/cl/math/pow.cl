// pow, powr, pown and rootn, by x^y = e^(y ln x). The exponent y ln x can reach 2^7 in float and
// 2^10 in double, and its absolute error becomes the result's relative error. So ln x is carried to
// about twelve more bits than a real has.
#include "math/half.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "primitive/round.h"

// Returns pow for any x and y, with the special values of C99 F.9.4.4.
SLOW_PATH vreal pow_special(vreal x, vreal y) {
  // Unless |x| is 1, the result is 0 or infinite long before |y| reaches 2^64.
  vreal a = fabs(x);
  double_word t = dw_mul(log_dw(reduce_positive(a)), clamp_real(y, -0x1p64f, 0x1p64f));
  vreal z = exp_dw_any(t);

  vmask zero_or_infinite = (a == 0) | (a == INFINITY);
  z = zero_or_infinite ? ((a == 0) == (y < 0) ? (vreal)INFINITY : (vreal)0) : z;
  z = is_integral(y) & !is_integral(0.5f * y) ? copysign(z, x) : z;
  z = (x < 0) & !zero_or_infinite & !is_integral(y) ? (vreal)NAN : z;
  z = is_nan(x) | is_nan(y) ? x + y : z;
  return (x == 1) | (y == 0) ? (vreal)1 : z;
}

// powr is defined as e^(y ln x), so it gives NaN for x < 0, and wherever y ln x is 0 times
// infinity.
SLOW_PATH vreal powr_special(vreal x, vreal y) {
  vmask undefined = (((x == 0) | (x == INFINITY)) & (y == 0)) | ((x == 1) & !is_finite(y));
  // As an unsigned integer, a negative x is greater than -0. Unlike x < 0, this test also holds for
  // a subnormal x on a CPU that flushes subnormals to zero.
  return undefined | (bits(x) > SIGN_BIT) | is_nan(x) | is_nan(y) ? (vreal)NAN
                                                                  : pow_special(fabs(x), y);
}

// The fast path of pow and powr takes a positive normal x whose result is normal.
INTERNAL vreal power(vreal x, vreal y, bool is_powr) {
  double_word t = dw_mul(log_dw(reduce_normal(x, 0)), y);
  vreal z = scale_normal(exp_dw(t));
  vmask rare = is_not_positive_normal(x) | !(fabs(t.hi) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    z = rare ? (is_powr ? powr_special(x, y) : pow_special(x, y)) : z;
  return z;
}

EXPORT vreal _cl_pow(vreal x, vreal y) { return power(x, y, false); }

EXPORT vreal _cl_powr(vreal x, vreal y) { return power(x, y, true); }

// Converts n exactly. A float cannot hold every int, but a double word can.
INTERNAL double_word int_to_dw(vint n) {
  return WORD_BITS == 32 ? fast_two_sum(CAST(vreal, n & ~0xff), CAST(vreal, n & 0xff))
                         : (double_word){CAST(vreal, n), 0};
}

// Returns n ln x for pown, or (ln x) / n for rootn.
INTERNAL double_word integer_power_exponent(log_reduced x, vint n, bool is_root) {
  double_word y = int_to_dw(n);
  return is_root ? dw_div(log_dw(x), y) : dw_mul(dw_normalize(log_dw(x)), y);
}

// Returns a^n or a^(1/n) for any a >= 0 or NaN, and any n.
SLOW_PATH vreal integer_power_special(vreal a, vint n, bool is_root) {
  vreal z = exp_dw_any(integer_power_exponent(reduce_positive(a), n, is_root));
  vreal y = CAST(vreal, n);
  z = (a == 0) | (a == INFINITY) ? ((a == 0) == (y < 0) ? (vreal)INFINITY : (vreal)0) : z;
  z = is_nan(a) ? a + a : z;
  return y == 0 ? (vreal)(is_root ? NAN : 1) : z;
}

// Returns |x|^n or |x|^(1/n), with the sign of x if n is odd.
INTERNAL vreal integer_power(vreal x, vint n, bool is_root) {
  vreal a = fabs(x);
  double_word t = integer_power_exponent(reduce_normal(a, 0), n, is_root);
  vreal z = scale_normal(exp_dw(t));
  vmask rare = is_not_positive_normal(a) | !(fabs(t.hi) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    z = rare ? integer_power_special(a, n, is_root) : z;
  return xor_sign(z, bits(x) & CAST(vword, n) << (WORD_BITS - 1));
}

EXPORT vreal _cl_pown(vreal x, vint n) { return integer_power(x, n, false); }

EXPORT vreal _cl_rootn(vreal x, vint n) {
  return (x < 0) & !is_odd(CAST(vword, n)) ? (vreal)NAN : integer_power(x, n, true);
}

EXPORT_HALF_WITH_INT(_cl_pown)
EXPORT_HALF_WITH_INT(_cl_rootn)
EXPORT_HALF_BINARY(_cl_pow)
EXPORT_HALF_BINARY(_cl_powr)
