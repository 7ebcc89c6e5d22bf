// sin, cos and tan of an angle that has been reduced to n pi/2 + r, with |r| at most about pi/4:
//
//   sin r = r + r^3 SIN_TAIL(r^2)
//   cos r = 1 - r^2/2 + r^4 COS_TAIL(r^2)
#pragma once

#include "math/trig_reduction.h"

typedef struct {
  double_word sine, cosine;
} sin_cos;

// Returns the sine and the cosine of a double-word angle, as double words that are not normalised.
// To first order, the angle's low word adds lo cos r to the sine and -lo r to the cosine.
INTERNAL sin_cos sin_cos_core(double_word angle) {
  vreal r = angle.hi;
  vreal square = r * r;

  // The cosine's head is 1 - r^2/2, and a second fma recovers its rounding error.
  vreal minus_half_r = -0.5f * r;
  vreal head = fma(minus_half_r, r, 1);
  vreal error = fma(minus_half_r, r, 1 - head);

  return (sin_cos){
      {r, fma(r * square, polynomial(square, SIN_TAIL), angle.lo * head)},
      {head, fma(square * square, polynomial(square, COS_TAIL), fma(-r, angle.lo, error))}};
}

// The values of SINE and COSINE are the number of quadrants to add, as cos x = sin(x + pi/2).
enum trig_function { SINE, COSINE, TANGENT };

// Evaluates a function at n pi/2 + r. For n mod 4 = 0, 1, 2 and 3, the sine is sin r, cos r, -sin r
// and -cos r. The tangent is sin r / cos r for an even n, and -cos r / sin r for an odd one.
INTERNAL vreal trig_core(enum trig_function function, reduced_angle x) {
  sin_cos p = sin_cos_core(x.r);
  if (function != TANGENT) {
    vword n = x.n + (word)function;
    return xor_sign(is_odd(n) ? dw_round(p.cosine) : dw_round(p.sine), n << (WORD_BITS - 2));
  }
  vmask odd = is_odd(x.n);
  double_word numerator = dw_normalize(dw_select(odd, p.cosine, p.sine));
  double_word denominator = dw_normalize(dw_select(odd, p.sine, p.cosine));
  // One division gives a reciprocal, which yields both a first quotient and its correction from the
  // remainder.
  vreal inverse = div_in_range(1, denominator.hi);
  vreal first = numerator.hi * inverse;
  vreal remainder =
      fma(-first, denominator.lo, fma(-first, denominator.hi, numerator.hi) + numerator.lo);
  return xor_sign(fma(remainder, inverse, first), x.n << (WORD_BITS - 1));
}

// Evaluates a function at a >= CODY_WAITE_LIMIT. Infinity and NaN give NaN.
SLOW_PATH vreal trig_large(enum trig_function function, vreal a) {
  return is_finite(a) ? trig_core(function, reduce_payne_hanek(a)) : a - a;
}

// Evaluates a function at |x|, for any x.
INTERNAL vreal trig_of_abs(enum trig_function function, vreal x) {
  vreal a = fabs(x);
  vreal y = trig_core(function, reduce_cody_waite(a));
  vmask rare = !(a < CODY_WAITE_LIMIT);
  if (any_lane(rare))
    y = rare ? trig_large(function, a) : y;
  return y;
}
