// sin, cos, sincos and tan. math/trig_reduction.h reduces |x|, and math/trig_core.h evaluates the
// function there. The odd functions then take the sign of x.
#include "math/trig_core.h"
#include "math/pair.h"

EXPORT vreal _cl_sin(vreal x) { return xor_sign(trig_of_abs(SINE, x), bits(x)); }

EXPORT vreal _cl_cos(vreal x) { return trig_of_abs(COSINE, x); }

EXPORT vreal _cl_tan(vreal x) { return xor_sign(trig_of_abs(TANGENT, x), bits(x)); }

// The two results of sincos. After inlining, LLVM shares the polynomials between the two calls.
INTERNAL real_pair sine_and_cosine(vreal x) {
  vreal a = fabs(x);
  reduced_angle angle = reduce_cody_waite(a);
  real_pair y = {trig_core(SINE, angle), trig_core(COSINE, angle)};
  vmask rare = !(a < CODY_WAITE_LIMIT);
  if (any_lane(rare))
    y = (real_pair){rare ? trig_large(SINE, a) : y.value, rare ? trig_large(COSINE, a) : y.stored};
  return (real_pair){xor_sign(y.value, bits(x)), y.stored};
}

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_sincos, sine_and_cosine, sine_and_cosine)
EXPORT_HALF_UNARY(_cl_sin)
EXPORT_HALF_UNARY(_cl_cos)
EXPORT_HALF_UNARY(_cl_tan)
