// The arithmetic in which the correctly rounded tier estimates its results. A `wide` number has at
// least 46 bits. It is a double where that is fast, and a pair of floats elsewhere.
//
// A pair has only a float's range, so the callers keep each number that matters between 2^-100 and
// 2^127. The results of the two forms differ in their last bits, and so do those with and without
// an FMA instruction. The rounding test in cr/estimate.h removes those differences.
#pragma once

#include "fitted/cr.h"
#include "math/mad.h"

#ifndef WIDE_IS_PAIR
#if defined(__x86_64__) || defined(__aarch64__) || defined(__riscv) || defined(__gfx942__)
#define WIDE_IS_PAIR 0
#else
#define WIDE_IS_PAIR 1
#endif
#endif

#if WIDE_IS_PAIR
#include "cr/wide_pair.h"
#else
#include "cr/wide_double.h"
#endif

INTERNAL wide w_sub(wide a, wide b) { return w_add(a, w_neg(b)); }
INTERNAL wide w_square(wide a) { return w_mul(a, a); }

#define w_polynomial(x, coefficients) \
  w_evaluate((x), (coefficients), LENGTH(coefficients), coefficients##_WIDE)

// Returns s P(s^2).
#define w_odd_polynomial(s, coefficients) w_mul((s), w_polynomial(w_square(s), coefficients))
