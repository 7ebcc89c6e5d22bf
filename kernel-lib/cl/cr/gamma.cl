// The correctly rounded tgamma, lgamma and lgamma_r. With a = |x|, and z = a + 6 if a < 6 and
// otherwise z = a,
//
//   gamma(a) = gamma(z) / F, where F = a (a + 1) ... (z - 1)
//   log2 gamma(z) = (z - 1/2) (log2 z - log2 e) + WIDE_STIRLING + CR_STIRLING(1 / z^2) / z
//   gamma(-a) = -pi / (a sin(pi a) gamma(a))
#include "cr/accurate/elementary.h"
#include "cr/exponential.h"
#include "cr/logarithm.h"
#include "cr/sine.h"
#include "math/gamma_sign.h"
#include "math/pair.h"
#include "primitive/division.h"

// gamma(x) = 2^t numerator / denominator.
typedef struct {
  wide t, numerator, denominator;
} factored;

// Returns log2 gamma(z), with `extra` added to log2 z. One division gives 1 / z and the s of
// cr/logarithm.h.
INTERNAL wide stirling(wide z, vfloat rough_z, vint extra) {
  vint k = nearest_log2(rough_z);
  wide power = widen(pow2(k)), sum = w_add(z, power);
  wide inverse = w_div(WIDE_OF(1.0), w_mul(z, sum)), w = w_mul(sum, inverse);
  wide log = log2_from(k + extra, w_mul(w_mul(w_sub(z, power), z), inverse), true);
  wide rest = w_mad(w, w_polynomial(w_square(w), CR_STIRLING), WIDE_OF(WIDE_STIRLING));
  return w_mad(w_add(z, WIDE_OF(-0.5)), w_add(log, WIDE_OF(-WIDE_LOG2E)), rest);
}

// Factors gamma(x). The sine is that of pi |x|, and all else is computed at a. With u = a (a + 5),
// the six factors of F multiply to u (u + 4) (u + 6).
INTERNAL factored factor_gamma(vfloat x, vfloat a, vint extra) {
  vfloat shift = a < 6 ? (vfloat)6 : (vfloat)0;
  wide t = stirling(w_add(widen(a), widen(shift)), a + shift, extra);
  wide u = w_mul(widen(a), w_add(widen(a), WIDE_OF(5.0)));
  wide product = w_mul(w_mul(u, w_add(u, WIDE_OF(4.0))), w_add(u, WIDE_OF(6.0)));
  factored y = {t, WIDE_OF(1.0), w_select(a < 6, product, WIDE_OF(1.0))};
  if (some_lane(x < 0))
    y = (factored){w_select(x < 0, w_neg(t), t),
                   w_select(x < 0, w_mul(y.denominator, WIDE_OF(-WIDE_PI)), y.numerator),
                   w_select(x < 0, w_mul(widen(a), sinpi_of(fabs(x))), y.denominator)};
  return y;
}

// Up to 33.5 the result is normal. From 50 on, gamma(a) overflows and gamma(-a) underflows.
INTERNAL estimate tgamma_estimate(vfloat x, bool is_general) {
  rescaled small = magnify(x, is_general);
  vfloat a = fabs(small.x);
  factored parts = factor_gamma(small.x, is_general ? select_min(a, 50) : a, 0);
  exponent t = split(parts.t);
  wide value = w_div(w_mul(exp2_of_fraction(t.r), parts.numerator), parts.denominator);
  estimate y = estimate_of(value, t.n - small.n, small.is_rare | is_pole(x) | !(a < 33.5f));
  y = with_error_of_exponent(y, parts.t);
  return with_special(y, is_pole(x), x == 0 ? copysign(INFINITY, x) : (vfloat)NAN);
}

// The two logarithms cancel near the zeros of lgamma, so the error bound is an absolute one there.
// For a huge a, the result is a times a logarithm, so it is computed for a smaller a and scaled.
INTERNAL estimate lgamma_estimate(vfloat x, bool is_general) {
  rescaled small = magnify(x, is_general), large = shrink(fabs(small.x), is_general);
  factored parts = factor_gamma(small.x, large.x, large.n);
  vfloat rough_top = narrow(parts.numerator), rough_bottom = narrow(parts.denominator);
  vint k = rough_log2(fabs(rough_top), fabs(rough_bottom));
  wide bottom =
      w_mul(parts.denominator, widen(xor_sign(pow2(k), bits(rough_top) ^ bits(rough_bottom))));
  wide s = w_div(w_sub(parts.numerator, bottom), w_add(parts.numerator, bottom));
  wide value = w_mul(w_add(parts.t, log2_from(k - small.n, s, false)), WIDE_OF(WIDE_LN2));

  vint is_zero = (x == 1) | (x == 2);
  estimate y = estimate_of(value, large.n, small.is_rare | large.is_rare | is_pole(x) | is_zero);
  vfloat absolute = WIDE_IS_PAIR ? mad(fabs(narrow(parts.t)), 0.125f, 0.5f) : (vfloat)0.25f;
  y = with_growth(y, 1 + div_rte(absolute, fabs(narrow(value))));
  return with_special(with_special(y, is_zero, 0), is_pole(x) | (x == INFINITY), INFINITY);
}

// The coefficients B(2k) / (2k (2k - 1)) of Stirling's series, as fractions.
static constant int STIRLING_SERIES[][2] = {{1, 12},    {-1, 360},       {1, 1260},
                                            {-1, 1680}, {1, 1188},       {-691, 360360},
                                            {1, 156},   {-3617, 122400}, {43867, 244188}};

// Returns ln |gamma(x)| to within 2^-94. The recurrence moves the argument to z >= 32.
SHARED float128 lgamma_accurate(float128 x) {
  float128 z = f128_abs(x), product = f128_of(1), sum = f128_of(0);
  for (; z.exponent < 5; z = f128_add_int(z, 1))
    product = f128_mul(product, z);
  float128 w = f128_div(f128_of(1), z), square = f128_square(w);
#pragma nounroll
  for (int k = LENGTH(STIRLING_SERIES) - 1; k >= 0; k--)
    sum = f128_add(f128_mul(sum, square),
                   f128_div(f128_of(STIRLING_SERIES[k][0]), f128_of(STIRLING_SERIES[k][1])));
  float128 main = f128_mul(f128_add(z, f128_scale(f128_of(-1), -1)), f128_log(z));
  float128 log = f128_add(f128_sub(main, z), f128_add(LN_SQRT_2PI_128, f128_mul(sum, w)));
  if (x.is_negative)
    product = f128_div(f128_abs(f128_mul(x, f128_sinpi(x))), f128_mul(product, PI_128));
  return f128_sub(f128_neg_if(x.is_negative, log), f128_log(product));
}

INTERNAL float128 tgamma_accurate(float128 x) {
  return f128_neg_if(x.is_negative && f128_sinpi(x).is_negative, f128_exp(lgamma_accurate(x)));
}

#define NAME tgamma
#include "cr/export.inc"

#define NAME lgamma
#include "cr/export.inc"

#define STAMP(space, type, to_float) \
  EXPORT type _cl_cr_lgamma_r(type x, space vint *sign) { \
    *sign = gamma_sign(to_float(x)); \
    return _cl_cr_lgamma(x); \
  }
FOR_EACH_WRITABLE_SPACE(STAMP, vfloat, )
FOR_EACH_WRITABLE_SPACE(STAMP, vhalf, half_to_float)
#undef STAMP
