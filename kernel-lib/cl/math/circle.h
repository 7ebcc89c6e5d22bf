// The circular functions of a reduced angle n pi/2 + r.
#pragma once

#include "math/quadrant.h"

typedef struct {
  double_word sine, cosine;
} circle_point;

// To first order, r.lo moves the sine by r.lo cos r and the cosine by -r.lo r.
INTERNAL circle_point on_circle(double_word angle) {
  vreal r = angle.hi;
  vreal square = r * r;

  // 1 - r^2/2, and the error of rounding it.
  vreal minus_half_r = -0.5f * r;
  vreal head = fma(minus_half_r, r, 1);
  vreal error = fma(minus_half_r, r, 1 - head);

  return (circle_point){
      {r, fma(r * square, polynomial(square, SIN_TAIL), angle.lo * head)},
      {head, fma(square * square, polynomial(square, COS_TAIL), fma(-r, angle.lo, error))}};
}

// Each sine is that of the angle plus so many quarter turns.
enum circular { SINE, COSINE, TANGENT };

// By quadrant, the sine is sin r, cos r, -sin r and -cos r, and the tangent is tan r and -1 / tan
// r.
INTERNAL vreal circular(enum circular function, quadrant x) {
  circle_point p = on_circle(x.r);
  if (function != TANGENT) {
    vword n = x.n + (word)function;
    return flip(is_odd(n) ? rounded(p.cosine) : rounded(p.sine), n << (WORD_BITS - 2));
  }
  vmask odd = is_odd(x.n);
  double_word above = normalized(choose(odd, p.cosine, p.sine));
  double_word below = normalized(choose(odd, p.sine, p.cosine));
  // The remainder of a first quotient corrects it, so one division serves for both.
  vreal inverse = tame_quotient(1, below.hi);
  vreal first = above.hi * inverse;
  vreal rest = fma(-first, below.lo, fma(-first, below.hi, above.hi) + above.lo);
  return flip(fma(rest, inverse, first), x.n << (WORD_BITS - 1));
}

SLOW_PATH vreal of_large(enum circular function, vreal a) {
  return is_finite(a) ? circular(function, reduce_large(a)) : a - a;
}

// The function of |x|, for any x.
INTERNAL vreal of_magnitude(enum circular function, vreal x) {
  vreal a = magnitude(x);
  vreal y = circular(function, reduce_moderate(a));
  vmask rare = !(a < MODERATE_LIMIT);
  if (any_lane(rare))
    y = rare ? of_large(function, a) : y;
  return y;
}
