// Rounding to a whole number.
#include "math/half.h"
#include "primitive/round.h"

EXPORT vreal _cl_rint(vreal x) { return round_to_whole(_rte, x); }

EXPORT vreal _cl_trunc(vreal x) { return round_to_whole(_rtz, x); }

EXPORT vreal _cl_ceil(vreal x) { return round_to_whole(_rtp, x); }

EXPORT vreal _cl_floor(vreal x) { return round_to_whole(_rtn, x); }

// Ties go away from zero. Adding 1/2 itself would round the number just under 1/2 up to 1.
EXPORT vreal _cl_round(vreal x) {
  return round_to_whole(_rtz, x + with_sign_of(from_bits(bits(0.5f) - 1), x));
}

EXPORT_HALF_UNARY(_cl_rint)
EXPORT_HALF_UNARY(_cl_trunc)
EXPORT_HALF_UNARY(_cl_ceil)
EXPORT_HALF_UNARY(_cl_floor)
EXPORT_HALF_UNARY(_cl_round)
