// sin, cos and tan of a reduced angle:
//
//   sin r = r (1 - r^2/8) + r^3 SIN_TAIL(r^2)                               for |r| <= pi/2
//   tan r = (r + r^3 TAN_TOP(r^2)) / (1 - r^2/2 + r^4 TAN_BOTTOM(r^2))     for |r| <= pi/4
#pragma once

#include "math/trig_reduction.h"

// Returns the sine of a double-word angle. The head 1 - r^2/8 keeps its rounding error, and leaves
// a tail of under a tenth of the result. The low word adds lo cos r, for which 1 - 0.42 r^2 is
// enough.
INTERNAL vreal sine_core(double_word angle) {
  vreal r = angle.hi, square = r * r, eighth = -0.125f * r;
  vreal head = fma(eighth, r, 1);
  vreal tail = fma(square, polynomial(square, SIN_TAIL), fma(eighth, r, 1 - head));
  return fma(r, head, fma(r, tail, angle.lo * fma(square, -0.42f, 1)));
}

// Returns the tangent of n pi/2 + r, which is tan r for an even n and -1 / tan r for an odd one. To
// first order, the angle's low word adds lo cos r to the numerator and -lo r to the denominator.
INTERNAL vreal tangent_core(reduced_angle x) {
  vreal r = x.r.hi, square = r * r, minus_half_r = -0.5f * r;
  vreal head = fma(minus_half_r, r, 1);
  vreal error = fma(-r, x.r.lo, fma(minus_half_r, r, 1 - head));
  double_word top = {r, fma(r * square, polynomial(square, TAN_TOP), x.r.lo * head)};
  double_word bottom = {head, fma(square * square, polynomial(square, TAN_BOTTOM), error)};

  vmask odd = is_odd(x.n);
  double_word numerator = dw_select(odd, bottom, top);
  double_word denominator = dw_normalize(dw_select(odd, top, bottom));
  // One division gives a reciprocal, which yields both a first quotient and its correction from the
  // remainder.
  vreal inverse = div_in_range(1, denominator.hi);
  vreal first = dw_round(numerator) * inverse;
  vreal remainder =
      fma(-first, denominator.lo, fma(-first, denominator.hi, numerator.hi) + numerator.lo);
  return xor_sign(fma(remainder, inverse, first), x.n << (WORD_BITS - 1));
}

// The values of SINE and COSINE are the number of quadrants to add, as cos x = sin(x + pi/2).
enum trig_function { SINE, COSINE, TANGENT };

// Evaluates a function at a >= CODY_WAITE_LIMIT. Infinity and NaN give NaN. In an odd quadrant, the
// sine is that of pi/2 - |r|.
SLOW_PATH vreal trig_large(enum trig_function function, vreal a) {
  reduced_angle x = reduce_payne_hanek(a);
  vword n = x.n + (word)function;
  double_word rest = fast_two_sum(HALF_PI_1, -fabs(x.r.hi));
  rest.lo += HALF_PI_2 - xor_sign(x.r.lo, bits(x.r.hi));
  vreal y = function == TANGENT
                ? tangent_core(x)
                : xor_sign(sine_core(dw_select(is_odd(n), rest, x.r)), n << (WORD_BITS - 2));
  return is_finite(a) ? y : a - a;
}

// Evaluates a function at |x|, for any x.
INTERNAL vreal trig_of_abs(enum trig_function function, vreal x) {
  vreal a = fabs(x), y;
  if (function == TANGENT) {
    y = tangent_core(reduce_to_quadrant(a));
  } else {
    reduced_angle angle = reduce_to_half_turn(a, function == COSINE);
    y = xor_sign(sine_core(angle.r), angle.n << (WORD_BITS - 1));
  }
  vmask rare = !(a < CODY_WAITE_LIMIT);
  if (any_lane(rare))
    y = rare ? trig_large(function, a) : y;
  return y;
}
