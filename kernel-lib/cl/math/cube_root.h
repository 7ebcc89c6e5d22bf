// The reciprocal cube root, from which both tiers compute cbrt.
#pragma once

#include "fitted/cbrt.h"
#include "math/polynomial.h"

// Returns a^(-1/3) to within 3.5 %. Read as an integer, the bits of a number are nearly a scaled
// and biased logarithm. So the result's bits are 4/3 of the bits of 1, minus 1/3 of the bits of a.
// Only the top `kept` mantissa bits take part, and an offset of 1/15 centres the error.
INTERNAL vreal inverse_cbrt_approx(vreal a) {
  const int kept = 12;
  const int start = (4 * EXPONENT_BIAS << kept) / 3 - (1 << kept) / 15;
  vreal top = small_uint_to_real(bits(a) >> (MANTISSA_BITS - kept), 0);
  return from_bits(bits(fma(top, -1 / (real)3, ROUND_SHIFT + start)) << (MANTISSA_BITS - kept));
}

// Returns a^(-1/3) with over half the digits of a real. For an estimate y, let e = 1 - a y^3. Then
// a^(-1/3) = y (1 - e)^(-1/3) = y (1 + e CBRT_TAIL(e)).
INTERNAL vreal inverse_cbrt(vreal a) {
  vreal y = inverse_cbrt_approx(a);
  vreal e = fma(-a * y, y * y, 1);
  return fma(y * e, polynomial(e, CBRT_TAIL), y);
}
