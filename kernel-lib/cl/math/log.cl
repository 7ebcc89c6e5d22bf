// log and log2.
#include "math/half.h"
#include "math/logarithm.h"

// ln(1 + f) - 2 s, which is at most a hundredth of the whole.
INTERNAL vreal log_tail(log_reduced x) {
  vreal square = x.s * x.s;
  return fma(x.s, fma(square, polynomial(square, LOG_TAIL), -x.residual), x.residual);
}

// k ln 2 + ln(1 + f). Where the two cancel, the last addition is exact.
INTERNAL vreal log_core(log_reduced x) {
  return fma(x.k, LN2_HI, fma(2, x.s, fma(x.k, LN2_LO, log_tail(x))));
}

// k + ln(1 + f) / ln 2, with the rounding error of the leading terms carried into the tail.
INTERNAL vreal log2_core(log_reduced x) {
  vreal head = fma(x.s, 2 * LOG2E_HI, x.k);
  vreal error = fma(x.s, 2 * LOG2E_HI, x.k - head);
  return head + fma(log_tail(x), LOG2E_HI, fma(x.s, 2 * LOG2E_LO, error));
}

// Replaces y where x is not positive and finite.
INTERNAL vreal with_special_cases(vreal x, vreal y) {
  y = x < INFINITY ? y : x + x;
  y = x == 0 ? (vreal)-INFINITY : y;
  return x < 0 ? (vreal)NAN : y;
}

SLOW_PATH vreal log_special(vreal x) { return with_special_cases(x, log_core(reduce_positive(x))); }

SLOW_PATH vreal log2_special(vreal x) {
  return with_special_cases(x, log2_core(reduce_positive(x)));
}

EXPORT vreal _cl_log(vreal x) {
  vreal y = log_core(reduce_normal(x, 0));
  vmask rare = is_not_positive_normal(x);
  if (any_lane(rare))
    y = rare ? log_special(x) : y;
  return y;
}

EXPORT vreal _cl_log2(vreal x) {
  vreal y = log2_core(reduce_normal(x, 0));
  vmask rare = is_not_positive_normal(x);
  if (any_lane(rare))
    y = rare ? log2_special(x) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_log)
EXPORT_HALF_UNARY(_cl_log2)
