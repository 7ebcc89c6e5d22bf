// The correctly rounded erf and erfc. With a = |x|,
//
//   erf a = a CR_ERF(a^2 - 7.75)                                for a <= ERF_END
//   erfc a = e^(-a^2) w CR_ERFC(w - 5/8), where w = 4 / (a + 4)   for a <= ERFC_END
#include "cr/accurate/elementary.h"
#include "cr/exponential.h"

// From here on, erf rounds to 1, and erfc to 0.
#define ERF_END 3.9375f
#define ERFC_END 10.25f
// Below this, erfc is a normal number.
#define ERFC_NORMAL_END 9.125f

INTERNAL estimate erf_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(select_min(ERF_END, fabs(x)), is_general);
  wide centred = w_mad(widen(a.x), widen(a.x), WIDE_OF(-7.75));
  return odd_estimate(w_mul(widen(a.x), w_polynomial(centred, CR_ERF)), a, x);
}

// For a negative x, the result is 2 - erfc a.
INTERNAL estimate erfc_estimate(vfloat x, bool is_general __attribute__((unused))) {
  wide a = widen(select_min(x < 0 ? (vfloat)ERF_END : (vfloat)ERFC_END, fabs(x)));
  wide t = w_mul(w_square(a), WIDE_OF(-WIDE_LOG2E));
  exponent parts = split(t);
  wide w = w_div(WIDE_OF(4.0), w_add(a, WIDE_OF(4.0)));
  wide factor = w_mul(w, w_polynomial(w_add(w, WIDE_OF(-0.625)), CR_ERFC));
  wide gaussian = w_mul(exp2_of_fraction(parts.r), widen(x < 0 ? -pow2(parts.n) : (vfloat)1));
  wide value = w_mad(gaussian, factor, widen(x < 0 ? (vfloat)2 : (vfloat)0));
  estimate y = estimate_of(value, x < 0 ? (vint)0 : parts.n, !(x < ERFC_NORMAL_END));
  return with_error_of_exponent(y, t);
}

// Returns erf x, or erfc x = 1 - erf x, to within 2^-90. With g = e^(-a^2) / sqrt(pi),
//
//   erf a = 2 a g (1 + 2 a^2 / 3 + (2 a^2)^2 / (3 5) + ...)               for a < 4
//   erfc a = g / (a + (1/2) / (a + (2/2) / (a + (3/2) / (a + ...))))     for a >= 4
SHARED float128 error_function(float128 x, bool is_complement) {
  float128 a = f128_abs(x), square = f128_square(x), erf;
  float128 g = f128_mul(f128_exp(f128_neg_if(true, square)), INVERSE_SQRT_PI_128);
  if (a.exponent < 2) {
    float128 sum = series(f128_scale(square, 1), ALWAYS_1, (linear){2, 3}, ALWAYS_1, 104);
    erf = f128_mul(f128_mul(f128_scale(a, 1), g), sum);
  } else {
    float128 numerator = a, denominator = f128_of(1);
#pragma nounroll
    for (int k = 48; k > 0; k--) {
      float128 part = f128_mul(f128_scale(f128_of(k), -1), denominator);
      denominator = numerator;
      numerator = f128_add(f128_mul(a, numerator), part);
    }
    float128 erfc = f128_div(f128_mul(g, denominator), numerator);
    if (is_complement && !x.is_negative)
      return erfc;
    erf = f128_sub(f128_of(1), erfc);
  }
  erf = f128_neg_if(x.is_negative, erf);
  return is_complement ? f128_sub(f128_of(1), erf) : erf;
}

INTERNAL float128 erf_accurate(float128 x) { return error_function(x, false); }
INTERNAL float128 erfc_accurate(float128 x) { return error_function(x, true); }

#define NAME erf
#include "cr/export.inc"

#define NAME erfc
#include "cr/export.inc"
