// The inverse circular functions, in radians and in half turns.
#include "fitted/arc.h"
#include "math/half.h"
#include "math/polynomial.h"
#include "math/wide.h"

// eighths pi/4 + rest, where eighths is 0 to 4. Unless that is 0, |rest.hi| is the smaller part.
typedef struct {
  vreal eighths;
  double_word rest;
} angle;

INTERNAL vreal in_radians(angle a) {
  double_word head = fast_two_sum(a.eighths * QUARTER_PI_HI, a.rest.hi);
  return head.hi + (head.lo + fma(a.eighths, QUARTER_PI_LO, a.rest.lo));
}

// So enlarged, even a tiny angle has a low word that is a normal number.
#define ENLARGE POW2(2 * MANTISSA_BITS)

// Works on the angle times ENLARGE. a.rest already has the factor `enlarged`, which is that or 1.
INTERNAL vreal in_half_turns(angle a, real enlarged) {
  real factor = ENLARGE / enlarged;
  double_word rest = product(a.rest, (double_word){factor * INVERSE_PI_HI, factor * INVERSE_PI_LO});
  double_word head = fast_two_sum(a.eighths * (ENLARGE / 4), rest.hi);
  // The magnitude keeps a kernel with relaxed math from folding its own factor into this tiny one.
  return magnitude((head.hi + (head.lo + rest.lo)) * (1 / ENLARGE));
}

// asin a for a <= 1/2. Beyond that, acos a = 2 asin sqrt((1 - a) / 2), which is NaN beyond 1.
INTERNAL double_word lesser_arc(vreal a, vmask beyond) {
  vreal square = beyond ? fma(a, -0.5f, 0.5f) : a * a;
  vreal side = tame_root(square);
  vreal hi = beyond ? side + side : a;
  vreal lo = beyond ? fma(-side, side, square) * rough_reciprocal(side) : (vreal)0;
  return (double_word){hi, fma(hi * square, polynomial(square, ASIN_TAIL), lo)};
}

INTERNAL double_word negated_if(vmask negate, double_word a) {
  vword sign = negate ? (vword)SIGN_BIT : (vword)0;
  return (double_word){flip(a.hi, sign), flip(a.lo, sign)};
}

// asin |x|.
INTERNAL angle arcsine(vreal x) {
  vreal a = magnitude(x);
  vmask beyond = a > 0.5f;
  return (angle){beyond ? (vreal)2 : (vreal)0, negated_if(beyond, lesser_arc(a, beyond))};
}

// acos x = pi/2 - asin x, and acos x = pi - acos(-x).
INTERNAL angle arccosine(vreal x) {
  vreal a = magnitude(x);
  vmask beyond = a > 0.5f;
  return (angle){beyond ? 2 - with_sign_of(2, x) : (vreal)2,
                 negated_if(beyond == (x < 0), lesser_arc(a, beyond))};
}

// Past this, `rough_reciprocal` fails. Below its reciprocal, a quotient's remainder underflows.
#define SIDE_LIMIT POW2(EXPONENT_BIAS - MANTISSA_BITS - 8)

// atan(rise / run) in [0, pi/2], for sides within the limit, of which one may be zero.
//
// With the shorter side over the longer, q <= 1. Past 1/2, atan q = pi/4 + atan((q - 1) / (q + 1)),
// whose numerator is exact. So one division serves all cases.
//
// The angle's `rest` comes multiplied by `enlarge`.
INTERNAL angle slope(vreal rise, vreal run, real enlarge) {
  vreal shorter = smaller(run, rise);
  vreal longer = larger(rise, run);
  vreal k = shorter + shorter > longer ? (vreal)1 : (vreal)0;
  vreal above = fma(-k, longer, shorter);
  vreal below = fma(k, shorter, longer);
  vreal t = rounded_quotient(above, below);
  vreal remainder = fma(-t, fma(k, shorter, longer - below), fma(-t, below, above));

  vreal square = t * t;
  vreal hi = t * enlarge;
  vreal lo = fma(hi * square, polynomial(square, ATAN_TAIL),
                 remainder * enlarge * rough_reciprocal(below));
  vmask steep = rise > run;
  return (angle){steep ? 2 - k : k, negated_if(steep, (double_word){hi, lo})};
}

// atan |x|.
INTERNAL angle arctangent(vreal x) { return slope(smaller(SIDE_LIMIT, magnitude(x)), 1, 1); }

// One of two sides, changed along with the other so that `slope` can take them.
SLOW_PATH vreal tamed(vreal side, vreal other) {
  const real factor = POW2(2 * MANTISSA_BITS + 10);
  vreal longer = larger(side, other);
  // If the shorter side stays tiny, the quotient is so small that its remainder does not count.
  vreal y = side * (longer > SIDE_LIMIT            ? 1 / factor
                    : longer < SIDE_LIMIT / factor ? factor
                                                   : (vreal)1);
  y = longer == INFINITY ? (side == INFINITY ? (vreal)1 : (vreal)0) : y;
  return is_nan(side) | is_nan(other) ? side + other : y;
}

// |atan2(y, x)|, enlarged as `slope` does.
INTERNAL angle direction(vreal y, vreal x, real enlarge) {
  vreal rise = magnitude(y);
  vreal run = magnitude(x);
  vreal shorter = smaller(rise, run);
  vreal both = rise + run;
  vmask rare = !(both < SIDE_LIMIT) | ((shorter == 0 ? both : shorter) < 1 / SIDE_LIMIT);
  if (any_lane(rare)) {
    vreal new_rise = tamed(rise, run);
    run = both == 0 ? (vreal)1 : rare ? tamed(run, rise) : run;
    rise = rare ? new_rise : rise;
  }
  angle a = slope(rise, run, enlarge);
  return (angle){has_sign_bit(x) ? 4 - a.eighths : a.eighths, negated_if(has_sign_bit(x), a.rest)};
}

EXPORT vreal _cl_asin(vreal x) { return with_sign_of(in_radians(arcsine(x)), x); }

EXPORT vreal _cl_asinpi(vreal x) { return with_sign_of(in_half_turns(arcsine(x), 1), x); }

EXPORT vreal _cl_acos(vreal x) { return in_radians(arccosine(x)); }

EXPORT vreal _cl_acospi(vreal x) { return in_half_turns(arccosine(x), 1); }

EXPORT vreal _cl_atan(vreal x) { return with_sign_of(in_radians(arctangent(x)), x); }

EXPORT vreal _cl_atanpi(vreal x) { return with_sign_of(in_half_turns(arctangent(x), 1), x); }

EXPORT vreal _cl_atan2(vreal y, vreal x) { return with_sign_of(in_radians(direction(y, x, 1)), y); }

EXPORT vreal _cl_atan2pi(vreal y, vreal x) {
  return with_sign_of(in_half_turns(direction(y, x, ENLARGE), ENLARGE), y);
}

EXPORT_HALF_UNARY(_cl_asin)
EXPORT_HALF_UNARY(_cl_asinpi)
EXPORT_HALF_UNARY(_cl_acos)
EXPORT_HALF_UNARY(_cl_acospi)
EXPORT_HALF_UNARY(_cl_atan)
EXPORT_HALF_UNARY(_cl_atanpi)
EXPORT_HALF_BINARY(_cl_atan2)
EXPORT_HALF_BINARY(_cl_atan2pi)
