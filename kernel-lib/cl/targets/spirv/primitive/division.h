// Correctly rounded division and square root for an OpenCL runtime. Its own are correctly rounded
// in double. In float they may be 2.5 and 3 ULP off, unless whoever builds the module passes
// -cl-fp32-correctly-rounded-divide-sqrt.
//
// A step of Newton's method brings such an estimate to one of the two floats beside the exact
// result. Remainders, which an fma gives exactly, then show which is nearer.
#pragma once

#include "base/real.h"

#if WORD_BITS == 64
#include "common/primitive/division.h"
#else
#include "primitive/estimate.h"
#include "primitive/fma.h"

INTERNAL vreal tame_quotient(vreal a, vreal b) {
  vreal rough = rough_quotient(1, b);
  vreal inverse = fma(fma(-b, rough, 1), rough, rough);
  vreal first = a * inverse;
  vreal q = fma(fma(-b, first, a), inverse, first);
  vreal rest = fma(-b, q, a);
  vreal other = from_bits(bits(q) + (has_sign_bit(rest) == has_sign_bit(a) ? (vword)1 : (vword)-1));
  return magnitude(fma(-b, other, a)) < magnitude(rest) ? other : q;
}

// s is the rounded root exactly if s below < x <= s above, for its two neighbours (Tuckerman).
INTERNAL vreal tame_root(vreal x) {
  vreal rough = rough_root(x);
  vreal s = fma(fma(-rough, rough, x), rough_quotient(0.5f, rough), rough);
  vreal below = from_bits(bits(s) - 1);
  vreal above = from_bits(bits(s) + 1);
  return x == 0 ? x : fma(-s, above, x) > 0 ? above : fma(-s, below, x) <= 0 ? below : s;
}

// Between this and its reciprocal, no quotient or remainder overflows or underflows.
#define TAME_LIMIT 0x1p50f

INTERNAL vmask is_tame(vreal x) {
  return (magnitude(x) > 1 / TAME_LIMIT) & (magnitude(x) < TAME_LIMIT);
}

SLOW_PATH vreal quotient_at_any_scale(vreal a, vreal b) {
  unpacked x = unpack(a);
  unpacked y = unpack(b);
  vreal q = tame_quotient(x.mantissa, y.mantissa);
  double_word exact = {q, flip(fma(-q, y.mantissa, x.mantissa), bits(b))};
  vreal scaled = scale_rounding_once(exact, clamp_int(x.exponent - y.exponent, -200, 200));
  // With a zero, an infinity or a NaN, only the sign of any other number counts.
  vreal special =
      rough_quotient(has_exponent(a) ? x.mantissa : a, has_exponent(b) ? y.mantissa : b);
  return has_exponent(a) & has_exponent(b) ? scaled : special;
}

INTERNAL vreal rounded_quotient(vreal a, vreal b) {
  vreal q = tame_quotient(a, b);
  vmask rare = !((is_tame(a) | (bits(a) == 0)) & is_tame(b));
  if (any_lane(rare))
    q = rare ? quotient_at_any_scale(a, b) : q;
  return q;
}

INTERNAL vreal rounded_root(vreal x) {
  vmask tiny = x < 1 / TAME_LIMIT;
  vreal s = tame_root(tiny ? x * (TAME_LIMIT * TAME_LIMIT) : x);
  return x == INFINITY ? x : tiny ? s * (1 / TAME_LIMIT) : s;
}

#endif
