// The correctly rounded log, log2, log10, log1p, asinh, acosh and atanh.
#include "cr/accurate/elementary.h"
#include "cr/logarithm.h"

// Adds the results for an argument u that is not positive and finite.
INTERNAL estimate with_log_specials(estimate y, vfloat u) {
  y = with_special(y, u == INFINITY, INFINITY);
  return with_special(y, u <= 0, u == 0 ? (vfloat)-INFINITY : (vfloat)NAN);
}

INTERNAL estimate log2_estimate(vfloat x, bool is_general) {
  return with_log_specials(estimate_of(log2_of(x, false, is_general), 0, is_not_positive_normal(x)),
                           x);
}

INTERNAL estimate multiplied(estimate y, wide factor) {
  y.value = w_mul(y.value, factor);
  return y;
}

INTERNAL estimate log_estimate(vfloat x, bool is_general) {
  return multiplied(log2_estimate(x, is_general), WIDE_OF(WIDE_LN2));
}

INTERNAL estimate log10_estimate(vfloat x, bool is_general) {
  return multiplied(log2_estimate(x, is_general), WIDE_OF(WIDE_LOG10_2));
}

// Returns log2((b + d) / b) + extra, given the k of that ratio. It keeps the bits of a tiny d.
INTERNAL wide log2_of_ratio(wide d, wide b, vint k, vint extra) {
  wide power = widen(pow2(k));
  wide s = w_div(w_mad(w_sub(WIDE_OF(1.0), power), b, d), w_mad(w_add(WIDE_OF(1.0), power), b, d));
  return log2_from(k + extra, s, false);
}

INTERNAL estimate log1p_estimate(vfloat x, bool is_general) {
  rescaled large = shrink(x, is_general), a = magnify(large.x, is_general);
  wide log = log2_of_ratio(widen(a.x), WIDE_OF(1.0), nearest_log2(1 + a.x), large.n);
  estimate y = estimate_of(log, a.n, large.is_rare | a.is_rare | (x <= -1));
  y = with_sign(multiplied(y, WIDE_OF(WIDE_LN2)), x == 0 ? bits(x) : (vuint)0);
  return with_log_specials(y, 1 + x);
}

// asinh a = ln u, where u = a + w and w = sqrt(a^2 + 1). For k = 0, s = (u - 1) / (u + 1) would
// cancel, but it also equals a / (w + 1).
INTERNAL estimate asinh_estimate(vfloat x, bool is_general) {
  rescaled large = shrink(fabs(x), is_general), a = magnify(large.x, is_general);
  wide w = w_sqrt(w_mad(widen(a.x), widen(a.x), WIDE_OF(1.0)));
  vint k = nearest_log2(a.x + narrow(w));
  wide power = widen(pow2(k)), is_far = widen(k == 0 ? (vfloat)0 : (vfloat)1);
  wide s =
      w_div(w_mad(is_far, w_sub(w, power), widen(a.x)), w_mad(is_far, widen(a.x), w_add(w, power)));
  estimate y = odd_estimate(w_mul(log2_from(k + large.n, s, false), WIDE_OF(WIDE_LN2)), a, x);
  y.is_rare |= large.is_rare;
  return with_special(y, fabs(x) == INFINITY, x);
}

// acosh a = ln(1 + d), where d = (a - 1) + sqrt((a - 1) (a + 1)).
INTERNAL estimate acosh_estimate(vfloat x, bool is_general) {
  rescaled a = shrink(x, is_general);
  wide less = w_add(widen(a.x), WIDE_OF(-1.0));
  wide d = w_add(less, w_sqrt(w_mul(less, w_add(less, WIDE_OF(2.0)))));
  wide log = log2_of_ratio(d, WIDE_OF(1.0), nearest_log2(1 + narrow(d)), a.n);
  estimate y = estimate_of(w_mul(log, WIDE_OF(WIDE_LN2)), 0, a.is_rare | (x < 1));
  return with_special(with_special(y, x == INFINITY, x), x < 1, NAN);
}

// atanh a = ln((b + 2 a) / b) / 2, where b = 1 - a.
INTERNAL estimate atanh_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  wide twice = w_mul(widen(a.x), WIDE_OF(2.0)), b = w_sub(WIDE_OF(1.0), widen(a.x));
  wide log = log2_of_ratio(twice, b, rough_log2(1 + a.x, 1 - a.x), 0);
  estimate y = odd_estimate(w_mul(log, WIDE_OF(WIDE_LN2 / 2)), a, x);
  y.is_rare |= !(a.x < 1);
  return with_special(y, a.x >= 1, a.x == 1 ? copysign(INFINITY, x) : (vfloat)NAN);
}

INTERNAL float128 log_accurate(float128 x) { return f128_log(x); }
INTERNAL float128 log2_accurate(float128 x) { return f128_mul(f128_log(x), LOG2E_128); }
INTERNAL float128 log10_accurate(float128 x) { return f128_div(f128_log(x), LN10_128); }
INTERNAL float128 log1p_accurate(float128 x) { return f128_log1p(x); }

// asinh a = ln(1 + a + a^2 / (1 + sqrt(a^2 + 1))).
INTERNAL float128 asinh_accurate(float128 x) {
  float128 square = f128_square(x), root = f128_sqrt(f128_add_int(square, 1));
  float128 d = f128_add(f128_abs(x), f128_div(square, f128_add_int(root, 1)));
  return f128_neg_if(x.is_negative, f128_log1p(d));
}

INTERNAL float128 acosh_accurate(float128 x) {
  return f128_log(f128_add(x, f128_sqrt(f128_add_int(f128_square(x), -1))));
}

INTERNAL float128 atanh_accurate(float128 x) {
  return f128_scale(f128_log1p(f128_div(f128_scale(x, 1), f128_sub(f128_of(1), x))), -1);
}

#define NAME log
#include "cr/export.inc"

#define NAME log2
#include "cr/export.inc"

#define NAME log10
#include "cr/export.inc"

#define NAME log1p
#include "cr/export.inc"

#define NAME asinh
#include "cr/export.inc"

#define NAME acosh
#include "cr/export.inc"

#define NAME atanh
#include "cr/export.inc"
