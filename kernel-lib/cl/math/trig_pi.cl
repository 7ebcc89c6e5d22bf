// sinpi, cospi and tanpi.
#include "fitted/sinpi.h"
#include "math/circle.h"
#include "math/half.h"
#include "primitive/round.h"

// The reduction |x| = n/2 + t is exact, and r = pi t.
INTERNAL quadrant reduce_half_turns(vreal x) {
  vreal a = magnitude(x);
  // The period is 2. An infinity becomes NaN here.
  a -= 2 * round_to_whole(_rtz, 0.5f * a);
  vreal shifted_n = (a + a) + ROUNDER;
  vreal t = a - 0.5f * (shifted_n - ROUNDER);
  return (quadrant){bits(shifted_n), times((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, t)};
}

// Below this, sinpi x and tanpi x are pi x, whose low word would underflow.
#define TINY POW2(2 * MANTISSA_BITS - EXPONENT_BIAS)

SLOW_PATH vreal pi_times(vreal x) {
  vreal enlarged =
      rounded(times((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, x * POW2(2 * MANTISSA_BITS)));
  return enlarged * POW2(-2 * MANTISSA_BITS);
}

// Gives y, the function of |x|, the sign of x.
INTERNAL vreal odd_function(vreal x, vreal y) {
  vmask rare = (magnitude(x) < TINY) & (x != 0);
  if (any_lane(rare))
    y = rare ? pi_times(magnitude(x)) : y;
  return flip(y, bits(x));
}

// Folds |x| exactly into -1/2 <= t <= 1/2, where every zero is +0 as the specification wants. Over
// so wide a range, the head pi - 4 t^2 of the polynomial must keep its rounding error.
EXPORT vreal _cl_sinpi(vreal x) {
  vreal a = magnitude(x);
  vreal turn = fma(round_to_whole(_rte, 0.5f * a), -2, a);
  vreal t = larger(smaller(turn, 1 - turn), -1 - turn);
  vreal head = fma(-4 * t, t, 2 * HALF_PI_1);
  vreal error = fma(-4 * t, t, 2 * HALF_PI_1 - head) + 2 * HALF_PI_2;
  return odd_function(x, fma(t, head, t * fma(t * t, polynomial(t * t, SINPI_TAIL), error)));
}

// Adding 0 makes every zero +0.
EXPORT vreal _cl_cospi(vreal x) { return circular(COSINE, reduce_half_turns(x)) + 0.0f; }

// At the multiples of 1/2 from 0 on, the tangent is in turn +0, +infinity, -0 and -infinity.
EXPORT vreal _cl_tanpi(vreal x) {
  quadrant angle = reduce_half_turns(x);
  vreal on_axis = flip(is_odd(angle.n) ? (vreal)INFINITY : (vreal)0, angle.n << (WORD_BITS - 2));
  return odd_function(x, angle.r.hi == 0 ? on_axis : circular(TANGENT, angle));
}

EXPORT_HALF_UNARY(_cl_sinpi)
EXPORT_HALF_UNARY(_cl_cospi)
EXPORT_HALF_UNARY(_cl_tanpi)
