// Rounding to a whole number, and the fraction that it leaves.
#include "math/pair.h"
#include "primitive/round.h"

EXPORT vreal _cl_rint(vreal x) { return round_to_whole(_rte, x); }

EXPORT vreal _cl_trunc(vreal x) { return round_to_whole(_rtz, x); }

EXPORT vreal _cl_ceil(vreal x) { return round_to_whole(_rtp, x); }

EXPORT vreal _cl_floor(vreal x) { return round_to_whole(_rtn, x); }

// Ties go away from zero. Adding 1/2 itself would round the number just under 1/2 up to 1.
EXPORT vreal _cl_round(vreal x) {
  return round_to_whole(_rtz, x + with_sign_of(from_bits(bits(0.5f) - 1), x));
}

INTERNAL real_pair toward_zero(vreal x) {
  vreal whole = round_to_whole(_rtz, x);
  return (real_pair){with_sign_of(whole == x ? (vreal)0 : x - whole, x), whole};
}

// The fraction of a small negative number would round to 1, so it stops at `most`.
INTERNAL real_pair downward(vreal x, vreal most) {
  vreal whole = round_to_whole(_rtn, x);
  vmask signed_zero = (x == 0) | (magnitude(x) == INFINITY);
  return (real_pair){signed_zero ? with_sign_of(0, x) : smaller(most, x - whole), whole};
}

INTERNAL real_pair real_downward(vreal x) { return downward(x, from_bits(bits(1.0f) - 1)); }
INTERNAL real_pair half_downward(vreal x) { return downward(x, 1 - 0x1p-11f); }

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_modf, toward_zero, toward_zero)
FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_REAL, _cl_fract, real_downward, half_downward)
EXPORT_HALF_UNARY(_cl_rint)
EXPORT_HALF_UNARY(_cl_trunc)
EXPORT_HALF_UNARY(_cl_ceil)
EXPORT_HALF_UNARY(_cl_floor)
EXPORT_HALF_UNARY(_cl_round)
