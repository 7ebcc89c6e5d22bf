// Wide numbers as normalised double words of floats. cr/wide_double.h has the same functions, with
// their comments. Every double here is a constant, which the compiler folds away.
#pragma once

#include "math/dw_arithmetic.h"

typedef double_word wide;

#define REST_OF(constant) ((constant) - (float)(constant))
#define WIDE_OF(constant) ((wide){(vfloat)(float)(constant), (vfloat)(float)REST_OF(constant)})

// Adding -0 changes nothing, so the compiler drops the additions of this low word.
INTERNAL wide widen(vfloat x) { return (wide){x, -0.0f}; }
INTERNAL vfloat narrow(wide a) { return a.hi; }

INTERNAL wide w_neg(wide a) { return dw_neg(a); }
INTERNAL wide w_add(wide a, wide b) { return dw_normalize(dw_add(a, b)); }
INTERNAL wide w_mul(wide a, wide b) { return dw_normalize(dw_mul(a, b)); }
INTERNAL wide w_div(wide a, wide b) { return dw_normalize(dw_div(a, b)); }
INTERNAL wide w_select(vint first, wide a, wide b) { return dw_select(first, a, b); }
INTERNAL wide w_mad(wide a, wide b, wide c) { return w_add(dw_mul(a, b), c); }

INTERNAL wide w_sqrt(wide a) { return dw_select(a.hi == 0, a, dw_normalize(dw_sqrt(a))); }

typedef struct {
  float hi, middle, lo;
} split_constant;

#define SPLIT_OF(hi, lo) \
  ((split_constant){(float)(hi), (float)(REST_OF(hi) + (lo)), (float)REST_OF(REST_OF(hi) + (lo))})

INTERNAL wide w_reduce(vfloat x, split_constant c, vfloat n, bool cancels __attribute__((unused))) {
  double_word first = two_product(x, c.hi), second = two_product(x, c.middle);
  second.lo = fma(x, c.lo, second.lo);
  return w_add(w_add(two_sum(first.hi, -n), widen(first.lo)), second);
}

// The terms from `wide_count` on are so small that floats are enough for them.
INTERNAL wide w_evaluate(wide x, constant double *c, int count, int wide_count) {
  wide sum = WIDE_OF(c[count - 1]);
#pragma unroll
  for (int i = count - 2; i >= 0; i--)
    sum = i >= wide_count ? widen(fma(sum.hi, x.hi, (float)c[i])) : w_mad(sum, x, WIDE_OF(c[i]));
  return sum;
}

INTERNAL vfloat w_round_changed(wide a, vfloat change, vint n) {
  return scale_rounding_once(fast_two_sum(a.hi, fma(a.hi, change, a.lo)), n);
}

INTERNAL vint w_is_near_midpoint(wide a, int error_bits) {
  const float error = POW2(-error_bits);
  return a.hi + fma(a.hi, error, a.lo) != a.hi + fma(a.hi, -error, a.lo);
}
