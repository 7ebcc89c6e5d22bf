// The correctly rounded exp, exp2, exp10, expm1, sinh, cosh and tanh.
#include "cr/accurate/elementary.h"
#include "cr/exponential.h"

// The argument of b^x, where b = 2^factor. The general estimate clamps it.
INTERNAL rescaled limit_power(vfloat x, float factor, bool is_general) {
  const float limit = SATURATED_POWER / factor;
  return (rescaled){is_general ? clamp_real(x, -limit, limit) : x, 0,
                    !(fabs(x) < NORMAL_POWER / factor)};
}

INTERNAL estimate power_estimate(exponent t, rescaled x) {
  return estimate_of(exp2_of_fraction(t.r), t.n, x.is_rare);
}

INTERNAL estimate exp_estimate(vfloat x, bool is_general) {
  rescaled a = limit_power(x, (float)WIDE_LOG2E, is_general);
  return power_estimate(split_natural(a.x), a);
}

INTERNAL estimate exp2_estimate(vfloat x, bool is_general) {
  rescaled a = limit_power(x, 1, is_general);
  integer n = from_shifted(a.x + ROUND_SHIFT);
  return power_estimate((exponent){n.n, widen(a.x - n.real)}, a);
}

INTERNAL estimate exp10_estimate(vfloat x, bool is_general) {
  const float rough = (float)SPLIT_LOG2_10_HI;
  rescaled a = limit_power(x, rough, is_general);
  return power_estimate(split_product(a.x, SPLIT_OF(SPLIT_LOG2_10_HI, SPLIT_LOG2_10_LO), rough), a);
}

// Returns 2^-n, or a negligible number for a large n.
INTERNAL wide inverse_pow2(vint n) { return widen(pow2(-__builtin_elementwise_min(n, (vint)60))); }

// Returns (2^t + one) / 2^n = (2^r - 1) + (1 + one 2^-n), where `one` is 1 or -1.
INTERNAL wide offset_power(exponent t, wide one) {
  return w_mad(t.r, w_polynomial(t.r, CR_EXP2), w_mad(one, inverse_pow2(t.n), WIDE_OF(1.0)));
}

// Below -20, the result rounds to -1.
INTERNAL estimate expm1_estimate(vfloat x, bool is_general) {
  rescaled limited = limit_power(select_max(-20, x), (float)WIDE_LOG2E, is_general);
  rescaled a = magnify(limited.x, is_general);
  exponent t = split_natural(a.x);
  estimate y = estimate_of(offset_power(t, WIDE_OF(-1.0)), t.n + a.n, limited.is_rare | a.is_rare);
  return with_sign(y, x == 0 ? bits(x) : (vuint)0);
}

// With e^a = 2^n 2^r, and C and S the hyperbolic cosine and sine of r ln 2,
//
//   (e^a + one e^-a) / 2 = 2^(n - 1) (C (1 + u) + S (1 - u)), where u = one 2^(-2 n)
INTERNAL estimate hyperbolic_estimate(rescaled a, wide one, bool is_general) {
  rescaled limited = limit_power(a.x, (float)WIDE_LOG2E, is_general);
  exponent t = split_natural(limited.x);
  wide u = w_mul(one, inverse_pow2(2 * t.n));
  wide odd = w_mul(w_odd_polynomial(t.r, CR_SINH), w_sub(WIDE_OF(1.0), u));
  wide value = w_mad(w_polynomial(w_square(t.r), CR_COSH), w_add(WIDE_OF(1.0), u), odd);
  return estimate_of(w_mul(value, WIDE_OF(0.5)), t.n + a.n, limited.is_rare | a.is_rare);
}

INTERNAL estimate sinh_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  return with_sign(hyperbolic_estimate(a, WIDE_OF(-1.0), is_general), bits(x));
}

INTERNAL estimate cosh_estimate(vfloat x, bool is_general) {
  return hyperbolic_estimate((rescaled){fabs(x), 0, 0}, WIDE_OF(1.0), is_general);
}

// tanh a = (e^(2a) - 1) / (e^(2a) + 1), which rounds to 1 from 10 on.
INTERNAL estimate tanh_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(select_min(10, fabs(x)), is_general);
  exponent t = split_natural(a.x + a.x);
  return odd_estimate(w_div(offset_power(t, WIDE_OF(-1.0)), offset_power(t, WIDE_OF(1.0))), a, x);
}

INTERNAL float128 exp_accurate(float128 x) { return f128_exp(x); }
INTERNAL float128 exp2_accurate(float128 x) { return f128_exp(f128_mul(x, LN2_128)); }
INTERNAL float128 exp10_accurate(float128 x) { return f128_exp(f128_mul(x, LN10_128)); }
INTERNAL float128 expm1_accurate(float128 x) { return f128_expm1(x); }

// sinh a = (E + E / (E + 1)) / 2, where E = e^a - 1.
INTERNAL float128 sinh_accurate(float128 x) {
  float128 e = f128_expm1(f128_abs(x));
  return f128_neg_if(x.is_negative, f128_scale(f128_add(e, f128_div(e, f128_add_int(e, 1))), -1));
}

INTERNAL float128 cosh_accurate(float128 x) {
  float128 e = f128_exp(x);
  return f128_scale(f128_add(e, f128_div(f128_of(1), e)), -1);
}

INTERNAL float128 tanh_accurate(float128 x) {
  float128 e = f128_expm1(f128_scale(x, 1));
  return f128_div(e, f128_add_int(e, 2));
}

#define NAME exp
#include "cr/export.inc"

#define NAME exp2
#include "cr/export.inc"

#define NAME exp10
#include "cr/export.inc"

#define NAME expm1
#include "cr/export.inc"

#define NAME sinh
#include "cr/export.inc"

#define NAME cosh
#include "cr/export.inc"

#define NAME tanh
#include "cr/export.inc"
