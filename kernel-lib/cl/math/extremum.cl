// The larger or smaller of two numbers. A NaN gives way to a number. Between +0 and -0 the first
// wins, as in the specification's wording: the processors' own instructions disagree there.
#include "math/half.h"

EXPORT vreal _cl_fmax(vreal x, vreal y) { return (x < y) | is_nan(x) ? y : x; }

EXPORT vreal _cl_fmin(vreal x, vreal y) { return (y < x) | is_nan(x) ? y : x; }

EXPORT vreal _cl_maxmag(vreal x, vreal y) {
  return magnitude(x) > magnitude(y) ? x : magnitude(y) > magnitude(x) ? y : _cl_fmax(x, y);
}

EXPORT vreal _cl_minmag(vreal x, vreal y) {
  return magnitude(x) < magnitude(y) ? x : magnitude(y) < magnitude(x) ? y : _cl_fmin(x, y);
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
