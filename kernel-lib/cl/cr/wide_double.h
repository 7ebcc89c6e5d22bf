// Wide numbers as doubles. cr/wide_pair.h has the same functions.
#pragma once

#include "math/square_root.h"

typedef vdouble wide;

// A constant, from a double.
#define WIDE_OF(constant) ((wide)(constant))

INTERNAL wide widen(vfloat x) { return CAST(wide, x); }
INTERNAL vfloat narrow(wide a) { return CAST(vfloat, a); }

INTERNAL wide w_neg(wide a) { return -a; }
INTERNAL wide w_add(wide a, wide b) { return a + b; }
INTERNAL wide w_mul(wide a, wide b) { return a * b; }
INTERNAL wide w_div(wide a, wide b) { return a / b; }
INTERNAL wide w_select(vint first, wide a, wide b) { return CAST(vlong, first) ? a : b; }

INTERNAL wide w_mad(wide a, wide b, wide c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

// Takes a >= 0. From an estimate y of 1 / sqrt(a), s = a y gets one step of Newton's method.
INTERNAL wide w_sqrt(wide a) {
  if (ROUGH_RSQRT_BITS == 0)
    return __builtin_elementwise_sqrt(a);
  wide y = widen(refined_rsqrt(select_max(MIN_NORMAL, narrow(a)))), s = a * y;
  return w_mad(w_mad(-s, s, a), 0.5 * y, s);
}

// A constant to about 80 bits. The product of its high word with a float is exact.
typedef struct {
  double hi, lo;
} split_constant;

#define SPLIT_OF(hi, lo) ((split_constant){(hi), (lo)})

// Returns x c - n, where that is at most about 1. If `cancels` is false, the result may have an
// error of 2^-53 |n|.
INTERNAL wide w_reduce(vfloat x, split_constant c, vfloat n, bool cancels) {
  return cancels ? w_mad(widen(x), c.lo, w_mad(widen(x), c.hi, -widen(n)))
                 : w_mad(widen(x), c.hi + c.lo, -widen(n));
}

// Evaluates a polynomial. A long one has separate chains for its odd and its even terms.
INTERNAL wide w_evaluate(wide x, constant double *c, int count,
                         int wide_count __attribute__((unused))) {
  const int chains = count < 8 ? 1 : 2;
  wide sums[2], power = chains == 1 ? x : x * x;
#pragma unroll
  for (int i = count - 1; i >= 0; i--)
    sums[i % chains] = i + chains < count ? w_mad(sums[i % chains], power, c[i]) : (wide)c[i];
  return chains == 1 ? sums[0] : w_mad(sums[1], x, sums[0]);
}

// Returns a (1 + change) 2^n, rounded to a float, for |n| <= 250.
INTERNAL vfloat w_round_changed(wide a, vfloat change, vint n) {
  return narrow(w_mad(a, widen(change), a) * AS(wide, CAST(vulong, n + 1023) << 52));
}

// Whether a is within about 2^-error_bits, relatively, of a midpoint between two normal floats. The
// 29 bits that a float lacks are then near 2^28. The lanes of the mask are in some other order, as
// interleaving the two halves of a vector is cheaper than packing them.
INTERNAL vint w_is_near_midpoint(wide a, int error_bits) {
  const uint distance = 1U << (53 - error_bits);
#if WIDTH >= 4
  vuint lost = AS(vuint, (AS(vulong, a).lo & 0xffffffff) | AS(vulong, a).hi << 32);
#else
  vuint lost = CAST(vuint, AS(vulong, a));
#endif
  return ((lost + (distance - (1U << 28))) & ((1U << 29) - 2 * distance)) == 0;
}
