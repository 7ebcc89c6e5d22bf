// log, log2, log10 and log1p.
#include "math/half.h"
#include "math/logarithm.h"

// k + ln(1 + f) / ln 2, with the rounding error of the leading terms carried into the tail.
INTERNAL vreal log2_core(log_reduced x) {
  vreal head = fma(x.s, 2 * LOG2E_HI, x.k);
  vreal error = fma(x.s, 2 * LOG2E_HI, x.k - head);
  return head + fma(log_tail(x), LOG2E_HI, fma(x.s, 2 * LOG2E_LO, error));
}

// k log10(2) + ln(1 + f) / ln 10, with the rounding error of the leading terms carried into the
// tail. The product with LOG10_2_HI is exact.
INTERNAL vreal log10_core(log_reduced x) {
  vreal k_term = x.k * LOG10_2_HI;
  vreal head = fma(x.s, 2 * LOG10E_HI, k_term);
  vreal error = fma(x.k, LOG10_2_LO, fma(x.s, 2 * LOG10E_HI, k_term - head));
  return head + fma(log_tail(x), LOG10E_HI, fma(x.s, 2 * LOG10E_LO, error));
}

enum base { BASE_E, BASE_2, BASE_10 };

INTERNAL vreal in_base(enum base base, log_reduced x) {
  return base == BASE_E ? log_core(x) : base == BASE_2 ? log2_core(x) : log10_core(x);
}

SLOW_PATH vreal log_special(enum base base, vreal x) {
  return with_log_special_cases(x, in_base(base, reduce_positive(x)));
}

INTERNAL vreal logarithm(enum base base, vreal x) {
  vreal y = in_base(base, reduce_normal(x, 0));
  vmask rare = is_not_positive_normal(x);
  if (any_lane(rare))
    y = rare ? log_special(base, x) : y;
  return y;
}

EXPORT vreal _cl_log(vreal x) { return logarithm(BASE_E, x); }

EXPORT vreal _cl_log2(vreal x) { return logarithm(BASE_2, x); }

EXPORT vreal _cl_log10(vreal x) { return logarithm(BASE_10, x); }

// ln(1 + x), with the sum as an exact double word. That sum is never subnormal, and in the top
// binade it is x.
EXPORT vreal _cl_log1p(vreal x) {
  double_word sum = fast_two_sum(select_max(1, x), select_min(1, x));
  // Copying the sign makes log1p(-0) = -0.
  vreal y = copysign(log_core(reduce_dw(sum)), x);
  vmask rare = bits(sum.hi) - HIDDEN_BIT >= bits(POW2(EXPONENT_BIAS)) - HIDDEN_BIT;
  if (any_lane(rare))
    y = rare ? log_special(BASE_E, sum.hi) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_log)
EXPORT_HALF_UNARY(_cl_log2)
EXPORT_HALF_UNARY(_cl_log10)
EXPORT_HALF_UNARY(_cl_log1p)
