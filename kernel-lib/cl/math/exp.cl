// exp and exp2.
#include "math/half.h"
#include "math/exponential.h"

// e^x = 2^n e^r, where n = rint(x / ln 2), r = x - n ln 2 and |r| <= (ln 2) / 2.
INTERNAL scaled exp_core(vreal x) {
  vreal shifted_n = fma(x, LOG2E_HI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal r = fma(n, -LN2_LO, fma(n, -LN2_HI, x));
  return (scaled){fma(fma(polynomial(r, EXP_TAIL), r, 1), r, 1), shifted_n};
}

SLOW_PATH vreal exp_extreme(vreal x) {
  const real limit = SATURATION_LIMIT * LN2_HI;
  return is_nan(x) ? x + x : scale_any(exp_core(clamp_real(x, -limit, limit)));
}

EXPORT vreal _cl_exp(vreal x) {
  vreal y = scale_normal(exp_core(x));
  vmask rare = !(magnitude(x) < NORMAL_LIMIT * LN2_HI);
  if (any_lane(rare))
    y = rare ? exp_extreme(x) : y;
  return y;
}

// 2^x = 2^n 2^r, where n = rint(x); r = x - n is exact and |r| <= 1/2.
INTERNAL scaled exp2_core(vreal x) {
  vreal shifted_n = x + ROUNDER;
  vreal r = x - (shifted_n - ROUNDER);
  return (scaled){fma(polynomial(r, EXP2_TAIL), r, 1), shifted_n};
}

SLOW_PATH vreal exp2_extreme(vreal x) {
  return is_nan(x) ? x + x
                   : scale_any(exp2_core(clamp_real(x, -SATURATION_LIMIT, SATURATION_LIMIT)));
}

EXPORT vreal _cl_exp2(vreal x) {
  vreal y = scale_normal(exp2_core(x));
  vmask rare = !(magnitude(x) < NORMAL_LIMIT);
  if (any_lane(rare))
    y = rare ? exp2_extreme(x) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_exp)
EXPORT_HALF_UNARY(_cl_exp2)
