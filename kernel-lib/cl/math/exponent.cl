// logb, ilogb, frexp and ldexp, which read or change the exponent. A subnormal number has the
// exponent that it would have if it were normalised.
#include "math/pair.h"

// The bias makes the exponent non-negative, as `small_uint_to_real` requires.
EXPORT vreal _cl_logb(vreal x) {
  const int bias = 2 * EXPONENT_BIAS;
  vreal exponent = small_uint_to_real(AS(vword, unpack(x).exponent + bias), bias);
  return x == 0 ? (vreal)-INFINITY : is_finite(x) ? exponent : fabs(x + x);
}

EXPORT vint _cl_ilogb(vreal x) {
  _Static_assert(FP_ILOGBNAN == INT_MAX, "NaN and infinity give the same");
  vmask special = x == 0 ? (vmask)FP_ILOGB0 : (vmask)INT_MAX;
  return CAST(vint, is_finite_nonzero(x) ? unpack(x).exponent : special);
}

// The two results of frexp: x = fraction 2^exponent, with 1/2 <= |fraction| < 1.
INTERNAL int_pair fraction_and_exponent(vreal x) {
  unpacked y = unpack(x);
  return (int_pair){is_finite_nonzero(x) ? 0.5f * y.mantissa : x,
                    CAST(vint, is_finite_nonzero(x) ? y.exponent + 1 : (vmask)0)};
}

// ldexp adds n to the exponent of x and scales the mantissa by the sum, so a subnormal result is
// rounded once. The clamps lie beyond overflow and underflow, and keep the sum from wrapping.
EXPORT vreal _cl_ldexp(vreal x, vint n) {
  const int limit = 2 * (EXPONENT_BIAS - 1);
  unpacked y = unpack(x);
  vmask exponent = y.exponent + clamp_int(CAST(vmask, n), -2 * limit, 2 * limit);
  return is_finite_nonzero(x) ? scale_pow2(y.mantissa, clamp_int(exponent, -limit, limit)) : x;
}

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_INT, _cl_frexp, fraction_and_exponent)
EXPORT_HALF_UNARY(_cl_logb)
EXPORT_HALF_WITH_INT(_cl_ldexp)

#if WORD_BITS == 32
EXPORT vint _cl_ilogb(vhalf x) { return _cl_ilogb(half_to_float(x)); }
#endif

#if WIDTH > 1
#define EXPORT_WITH_SCALAR(type) \
  EXPORT VECTOR(type) _cl_ldexp(VECTOR(type) x, int n) { return _cl_ldexp(x, (vint)n); }
FOR_EACH_TYPE(EXPORT_WITH_SCALAR)
#endif
