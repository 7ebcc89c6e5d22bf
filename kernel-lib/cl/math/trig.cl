// sin, cos, sincos and tan.
#include "math/circle.h"
#include "math/pair.h"

EXPORT vreal _cl_sin(vreal x) { return flip(of_magnitude(SINE, x), bits(x)); }

EXPORT vreal _cl_cos(vreal x) { return of_magnitude(COSINE, x); }

EXPORT vreal _cl_tan(vreal x) { return flip(of_magnitude(TANGENT, x), bits(x)); }

// The compiler shares the reduction and the polynomials between the two.
INTERNAL real_pair sine_and_cosine(vreal x) {
  vreal a = magnitude(x);
  quadrant angle = reduce_moderate(a);
  real_pair y = {circular(SINE, angle), circular(COSINE, angle)};
  vmask rare = !(a < MODERATE_LIMIT);
  if (any_lane(rare))
    y = (real_pair){rare ? of_large(SINE, a) : y.value, rare ? of_large(COSINE, a) : y.stored};
  return (real_pair){flip(y.value, bits(x)), y.stored};
}

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_sincos, sine_and_cosine, sine_and_cosine)
EXPORT_HALF_UNARY(_cl_sin)
EXPORT_HALF_UNARY(_cl_cos)
EXPORT_HALF_UNARY(_cl_tan)
