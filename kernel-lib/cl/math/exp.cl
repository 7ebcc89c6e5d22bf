// exp, exp2, exp10 and expm1. Each fast path assumes a normal result. Other lanes mostly give 0,
// infinity or NaN, as a masked softmax does. Only those in between take a slow path, which scales
// in two steps.
#include "math/half.h"
#include "math/exponential.h"

// Once |log2(result)| reaches this, the result is 0 or infinite.
#define UNDERFLOW_LIMIT (EXPONENT_BIAS + MANTISSA_BITS + 1)

enum base { BASE_E, BASE_2, BASE_10 };

// Returns base^x for |log2(result)| < SATURATION_LIMIT.
INTERNAL scaled power_of(enum base base, vreal x) {
  if (base == BASE_E)
    return exp_core(x);
  // 10^x = e^(x ln 10), with the product as a double word.
  if (base == BASE_10)
    return exp_dw(dw_mul((double_word){LN10_HI, LN10_LO}, x));
  // 2^x = 2^n 2^r, where n = rint(x); r = x - n is exact and |r| <= 1/2.
  vreal shifted_n = x + ROUND_SHIFT;
  vreal r = x - (shifted_n - ROUND_SHIFT);
  return (scaled){fma(polynomial(r, EXP2_TAIL), r, 1), shifted_n};
}

SLOW_PATH vreal power_near_limits(enum base base, vreal x) { return scale_any(power_of(base, x)); }

// Returns y, but base^x - less in the lanes where base^x may not be a normal number.
INTERNAL vreal with_extremes(enum base base, vreal x, vreal y, real less) {
  const real log_of_2 = base == BASE_E ? LN2_HI : base == BASE_10 ? LN2_HI / LN10_HI : 1;
  vmask rare = !(fabs(x) < NORMAL_LIMIT * log_of_2);
  if (any_lane(rare)) {
    y = rare ? (x < 0 ? 0 - less : x + INFINITY) : y;
    vmask is_near = rare & (fabs(x) < UNDERFLOW_LIMIT * log_of_2);
    if (any_lane(is_near))
      y = is_near ? power_near_limits(base, x) - less : y;
  }
  return y;
}

INTERNAL vreal exponential(enum base base, vreal x) {
  return with_extremes(base, x, scale_normal(power_of(base, x)), 0);
}

EXPORT vreal _cl_exp(vreal x) { return exponential(BASE_E, x); }

EXPORT vreal _cl_exp2(vreal x) { return exponential(BASE_2, x); }

EXPORT vreal _cl_exp10(vreal x) { return exponential(BASE_10, x); }

// Returns e^x - 1 for e^x in the normal range. With x = n ln 2 + r + lo and P = 2^n,
//
//   e^x - 1 = ((P - 1) + P r) + P (r^2/2 + r^3 EXPM1_TAIL(r) + lo (1 + r))
//
// The sum cancels up to two bits, so the head keeps its rounding errors.
INTERNAL vreal expm1_core(vreal x) {
  vreal shifted_n = fma(x, LOG2E_HI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  vreal first = fma(n, -LN2_HI, x), r = fma(n, -LN2_LO, first);
  vreal lo = fma(n, -LN2_LO, first - r), half_r = 0.5f * r, square = r * r;
  vreal small = fma(square * r, polynomial(r, EXPM1_TAIL), fma(lo, r, lo));

  vreal power = scale_normal((scaled){1, shifted_n});
  double_word less_1 = fast_two_sum(power, -1);
  vreal head = fma(power, r, less_1.hi);
  vreal error = fma(power, r, less_1.hi - head) + less_1.lo;
  return head + fma(power, fma(half_r, r, small), error);
}

// Copying the sign makes expm1(-0) = -0.
EXPORT vreal _cl_expm1(vreal x) { return with_extremes(BASE_E, x, copysign(expm1_core(x), x), 1); }

EXPORT_HALF_UNARY(_cl_exp)
EXPORT_HALF_UNARY(_cl_exp2)
EXPORT_HALF_UNARY(_cl_exp10)
EXPORT_HALF_UNARY(_cl_expm1)
