// The core of the correctly rounded exponentials. A power 2^t is 2^n 2^r, where n = rint(t) and
// r = t - n. Then 2^r - 1 = r CR_EXP2(r).
#pragma once

#include "cr/estimate.h"

// While |t| stays below this, 2^t is a normal number.
#define NORMAL_POWER 125.0f
// Beyond this, 2^t rounds to 0 or to infinity.
#define SATURATED_POWER 160.0f

// The exponent n + r.
typedef struct {
  vint n;
  wide r;
} exponent;

// Splits t = x c, where `rough` is c as a float.
INTERNAL exponent split_product(vfloat x, split_constant c, float rough) {
  integer n = from_shifted(mad(x, rough, ROUND_SHIFT));
  return (exponent){n.n, w_reduce(x, c, n.real, false)};
}

// Splits the t for which 2^t = e^x.
INTERNAL exponent split_natural(vfloat x) {
  return split_product(x, SPLIT_OF(SPLIT_LOG2E_HI, SPLIT_LOG2E_LO), (float)WIDE_LOG2E);
}

INTERNAL exponent split(wide t) {
  integer n = from_shifted(narrow(t) + ROUND_SHIFT);
  return (exponent){n.n, w_sub(t, widen(n.real))};
}

INTERNAL wide exp2_of_fraction(wide r) { return w_mad(r, w_polynomial(r, CR_EXP2), WIDE_OF(1.0)); }

// Allows for the error of a large t. Its relative error is below 2^-49 in a double, which the usual
// bound covers, and below 2^-43 in a pair.
INTERNAL estimate with_error_of_exponent(estimate y, wide t) {
  return WIDE_IS_PAIR ? with_growth(y, mad(fabs(narrow(t)), 0.125f, 1)) : y;
}
