// sin, cos, sincos and tan. math/trig_reduction.h reduces |x|, and math/trig_core.h evaluates the
// function there. The odd functions then take the sign of x.
#include "math/trig_core.h"
#include "math/pair.h"

EXPORT vreal _cl_sin(vreal x) { return xor_sign(trig_of_abs(SINE, x), bits(x)); }

EXPORT vreal _cl_cos(vreal x) { return trig_of_abs(COSINE, x); }

EXPORT vreal _cl_tan(vreal x) { return xor_sign(trig_of_abs(TANGENT, x), bits(x)); }

INTERNAL real_pair sine_and_cosine(vreal x) { return (real_pair){_cl_sin(x), _cl_cos(x)}; }

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_sincos, sine_and_cosine, sine_and_cosine)
EXPORT_HALF_UNARY(_cl_sin)
EXPORT_HALF_UNARY(_cl_cos)
EXPORT_HALF_UNARY(_cl_tan)
