// Square roots from a target's estimate of 1 / sqrt(x), where that is faster than its divider.
//
// The estimate differs between processors. So each result passes a rounding test, which shows that
// it is the correctly rounded one, or else is computed without the estimate.
#pragma once

#include "primitive/division.h"
#include "primitive/fma.h"

// The bits that the estimate has, or 0 if this type and width should not use one.
#if defined(__AVX512F__) && WIDTH * WORD_BITS >= 512
#define ROUGH_RSQRT_BITS 14
#elif defined(__NVPTX__) && WORD_BITS == 32
#define ROUGH_RSQRT_BITS 22
#else
#define ROUGH_RSQRT_BITS 0
#endif

INTERNAL vreal PRIMITIVE(rough_rsqrt_, ELEMENT)(vreal x) { return div_rte(1, sqrt_rte(x)); }

// Improves an estimate y of 14 bits. With e = 1 - x y^2,
//
//   1 / sqrt(x) = y (1 + e / 2 + 3 e^2 / 8 + 5 e^3 / 16 + ...)
INTERNAL vreal refine_rsqrt(vreal x, vreal y) {
  vreal e = fma(-x * y, y, 1);
  return WORD_BITS == 32 ? fma(0.5f * y, e, y) : fma(y * e, fma(e, 0.375f, 0.5f), y);
}

// Returns 1 / sqrt(x) to 22 bits in float and 40 in double. Zero, infinity and a negative x give
// NaN or infinity.
INTERNAL vreal refined_rsqrt(vreal x) {
  vreal y = ROUGH_RSQRT_BITS > 0 ? PRIMITIVE(rough_rsqrt_, ELEMENT)(x) : div_rte(1, sqrt_rte(x));
  return ROUGH_RSQRT_BITS == 0 || ROUGH_RSQRT_BITS >= 22 ? y : refine_rsqrt(x, y);
}

// Returns 1 - x y^2 for a y near 1 / sqrt(x), with an error far below an ULP of 1.
INTERNAL vreal rsqrt_residual(vreal x, vreal y) {
  double_word root = two_product(x, y);
  return fma(-root.lo, y, fma(-root.hi, y, 1));
}

// After a further step of Newton's method, the relative error is well below half of this.
#define ROOT_MARGIN POW2(WORD_BITS == 32 ? -40 : -74)

// Returns what `sqrt_in_range` does. With AVX-512 a square root in double keeps the divider busy
// for about 30 cycles, which is longer than all the rest of a builtin takes.
INTERNAL vreal sqrt_beside_division(vreal x) {
  if (ROUGH_RSQRT_BITS == 0 || WORD_BITS == 32)
    return sqrt_in_range(x);
  vreal y = refined_rsqrt(x), s = x * y, residual = fma(-s, s, x);
  vreal root = fma(fma(x, ROOT_MARGIN, residual), 0.5f * y, s);
  if (any_lane(root != fma(fma(x, -ROOT_MARGIN, residual), 0.5f * y, s)))
    root = sqrt_in_range(x);
  return root;
}
