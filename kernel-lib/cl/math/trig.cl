// sin and cos.
#include "math/half.h"
#include "math/quadrant.h"

// sin((n + turn) pi/2 + r): in turn sin r, cos r, -sin r and -cos r. To first order, r.lo moves the
// sine by r.lo cos r and the cosine by -r.lo r.
INTERNAL vreal sin_of_quadrant(quadrant x, word turn) {
  vreal r = x.r.hi;
  vreal square = r * r;

  // 1 - r^2/2, and the error of rounding it.
  vreal minus_half_r = -0.5f * r;
  vreal head = fma(minus_half_r, r, 1);
  vreal error = fma(minus_half_r, r, 1 - head);

  vreal cosine = head + fma(square * square, polynomial(square, COS_TAIL), fma(-r, x.r.lo, error));
  vreal sine = r + fma(r * square, polynomial(square, SIN_TAIL), x.r.lo * head);

  vword n = x.n + turn;
  vreal y = AS(vmask, n << (WORD_BITS - 1)) < 0 ? cosine : sine;
  return from_bits(bits(y) ^ (n << (WORD_BITS - 2) & SIGN_BIT));
}

SLOW_PATH vreal sin_of_large(vreal a, word turn) {
  return is_finite(a) ? sin_of_quadrant(reduce_large(a), turn) : a - a;
}

// sin(|x| + turn pi/2).
INTERNAL vreal sin_of_magnitude(vreal x, word turn) {
  vreal a = magnitude(x);
  vreal y = sin_of_quadrant(reduce_moderate(a), turn);
  vmask rare = !(a < MODERATE_LIMIT);
  if (any_lane(rare))
    y = rare ? sin_of_large(a, turn) : y;
  return y;
}

EXPORT vreal _cl_sin(vreal x) {
  return from_bits(bits(sin_of_magnitude(x, 0)) ^ (bits(x) & SIGN_BIT));
}

EXPORT vreal _cl_cos(vreal x) { return sin_of_magnitude(x, 1); }

EXPORT_HALF_UNARY(_cl_sin)
EXPORT_HALF_UNARY(_cl_cos)
