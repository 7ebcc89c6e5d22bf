// Correctly rounded division and square root on an OpenCL runtime. The runtime's own operations are
// correctly rounded in double. In float they may be 2.5 and 3 ULP off, unless whoever builds the
// module passes -cl-fp32-correctly-rounded-divide-sqrt.
//
// A Newton step brings such an estimate to one of the two floats next to the exact result.
// Residuals, which an fma gives exactly, then show which of the two is nearer.
#pragma once

#include "base/real.h"

#if WORD_BITS == 64
#include "common/primitive/division.h"
#else
#include "primitive/estimate.h"
#include "primitive/fma.h"

INTERNAL vreal div_in_range(vreal a, vreal b) {
  vreal estimate = div_estimate(1, b);
  vreal inverse = fma(fma(-b, estimate, 1), estimate, estimate);
  vreal first = a * inverse;
  vreal q = fma(fma(-b, first, a), inverse, first);
  vreal residual = fma(-b, q, a);
  vreal other =
      from_bits(bits(q) + (has_sign_bit(residual) == has_sign_bit(a) ? (vword)1 : (vword)-1));
  return fabs(fma(-b, other, a)) < fabs(residual) ? other : q;
}

// Tuckerman's test: s is the correctly rounded root if and only if s * below < x <= s * above,
// where `below` and `above` are the neighbours of s.
INTERNAL vreal sqrt_in_range(vreal x) {
  vreal estimate = sqrt_estimate(x);
  vreal s = fma(fma(-estimate, estimate, x), div_estimate(0.5f, estimate), estimate);
  vreal below = from_bits(bits(s) - 1);
  vreal above = from_bits(bits(s) + 1);
  return x == 0 ? x : fma(-s, above, x) > 0 ? above : fma(-s, below, x) <= 0 ? below : s;
}

// For operands between this limit and its reciprocal, no quotient or residual overflows or
// underflows.
#define DIV_RANGE_LIMIT 0x1p50f

INTERNAL vmask is_in_range(vreal x) {
  return (fabs(x) > 1 / DIV_RANGE_LIMIT) & (fabs(x) < DIV_RANGE_LIMIT);
}

// Returns a / b for any operands. It divides the mantissas, and passes the residual's sign to
// `scale_rounding_once` so that a subnormal quotient is rounded once.
SLOW_PATH vreal div_at_any_scale(vreal a, vreal b) {
  unpacked x = unpack(a);
  unpacked y = unpack(b);
  vreal q = div_in_range(x.mantissa, y.mantissa);
  double_word exact = {q, xor_sign(fma(-q, y.mantissa, x.mantissa), bits(b))};
  vreal scaled = scale_rounding_once(exact, clamp_int(x.exponent - y.exponent, -200, 200));
  // If one operand is zero, infinite or NaN, only the sign of a finite non-zero one matters.
  vreal special =
      div_estimate(is_finite_nonzero(a) ? x.mantissa : a, is_finite_nonzero(b) ? y.mantissa : b);
  return is_finite_nonzero(a) & is_finite_nonzero(b) ? scaled : special;
}

INTERNAL vreal div_rte(vreal a, vreal b) {
  vreal q = div_in_range(a, b);
  vmask rare = !((is_in_range(a) | (bits(a) == 0)) & is_in_range(b));
  if (any_lane(rare))
    q = rare ? div_at_any_scale(a, b) : q;
  return q;
}

INTERNAL vreal sqrt_rte(vreal x) {
  vmask tiny = x < 1 / DIV_RANGE_LIMIT;
  vreal s = sqrt_in_range(tiny ? x * (DIV_RANGE_LIMIT * DIV_RANGE_LIMIT) : x);
  return x == INFINITY ? x : tiny ? s * (1 / DIV_RANGE_LIMIT) : s;
}

#endif
