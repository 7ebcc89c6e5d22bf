// The exponential, the logarithm, the sine and the arctangent in float128, by their Taylor series.
// Each has a relative error below 2^-118, apart from what its argument's error causes.
#pragma once

#include "cr/accurate/float128.h"
#include "fitted/cr.h"

// The integer slope k + start.
typedef struct {
  int slope, start;
} linear;

INTERNAL int at(linear f, int k) { return f.slope * k + f.start; }

#define ALWAYS_1 ((linear){0, 1})

// Sums a hypergeometric series. Its term 0 is 1, and term k + 1 is term k times
// x p(k) / (q(k) r(k)). Horner's rule keeps the sum as a fraction, and so divides only once.
SHARED float128 series(float128 x, linear p, linear q, linear r, int terms) {
  float128 numerator = f128_of(1), denominator = numerator;
#pragma nounroll
  for (int k = terms - 2; k >= 0; k--) {
    denominator = f128_mul(denominator, f128_of(at(q, k) * at(r, k)));
    numerator = f128_add(denominator, f128_mul(f128_mul(x, f128_of(at(p, k))), numerator));
  }
  return f128_div(numerator, denominator);
}

// e^t = 2^n e^r, where |r| <= (ln 2) / 2. A huge t gives a number that is beyond every float.
SHARED float128 f128_exp(float128 t) {
  if (t.exponent > 10)
    return f128_scale(f128_of(1), t.is_negative ? -4096 : 4096);
  int n = f128_to_int(f128_mul(t, LOG2E_128));
  float128 r = f128_sub(t, f128_mul(f128_of(n), LN2_128));
  return f128_scale(series(r, ALWAYS_1, (linear){1, 1}, ALWAYS_1, 26), n);
}

SHARED float128 f128_expm1(float128 t) {
  return t.exponent < -2 ? f128_mul(t, series(t, ALWAYS_1, (linear){1, 2}, ALWAYS_1, 24))
                         : f128_add_int(f128_exp(t), -1);
}

// Returns s (1 + z / 3 + z^2 / 5 + ...), which is atanh s if z = s^2, and atan s if z = -s^2.
INTERNAL float128 inverse_tangent(float128 s, float128 z, int terms) {
  return f128_mul(s, series(z, (linear){2, 1}, (linear){2, 3}, ALWAYS_1, terms));
}

// ln(1 + d) = k ln 2 + 2 atanh(f / (2 + f)), where u = 1 + d = 2^k (1 + f) and -1/4 <= f < 1/2.
// Both u and d are given, as either may have lost the other's bits.
SHARED float128 logarithm(float128 u, float128 d) {
  int k = u.exponent + (int)(u.hi >> 62 & 1);
  float128 f = k == 0 ? d : f128_add_int(f128_scale(u, -k), -1);
  float128 s = f128_div(f, f128_add_int(f, 2));
  float128 twice = f128_scale(inverse_tangent(s, f128_square(s), 27), 1);
  return f128_add(f128_mul(f128_of(k), LN2_128), twice);
}

INTERNAL float128 f128_log(float128 u) { return logarithm(u, f128_add_int(u, -1)); }
INTERNAL float128 f128_log1p(float128 d) { return logarithm(f128_add_int(d, 1), d); }

// Returns |a|^y for a other than zero. The relative error is below 2^-112 if the result is between
// 2^-300 and 2^300.
SHARED float128 f128_pow(float128 a, float128 y) {
  return f128_exp(f128_mul(y, f128_log(f128_abs(a))));
}

INTERNAL float128 f128_sqrt(float128 a) {
  return a.hi == 0 ? a : f128_pow(a, f128_scale(f128_of(1), -1));
}

// sin(pi t) = (-1)^n sin r, where r = pi (t - n) and |r| <= pi/2.
SHARED float128 f128_sinpi(float128 t) {
  t = f128_mod_2(t);
  int n = f128_to_int(t);
  float128 r = f128_mul(f128_add_int(t, -n), PI_128);
  float128 z = f128_neg_if(true, f128_square(r));
  return f128_neg_if(n & 1, f128_mul(r, series(z, ALWAYS_1, (linear){2, 2}, (linear){2, 3}, 20)));
}

INTERNAL float128 f128_cospi(float128 t) {
  return f128_sinpi(f128_add(f128_mod_2(t), f128_scale(f128_of(1), -1)));
}

// Returns atan2(y, x), unless both are zero. With q the smaller magnitude divided by the larger,
//
//   atan q = pi/4 + atan((q - 1) / (q + 1)) for q > 2/5,   and   atan(1 / q) = pi/2 - atan q
SHARED float128 f128_atan2(float128 y, float128 x) {
  bool is_swapped = f128_is_smaller(x, y);
  float128 least = f128_abs(is_swapped ? x : y), greatest = f128_abs(is_swapped ? y : x);
  bool is_far = f128_is_smaller(f128_scale(greatest, 1), f128_mul(least, f128_of(5)));
  float128 s = f128_div(is_far ? f128_sub(least, greatest) : least,
                        is_far ? f128_add(least, greatest) : greatest);
  // A tiny quotient may be a midpoint between two subnormal floats, and its arctangent is just
  // below that. So the square stays large enough for `f128_round` to see it.
  float128 z = f128_neg_if(true, f128_square(s));
  z.exponent = __builtin_elementwise_max(z.exponent, -98);
  float128 angle = inverse_tangent(s, z, 50);
  angle = is_far ? f128_add(f128_scale(PI_128, -2), angle) : angle;
  angle = is_swapped ? f128_sub(f128_scale(PI_128, -1), angle) : angle;
  return f128_neg_if(y.is_negative, x.is_negative ? f128_sub(PI_128, angle) : angle);
}
