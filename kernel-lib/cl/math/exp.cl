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

EXPORT vreal _cl_expm1(vreal x) {
  // Copying the sign makes expm1(-0) = -0.
  vreal y = copysign(expm1_dw(x).hi, x);
  vmask rare = !(fabs(x) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? exp_extreme(x) - 1 : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_exp)
EXPORT_HALF_UNARY(_cl_exp2)
EXPORT_HALF_UNARY(_cl_exp10)
EXPORT_HALF_UNARY(_cl_expm1)
