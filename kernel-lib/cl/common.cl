// The common functions, each computed by the specification's formula.
#include "fitted/constants.h"
#include "math/half.h"
#include "primitive/division.h"

EXPORT vreal _cl_max(vreal x, vreal y) { return select_max(y, x); }

EXPORT vreal _cl_min(vreal x, vreal y) { return select_min(y, x); }

// clamp is fmin(fmax(x, low), high), which ignores an operand that is NaN.
EXPORT vreal _cl_clamp(vreal x, vreal low, vreal high) {
  vreal raised = (x < low) | is_nan(x) ? low : x;
  return (high < raised) | is_nan(raised) ? high : raised;
}

// 180 / pi and pi / 180 lie so near to a float and to a double that one product is within 1 ULP.
EXPORT vreal _cl_degrees(vreal x) { return x * DEGREES_IN_RADIAN; }

EXPORT vreal _cl_radians(vreal x) { return x * RADIANS_IN_DEGREE; }

EXPORT vreal _cl_mix(vreal x, vreal y, vreal a) { return x + (y - x) * a; }

EXPORT vreal _cl_step(vreal edge, vreal x) { return x < edge ? (vreal)0 : (vreal)1; }

EXPORT vreal _cl_smoothstep(vreal low, vreal high, vreal x) {
  vreal ratio = div_rte(x - low, high - low);
  // A negative ratio and NaN both give 0. The test is on bits, so that -ffast-math cannot fold it.
  vreal t = bits(ratio) > bits(INFINITY) ? (vreal)0 : select_min(ratio, 1);
  return t * t * (3 - 2 * t);
}

EXPORT vreal _cl_sign(vreal x) { return fabs(x) > 0 ? copysign(1, x) : x == 0 ? x : (vreal)0; }

EXPORT_HALF_UNARY(_cl_degrees)
EXPORT_HALF_UNARY(_cl_radians)
EXPORT_HALF_UNARY(_cl_sign)
EXPORT_HALF_BINARY(_cl_max)
EXPORT_HALF_BINARY(_cl_min)
EXPORT_HALF_BINARY(_cl_step)
EXPORT_HALF_TERNARY(_cl_clamp)
EXPORT_HALF_TERNARY(_cl_mix)
EXPORT_HALF_TERNARY(_cl_smoothstep)

#if WIDTH > 1
#define EXPORT_WITH_SCALARS(type, vector) \
  EXPORT vector _cl_max(vector x, type y) { return _cl_max(x, (vector)y); } \
  EXPORT vector _cl_min(vector x, type y) { return _cl_min(x, (vector)y); } \
  EXPORT vector _cl_step(type edge, vector x) { return _cl_step((vector)edge, x); } \
  EXPORT vector _cl_mix(vector x, vector y, type a) { return _cl_mix(x, y, (vector)a); } \
  EXPORT vector _cl_clamp(vector x, type low, type high) { \
    return _cl_clamp(x, (vector)low, (vector)high); \
  } \
  EXPORT vector _cl_smoothstep(type low, type high, vector x) { \
    return _cl_smoothstep((vector)low, (vector)high, x); \
  }

#define EXPORT_WITH_SCALAR(type) EXPORT_WITH_SCALARS(type, VECTOR(type))
FOR_EACH_TYPE(EXPORT_WITH_SCALAR)
#endif
