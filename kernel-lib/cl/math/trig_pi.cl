// sinpi, cospi and tanpi, which are the functions of pi x. Their period is 2, so the argument
// reduction is exact for every x.
#include "fitted/sinpi.h"
#include "math/trig_core.h"
#include "math/half.h"
#include "primitive/round.h"

// Writes |x| modulo 2 exactly as n/2 + t, with |t| <= 1/4, and returns the angle n pi/2 + pi t.
INTERNAL reduced_angle reduce_times_pi(vreal x) {
  vreal a = fabs(x);
  // The period is 2. An infinity becomes NaN here.
  a -= 2 * round_to_integral(_rtz, 0.5f * a);
  vreal shifted_n = (a + a) + ROUND_SHIFT;
  vreal t = a - 0.5f * (shifted_n - ROUND_SHIFT);
  return (reduced_angle){bits(shifted_n), dw_mul((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, t)};
}

// Below this, sinpi x and tanpi x equal pi x, and the low word of that product would underflow.
#define TINY POW2(2 * MANTISSA_BITS - EXPONENT_BIAS)

// Returns pi x for a tiny x, which is scaled up while the product is formed.
SLOW_PATH vreal pi_times(vreal x) {
  vreal scaled_up =
      dw_round(dw_mul((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, x * POW2(2 * MANTISSA_BITS)));
  return scaled_up * POW2(-2 * MANTISSA_BITS);
}

// Completes sinpi or tanpi from its value y at |x|: handles a tiny x, and applies the sign of x.
INTERNAL vreal odd_function(vreal x, vreal y) {
  vmask rare = (fabs(x) < TINY) & (x != 0);
  if (any_lane(rare))
    y = rare ? pi_times(fabs(x)) : y;
  return xor_sign(y, bits(x));
}

// Reduces |x| exactly to `reduced` in [-1, 1], and then reflects that about 1/2 or -1/2 to
// |t| <= 1/2. An integer gives t = +0, so the result has the sign of x, as the specification
// requires. Then
//
//   sin(pi t) = t (pi - 4 t^2) + t^3 SINPI_TAIL(t^2)
//
// Over so wide a range, the head pi - 4 t^2 must keep its rounding error.
EXPORT vreal _cl_sinpi(vreal x) {
  vreal a = fabs(x);
  vreal reduced = fma(round_to_integral(_rte, 0.5f * a), -2, a);
  vreal t = select_max(select_min(reduced, 1 - reduced), -1 - reduced);
  vreal head = fma(-4 * t, t, 2 * HALF_PI_1);
  vreal error = fma(-4 * t, t, 2 * HALF_PI_1 - head) + 2 * HALF_PI_2;
  return odd_function(x, fma(t, head, t * fma(t * t, polynomial(t * t, SINPI_TAIL), error)));
}

// Adding 0 turns -0 into +0, which the specification requires at every zero of cospi.
EXPORT vreal _cl_cospi(vreal x) { return trig_core(COSINE, reduce_times_pi(x)) + 0.0f; }

// At |x| = 0, 1/2, 1 and 3/2, the tangent is +0, +infinity, -0 and -infinity.
EXPORT vreal _cl_tanpi(vreal x) {
  reduced_angle angle = reduce_times_pi(x);
  vreal on_axis =
      xor_sign(is_odd(angle.n) ? (vreal)INFINITY : (vreal)0, angle.n << (WORD_BITS - 2));
  return odd_function(x, angle.r.hi == 0 ? on_axis : trig_core(TANGENT, angle));
}

EXPORT_HALF_UNARY(_cl_sinpi)
EXPORT_HALF_UNARY(_cl_cospi)
EXPORT_HALF_UNARY(_cl_tanpi)
