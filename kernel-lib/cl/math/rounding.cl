// rint, trunc, ceil, floor and round, and modf and fract, which also return the fraction.
#include "math/pair.h"
#include "primitive/round.h"

EXPORT vreal _cl_rint(vreal x) { return round_to_integral(_rte, x); }

EXPORT vreal _cl_trunc(vreal x) { return round_to_integral(_rtz, x); }

EXPORT vreal _cl_ceil(vreal x) { return round_to_integral(_rtp, x); }

EXPORT vreal _cl_floor(vreal x) { return round_to_integral(_rtn, x); }

// round takes ties away from zero, so it adds just under 1/2 and truncates. Adding 1/2 itself would
// round the largest number below 1/2 up to 1.
EXPORT vreal _cl_round(vreal x) {
  return round_to_integral(_rtz, x + copysign(from_bits(bits(0.5f) - 1), x));
}

// The two results of modf. The fraction of an infinity is zero, and has the sign of x as any does.
INTERNAL real_pair modf_core(vreal x) {
  vreal integral = round_to_integral(_rtz, x);
  return (real_pair){copysign(integral == x ? (vreal)0 : x - integral, x), integral};
}

// The two results of fract. For a small negative x, x - floor(x) would round to 1, so the fraction
// is limited to `below_one`, the largest number below 1 in the result's type.
INTERNAL real_pair fract_core(vreal x, vreal below_one) {
  vreal integral = round_to_integral(_rtn, x);
  vmask signed_zero = (x == 0) | (fabs(x) == INFINITY);
  return (real_pair){signed_zero ? copysign(0, x) : select_min(below_one, x - integral), integral};
}

INTERNAL real_pair fract_real(vreal x) { return fract_core(x, from_bits(bits(1.0f) - 1)); }
INTERNAL real_pair fract_half(vreal x) { return fract_core(x, 1 - 0x1p-11f); }

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_modf, modf_core, modf_core)
FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_fract, fract_real, fract_half)
EXPORT_HALF_UNARY(_cl_rint)
EXPORT_HALF_UNARY(_cl_trunc)
EXPORT_HALF_UNARY(_cl_ceil)
EXPORT_HALF_UNARY(_cl_floor)
EXPORT_HALF_UNARY(_cl_round)
