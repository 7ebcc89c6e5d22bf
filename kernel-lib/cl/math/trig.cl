// sin, cos and tan.
#include "math/circle.h"
#include "math/half.h"

SLOW_PATH vreal of_large(enum circular function, vreal a) {
  return is_finite(a) ? circular(function, reduce_large(a)) : a - a;
}

INTERNAL vreal of_magnitude(enum circular function, vreal x) {
  vreal a = magnitude(x);
  vreal y = circular(function, reduce_moderate(a));
  vmask rare = !(a < MODERATE_LIMIT);
  if (any_lane(rare))
    y = rare ? of_large(function, a) : y;
  return y;
}

EXPORT vreal _cl_sin(vreal x) { return flip(of_magnitude(SINE, x), bits(x)); }

EXPORT vreal _cl_cos(vreal x) { return of_magnitude(COSINE, x); }

EXPORT vreal _cl_tan(vreal x) { return flip(of_magnitude(TANGENT, x), bits(x)); }

EXPORT_HALF_UNARY(_cl_sin)
EXPORT_HALF_UNARY(_cl_cos)
EXPORT_HALF_UNARY(_cl_tan)
