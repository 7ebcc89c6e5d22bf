// The correctly rounded pow, powr, pown and rootn, by x^y = 2^t with t = y log2 |x|.
//
// The absolute error of t, times ln 2, is a relative error of the result. In a double, log2 |x| and
// the product are within 2^-49, and |t| <= 160, which gives 2^-42.2. 2^r adds 2^-44.
#include "cr/accurate/elementary.h"
#include "cr/exponential.h"
#include "cr/logarithm.h"
#include "primitive/round.h"

// As an unsigned integer, a negative x is greater than -0, even if it is subnormal and the CPU
// flushes it.
INTERNAL vint is_negative(vfloat x) { return bits(x) > SIGN_BIT; }

INTERNAL estimate power_estimate(wide t, vfloat x, bool is_general) {
  vfloat rough = narrow(t);
  if (is_general)
    t = w_select(fabs(rough) < SATURATED_POWER, t, widen(copysign(SATURATED_POWER, rough)));
  exponent parts = split(t);
  vint is_rare = is_not_positive_normal(x) | !(fabs(rough) < NORMAL_POWER);
  return with_error_of_exponent(estimate_of(exp2_of_fraction(parts.r), parts.n, is_rare), t);
}

// Gives the result the sign of x where the exponent y is odd, and adds the results for an x that is
// zero or infinite.
INTERNAL estimate with_sign_and_limits(estimate z, vfloat x, vfloat y, vuint is_odd_sign) {
  vuint sign = bits(x) & is_odd_sign;
  vfloat limit = (x == 0) == (y < 0) ? (vfloat)INFINITY : (vfloat)0;
  return with_special(with_sign(z, sign), !is_finite_nonzero(x), xor_sign(limit, sign));
}

// The special values are those of C99 F.9.4.4. Unless |x| is 1, the result is 0 or infinite long
// before |y| reaches 2^40.
INTERNAL estimate pow_estimate(vfloat x, vfloat y, bool is_general) {
  if (!is_general)
    return power_estimate(w_mul(widen(y), log2_of(x, true, false)), x, false);
  wide t = w_mul(widen(clamp_real(y, -0x1p40f, 0x1p40f)), log2_of(fabs(x), true, true));
  vint is_odd_power = is_integral(y) & !is_integral(0.5f * y) & (fabs(y) >= 1);
  estimate z = power_estimate(t, x, true);
  z = with_sign_and_limits(z, x, y, is_odd_power ? (vuint)SIGN_BIT : (vuint)0);
  z = with_special(z, is_negative(x) & is_finite(x) & !is_integral(y), NAN);
  z = with_special(z, is_nan(x) | is_nan(y), x + y);
  return with_special(z, (x == 1) | (y == 0), 1);
}

// powr gives NaN for x < 0, and wherever y ln x is 0 times infinity.
INTERNAL estimate powr_estimate(vfloat x, vfloat y, bool is_general) {
  estimate z = pow_estimate(is_general ? fabs(x) : x, y, is_general);
  vint is_undefined = (!is_finite_nonzero(x) & (y == 0)) | ((x == 1) & !is_finite(y));
  return with_special(z, is_undefined | is_negative(x), NAN);
}

INTERNAL estimate integer_power_estimate(vfloat x, vint n, bool is_root, bool is_general) {
  wide y = w_add(widen(CAST(vfloat, n & ~0xff)), widen(CAST(vfloat, n & 0xff)));
  wide log = log2_of(fabs(x), true, is_general);
  estimate z = power_estimate(is_root ? w_div(log, y) : w_mul(log, y), fabs(x), is_general);
  z = with_sign_and_limits(z, x, CAST(vfloat, n), AS(vuint, n) << 31);
  return with_special(with_special(z, is_nan(x), x + x), n == 0, is_root ? NAN : 1);
}

INTERNAL estimate pown_estimate(vfloat x, vint n, bool is_general) {
  return integer_power_estimate(x, n, false, is_general);
}

INTERNAL estimate rootn_estimate(vfloat x, vint n, bool is_general) {
  estimate z = integer_power_estimate(x, n, true, is_general);
  vint is_undefined = is_negative(x) & !is_odd(AS(vuint, n));
  z.is_rare |= is_undefined;
  return with_special(z, is_undefined, NAN);
}

// A negative x has an integer y.
INTERNAL float128 pow_accurate(float128 x, float128 y) {
  return f128_neg_if(x.is_negative && f128_mod_2(y).hi != 0, f128_pow(x, y));
}

INTERNAL float128 powr_accurate(float128 x, float128 y) { return f128_pow(x, y); }
INTERNAL float128 pown_accurate(float128 x, float128 n) { return pow_accurate(x, n); }

INTERNAL float128 rootn_accurate(float128 x, float128 n) {
  return f128_neg_if(x.is_negative, f128_pow(x, f128_div(f128_of(1), n)));
}

#define NAME pow
#define SECOND_IS_REAL
#include "cr/export.inc"

#define NAME powr
#define SECOND_IS_REAL
#include "cr/export.inc"

#define NAME pown
#define SECOND_IS_INT
#include "cr/export.inc"

#define NAME rootn
#define SECOND_IS_INT
#include "cr/export.inc"
