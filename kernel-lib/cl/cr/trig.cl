// The correctly rounded sin, cos, sincos, tan, sinpi, cospi and tanpi. Angles are in units of pi
// for the sine, and of pi/2 for the tangent.
#include "cr/accurate/elementary.h"
#include "cr/sine.h"
#include "math/pair.h"
#include "math/trig_reduction.h"

// The angle n + t, in one of those units.
typedef struct {
  wide t;
  vuint n;
  vfloat growth;
} turns;

// Reduces a >= CODY_WAITE_LIMIT in units of pi/2. The absolute error is up to 2^-60, which matters
// for a small t.
INTERNAL turns reduce_large(vfloat a) {
  reduced_angle angle = reduce_payne_hanek(a);
  wide t = w_mul(w_add(widen(angle.r.hi), widen(angle.r.lo)), WIDE_OF(2 * WIDE_INVERSE_PI));
  return (turns){t, angle.n, fabs(angle.r.hi) < 0x1p-18f ? (vfloat)0x1p12f : (vfloat)1};
}

INTERNAL turns select_turns(vint first, turns a, turns b) {
  return (turns){w_select(first, a.t, b.t), first ? a.n : b.n, first ? a.growth : b.growth};
}

INTERNAL estimate trig_estimate(wide value, turns angle, rescaled a, bool is_general) {
  estimate y = estimate_of(value, a.n, a.is_rare | !(a.x < CODY_WAITE_LIMIT));
  y = is_general ? with_growth(y, angle.growth) : y;
  return with_special(with_sign(y, angle.n << 31), a.x == INFINITY, NAN);
}

// Estimates sin a, or cos a = sin(a + pi/2), for a >= 0.
INTERNAL estimate sine_estimate(rescaled a, bool is_cosine, bool is_general) {
  const float rough = (float)WIDE_INVERSE_PI;
  integer n =
      from_shifted(is_cosine ? mad(a.x, rough, 0.5f) + ROUND_SHIFT : mad(a.x, rough, ROUND_SHIFT));
  wide t = w_reduce(a.x, SPLIT_OF(SPLIT_INVERSE_PI_HI, SPLIT_INVERSE_PI_LO),
                    is_cosine ? n.real - 0.5f : n.real, true);
  turns angle = {t, AS(vuint, n.n), 1};
  if (is_general && some_lane(a.x >= CODY_WAITE_LIMIT)) {
    // In an odd quadrant, sin(pi/2 + r) = sin(pi/2 - |r|).
    turns large = reduce_large(a.x);
    vuint quadrant = large.n + (uint)is_cosine;
    wide r = w_mul(large.t, WIDE_OF(0.5));
    r = w_select(is_odd(quadrant), w_add(WIDE_OF(0.5), w_select(narrow(r) < 0, r, w_neg(r))), r);
    angle = select_turns(a.x >= CODY_WAITE_LIMIT, (turns){r, quadrant >> 1, large.growth}, angle);
  }
  return trig_estimate(sinpi_of_fraction(angle.t), angle, a, is_general);
}

INTERNAL estimate sin_estimate(vfloat x, bool is_general) {
  return with_sign(sine_estimate(magnify(fabs(x), is_general), false, is_general), bits(x));
}

INTERNAL estimate cos_estimate(vfloat x, bool is_general) {
  return sine_estimate((rescaled){fabs(x), 0, 0}, true, is_general);
}

// Returns tan(pi t / 2) for an even n, and its reciprocal for an odd one, where the tangent of the
// whole angle is minus that.
INTERNAL wide tangent_of(turns angle) {
  wide numerator = w_odd_polynomial(angle.t, CR_TAN_NUMERATOR);
  wide denominator = w_polynomial(w_square(angle.t), CR_TAN_DENOMINATOR);
  vint odd = is_odd(angle.n);
  return w_div(w_select(odd, denominator, numerator), w_select(odd, numerator, denominator));
}

INTERNAL estimate tan_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  integer n = from_shifted(mad(a.x, TWO_OVER_PI, ROUND_SHIFT));
  wide t = w_reduce(a.x, SPLIT_OF(2 * SPLIT_INVERSE_PI_HI, 2 * SPLIT_INVERSE_PI_LO), n.real, true);
  turns angle = {t, AS(vuint, n.n), 1};
  if (is_general && some_lane(a.x >= CODY_WAITE_LIMIT))
    angle = select_turns(a.x >= CODY_WAITE_LIMIT, reduce_large(a.x), angle);
  return with_sign(trig_estimate(tangent_of(angle), angle, a, is_general), bits(x));
}

INTERNAL estimate sinpi_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  return with_special(odd_estimate(sinpi_of(a.x), a, x), a.x == INFINITY, NAN);
}

// cos(pi r) = sin(pi (1/2 - |r|)), which is +0 at each zero.
INTERNAL estimate cospi_estimate(vfloat x, bool is_general __attribute__((unused))) {
  wide t = w_sub(WIDE_OF(0.5), widen(fabs(reduce_modulo_2(fabs(x)))));
  return with_special(estimate_of(sinpi_of_fraction(t), 0, 0), fabs(x) == INFINITY, NAN);
}

// At |x| = 0, 1/2, 1 and 3/2, the tangent is +0, +infinity, -0 and -infinity.
INTERNAL estimate tanpi_estimate(vfloat x, bool is_general) {
  rescaled a = magnify(fabs(x), is_general);
  vfloat quadrants = 2 * reduce_modulo_2(a.x);
  integer n = from_shifted(quadrants + ROUND_SHIFT);
  turns angle = {widen(quadrants - n.real), AS(vuint, n.n), 1};
  estimate y = with_sign(odd_estimate(tangent_of(angle), a, x), angle.n << 31);
  vint is_on_axis = quadrants == n.real;
  y.is_rare |= is_on_axis;
  vfloat on_axis = is_odd(angle.n) ? (vfloat)INFINITY : (vfloat)0;
  y = with_special(y, is_on_axis, xor_sign(on_axis, bits(x) ^ angle.n << 30));
  return with_special(y, a.x == INFINITY, NAN);
}

// Returns x / pi modulo 2. Each word of 2/pi gives an exact product, whose multiples of 2 are
// dropped before the sum.
SHARED float128 in_units_of_pi(float128 x) {
  float128 sum = f128_of(0);
#pragma nounroll
  for (int i = 1; i < LENGTH(TWO_OVER_PI_BITS); i++) {
    float128 part = f128_normalize((float128){TWO_OVER_PI_BITS[i], 0, 62 - 32 * i, 0});
    sum = f128_add(sum, f128_mod_2(f128_mul(x, part)));
  }
  return sum;
}

INTERNAL float128 sinpi_accurate(float128 x) { return f128_sinpi(x); }
INTERNAL float128 cospi_accurate(float128 x) { return f128_cospi(x); }
INTERNAL float128 tanpi_accurate(float128 x) { return f128_div(f128_sinpi(x), f128_cospi(x)); }
INTERNAL float128 sin_accurate(float128 x) { return sinpi_accurate(in_units_of_pi(x)); }
INTERNAL float128 cos_accurate(float128 x) { return cospi_accurate(in_units_of_pi(x)); }
INTERNAL float128 tan_accurate(float128 x) { return tanpi_accurate(in_units_of_pi(x)); }

#define NAME sin
#include "cr/export.inc"

#define NAME cos
#include "cr/export.inc"

#define NAME tan
#include "cr/export.inc"

#define NAME sinpi
#include "cr/export.inc"

#define NAME cospi
#include "cr/export.inc"

#define NAME tanpi
#include "cr/export.inc"

#define STAMP(space, type) \
  EXPORT type _cl_cr_sincos(type x, space type *cosine) { \
    *cosine = _cl_cr_cos(x); \
    return _cl_cr_sin(x); \
  }
FOR_EACH_WRITABLE_SPACE(STAMP, vfloat)
FOR_EACH_WRITABLE_SPACE(STAMP, vhalf)
#undef STAMP
