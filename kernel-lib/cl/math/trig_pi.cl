// sinpi, cospi and tanpi, which are the functions of pi x. Their period is 2, so the argument
// reduction is exact for every x.
#include "fitted/sinpi.h"
#include "math/trig_core.h"
#include "math/half.h"
#include "primitive/round.h"

// Writes |x| modulo 2 exactly as n/2 + t, with |t| <= 1/4, and returns the angle n pi/2 + pi t.
INTERNAL reduced_angle reduce_times_pi(vreal x) {
  vreal reduced = reduce_modulo_2(fabs(x));
  vreal shifted_n = fma(reduced, 2, ROUND_SHIFT);
  vreal t = fma(shifted_n - ROUND_SHIFT, -0.5f, reduced);
  return (reduced_angle){bits(shifted_n), dw_mul((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, t)};
}

// Below this, tanpi x equals pi x, and the low word of that product would underflow.
#define TINY POW2(2 * MANTISSA_BITS - EXPONENT_BIAS)

// Returns pi x for a tiny x, which is scaled up while the product is formed.
SLOW_PATH vreal pi_times(vreal x) {
  vreal scaled_up =
      dw_round(dw_mul((double_word){2 * HALF_PI_1, 2 * HALF_PI_2}, x * POW2(2 * MANTISSA_BITS)));
  return scaled_up * POW2(-2 * MANTISSA_BITS);
}

// For |t| <= 1/2, sin(pi t) = t (pi - 4 t^2) + t^3 SINPI_TAIL(t^2). Over so wide a range, the head
// pi - 4 t^2 must keep its rounding error. This returns the head, and the rest divided by t.
INTERNAL double_word sinpi_over(vreal t) {
  vreal head = fma(-4 * t, t, 2 * HALF_PI_1);
  vreal error = fma(-4 * t, t, 2 * HALF_PI_1 - head) + 2 * HALF_PI_2;
  return (double_word){head, fma(t * t, polynomial(t * t, SINPI_TAIL), error)};
}

// The reduced argument is reflected about 1/2 or -1/2. An integer gives t = +0, so the result has
// the sign of x, as the specification requires. For a tiny t the smaller product underflows, but it
// is under half an ULP.
EXPORT vreal _cl_sinpi(vreal x) {
  vreal reduced = reduce_modulo_2(fabs(x));
  vreal t = select_max(select_min(reduced, 1 - reduced), -1 - reduced);
  double_word factor = sinpi_over(t);
  return xor_sign(fma(t, factor.hi, t * factor.lo), bits(x));
}

// cos(pi r) = sin(pi (1/2 - |r|)), which is +0 at each zero. That difference is inexact for a small
// r, and its low word adds lo pi sin(pi r), for which 9.4 lo r is enough.
EXPORT vreal _cl_cospi(vreal x) {
  vreal r = fabs(reduce_modulo_2(fabs(x)));
  double_word t = fast_two_sum(0.5f, -r), factor = sinpi_over(t.hi);
  return fma(t.hi, factor.hi, fma(t.hi, factor.lo, t.lo * (9.4f * r)));
}

// At |x| = 0, 1/2, 1 and 3/2, the tangent is +0, +infinity, -0 and -infinity.
EXPORT vreal _cl_tanpi(vreal x) {
  reduced_angle angle = reduce_times_pi(x);
  vreal on_axis =
      xor_sign(is_odd(angle.n) ? (vreal)INFINITY : (vreal)0, angle.n << (WORD_BITS - 2));
  vreal y = angle.r.hi == 0 ? on_axis : tangent_core(angle);
  vmask rare = (fabs(x) < TINY) & (x != 0);
  if (any_lane(rare))
    y = rare ? pi_times(fabs(x)) : y;
  return xor_sign(y, bits(x));
}

EXPORT_HALF_UNARY(_cl_sinpi)
EXPORT_HALF_UNARY(_cl_cospi)
EXPORT_HALF_UNARY(_cl_tanpi)
