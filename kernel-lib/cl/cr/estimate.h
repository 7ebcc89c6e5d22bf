// The estimate of a correctly rounded builtin's result, and its rounding test (Ziv, 1991).
//
// If all the numbers within the estimate's error bound round to one float, so does the exact
// result. That fails for about one input in 2^15, which then goes to cr/accurate/.
//
// A builtin NAME has a function NAME_estimate, whose last parameter is `is_general`. The fast path
// passes false, and gets an estimate for ordinary arguments with a normal result. With true, the
// estimate holds for any arguments. cr/export.inc makes the builtin of the two.
#pragma once

#include "cr/wide.h"

// An estimate's relative error is below 2^-ERROR_BITS, unless it says otherwise.
#define ERROR_BITS 40

typedef struct {
  // The result is value 2^n, negated where the top bit of `sign` is set.
  wide value;
  vint n;
  vuint sign;
  // If `error_varies`, the error bound is `growth` times the usual one.
  bool error_varies;
  vfloat growth;
  // The lanes that need the general estimate.
  vint is_rare;
  // The lanes whose result is `special`, which is a value that the specification prescribes.
  vint is_special;
  vfloat special;
} estimate;

INTERNAL estimate estimate_of(wide value, vint n, vint is_rare) {
  return (estimate){.value = value, .n = n, .growth = 1, .is_rare = is_rare};
}

INTERNAL estimate with_sign(estimate y, vuint sign) {
  y.sign ^= sign;
  return y;
}

INTERNAL estimate with_growth(estimate y, vfloat growth) {
  y.error_varies = true;
  y.growth = growth;
  return y;
}

// Prescribes the result of some lanes, which must be rare or have NaN as their value. A later call
// takes precedence.
INTERNAL estimate with_special(estimate y, vint lanes, vfloat special) {
  y.is_special |= lanes;
  y.special = lanes ? special : y.special;
  return y;
}

// A rounded estimate, and the lanes in which it may not be the result.
typedef struct {
  vfloat value;
  vint is_doubtful;
} rounded;

INTERNAL rounded round_general(estimate y) {
  vfloat error = y.growth * POW2(-ERROR_BITS);
  vfloat inner = w_round_changed(y.value, -error, y.n);
  vfloat outer = w_round_changed(y.value, error, y.n);
  return (rounded){y.is_special ? y.special : xor_sign(outer, y.sign),
                   (inner != outer) & !y.is_special};
}

// The mask shows only whether any lane is doubtful.
INTERNAL rounded round_fast(estimate y) {
  vfloat error = y.growth * POW2(-ERROR_BITS);
  vint is_near = y.error_varies
                     ? w_round_changed(y.value, -error, 0) != w_round_changed(y.value, error, 0)
                     : w_is_near_midpoint(y.value, ERROR_BITS);
  vfloat scaled = from_bits(bits(narrow(y.value)) + (AS(vuint, y.n) << MANTISSA_BITS));
  return (rounded){xor_sign(scaled, y.sign), is_near | y.is_rare};
}

// An argument x 2^n, where x has been brought into the range that the estimates need.
typedef struct {
  vfloat x;
  vint n;
  vint is_rare;
} rescaled;

// Gives the lanes with `is_rare` this exponent.
INTERNAL rescaled with_exponent(vfloat x, int exponent, vint is_rare, bool is_general) {
  if (!is_general)
    return (rescaled){x, 0, is_rare};
  unpacked parts = unpack(x);
  return (rescaled){is_rare ? parts.mantissa * POW2(exponent) : x,
                    is_rare ? parts.exponent - exponent : (vint)0, is_rare};
}

// Below 2^TINY_EXPONENT, a function with a simple zero or pole at 0 is proportional to x or to
// 1 / x, to within the error bound.
#define TINY_EXPONENT (-48)

// Scales up a tiny x other than zero.
INTERNAL rescaled magnify(vfloat x, bool is_general) {
  vint is_tiny = bits(fabs(x)) - 1 < bits(POW2(TINY_EXPONENT)) - 1;
  return with_exponent(x, TINY_EXPONENT, is_tiny, is_general);
}

// The estimate of an odd function with a simple zero at 0, from its value at a = |x|.
INTERNAL estimate odd_estimate(wide value, rescaled a, vfloat x) {
  return with_sign(estimate_of(value, a.n, a.is_rare), bits(x));
}

// The integer that is nearest to some number below 2^22, as a float and as an int.
typedef struct {
  vfloat real;
  vint n;
} integer;

// Takes the sum of a number and ROUND_SHIFT.
INTERNAL integer from_shifted(vfloat shifted_n) {
  return (integer){shifted_n - ROUND_SHIFT, AS(vint, bits(shifted_n) - bits(ROUND_SHIFT))};
}

// Whether x may lie exactly between two halves. Adding the least normal half moves a midpoint
// between two subnormal ones into the first binade.
INTERNAL vint may_be_half_midpoint(vfloat x) {
  vfloat a = fabs(x) < 0x1p-14f ? fabs(x) + 0x1p-14f : fabs(x);
  return ((bits(a) & 0x1fff) == 0x1000) & (a < 0x1p16f);
}
