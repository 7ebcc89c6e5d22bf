// fmax, fmin, maxmag and minmag. If one operand is NaN, the other is the result. Given +0 and -0
// they return the first, as the specification's formula does. The targets' own instructions
// disagree in that case, so these compare and select.
#include "math/half.h"

EXPORT vreal _cl_fmax(vreal x, vreal y) { return (x < y) | is_nan(x) ? y : x; }

EXPORT vreal _cl_fmin(vreal x, vreal y) { return (y < x) | is_nan(x) ? y : x; }

EXPORT vreal _cl_maxmag(vreal x, vreal y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : _cl_fmax(x, y);
}

EXPORT vreal _cl_minmag(vreal x, vreal y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : _cl_fmin(x, y);
}

EXPORT_HALF_BINARY(_cl_fmax)
EXPORT_HALF_BINARY(_cl_fmin)
EXPORT_HALF_BINARY(_cl_maxmag)
EXPORT_HALF_BINARY(_cl_minmag)

#if WIDTH > 1
#define EXPORT_WITH_SCALAR(type) \
  EXPORT VECTOR(type) _cl_fmax(VECTOR(type) x, type y) { return _cl_fmax(x, (VECTOR(type))y); } \
  EXPORT VECTOR(type) _cl_fmin(VECTOR(type) x, type y) { return _cl_fmin(x, (VECTOR(type))y); }

FOR_EACH_TYPE(EXPORT_WITH_SCALAR)
#endif
