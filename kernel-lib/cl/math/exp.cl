// exp, exp2, exp10 and expm1. Each fast path assumes a normal result. Lanes whose result may
// overflow, underflow or be NaN take a slow path, which clamps the argument and scales in two
// steps.
#include "math/half.h"
#include "math/exponential.h"

SLOW_PATH vreal exp_extreme(vreal x) {
  const real limit = SATURATION_LIMIT * LN2_HI;
  return is_nan(x) ? x + x : scale_any(exp_core(clamp_real(x, -limit, limit)));
}

EXPORT vreal _cl_exp(vreal x) {
  vreal y = scale_normal(exp_core(x));
  vmask rare = !(fabs(x) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? exp_extreme(x) : y;
  return y;
}

// 2^x = 2^n 2^r, where n = rint(x); r = x - n is exact and |r| <= 1/2.
INTERNAL scaled exp2_core(vreal x) {
  vreal shifted_n = x + ROUND_SHIFT;
  vreal r = x - (shifted_n - ROUND_SHIFT);
  return (scaled){fma(polynomial(r, EXP2_TAIL), r, 1), shifted_n};
}

SLOW_PATH vreal exp2_extreme(vreal x) {
  return is_nan(x) ? x + x
                   : scale_any(exp2_core(clamp_real(x, -SATURATION_LIMIT, SATURATION_LIMIT)));
}

EXPORT vreal _cl_exp2(vreal x) {
  vreal y = scale_normal(exp2_core(x));
  vmask rare = !(fabs(x) < NORMAL_LIMIT);
  if (any_lane(rare))
    y = rare ? exp2_extreme(x) : y;
  return y;
}

// 10^x = e^(x ln 10), with the product as a double word.
INTERNAL double_word times_ln10(vreal x) { return dw_mul((double_word){LN10_HI, LN10_LO}, x); }

SLOW_PATH vreal exp10_extreme(vreal x) { return is_nan(x) ? x + x : exp_dw_any(times_ln10(x)); }

EXPORT vreal _cl_exp10(vreal x) {
  double_word t = times_ln10(x);
  vreal y = scale_normal(exp_dw(t));
  vmask rare = !(fabs(t.hi) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? exp10_extreme(x) : y;
  return y;
}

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

EXPORT vreal _cl_expm1(vreal x) {
  // Copying the sign makes expm1(-0) = -0.
  vreal y = copysign(expm1_core(x), x);
  vmask rare = !(fabs(x) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? exp_extreme(x) - 1 : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_exp)
EXPORT_HALF_UNARY(_cl_exp2)
EXPORT_HALF_UNARY(_cl_exp10)
EXPORT_HALF_UNARY(_cl_expm1)
