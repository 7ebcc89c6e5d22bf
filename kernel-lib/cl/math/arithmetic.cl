// fma, mad, sqrt and fdim, each of which is one basic arithmetic operation.
#include "math/half.h"
#include "math/mad.h"
#include "primitive/division.h"
#include "primitive/fma.h"

EXPORT vreal _cl_fma(vreal a, vreal b, vreal c) { return fma(a, b, c); }

EXPORT vreal _cl_mad(vreal a, vreal b, vreal c) { return mad(a, b, c); }

EXPORT vreal _cl_sqrt(vreal x) { return sqrt_rte(x); }

EXPORT vreal _cl_fdim(vreal x, vreal y) { return x <= y ? (vreal)0 : x - y; }

EXPORT_HALF_UNARY(_cl_sqrt)
EXPORT_HALF_BINARY(_cl_fdim)
EXPORT_HALF_TERNARY(_cl_mad)

#if WORD_BITS == 32
// The half fma is computed in double, where the product is exact. The sum is exact too, unless the
// product overflows a half or is too small to bring c near a tie. So only the last rounding counts.
EXPORT vhalf _cl_fma(vhalf a, vhalf b, vhalf c) {
  vdouble product = CAST(vdouble, half_to_float(a) * half_to_float(b));
  return PRIMITIVE(double_to_half_rte)(product + CAST(vdouble, half_to_float(c)));
}
#endif
