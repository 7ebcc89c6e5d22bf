// fmod, remainder and remquo, whose results are exact. Each finds r = a - q d, where a = |x|,
// d = |y| and q is an integer.
//
// While a / d < 2^QUOTIENT_BITS, truncating the rounded quotient gives floor(a / d) or one more. An
// fma then gives a - q d exactly, and its sign shows which it was. A larger quotient is found by
// long division, with almost that many bits in each step.
#include "math/pair.h"
#include "primitive/division.h"
#include "primitive/fma.h"
#include "primitive/round.h"

#define QUOTIENT_BITS (MANTISSA_BITS - 1)
// remquo gives this many low bits of the quotient.
#define KEPT_BITS 7
// With a divisor below this, an intermediate remainder may be subnormal although the result is
// normal. The CPU may be set to flush subnormals to zero, so both operands are scaled up first.
#define SMALL (MIN_NORMAL * POW2(MANTISSA_BITS))

// The result of a division: a = quotient d + remainder.
typedef struct {
  vreal quotient, remainder;
} division;

// Divides a by d, for a quotient below 2^QUOTIENT_BITS. The quotient is rounded toward zero, or to
// nearest even if `to_nearest` is set.
INTERNAL division divide_once(vreal a, vreal d, bool to_nearest) {
  vreal quotient = round_to_integral(_rtz, div_rte(a, d));
  vreal remainder = fma(-quotient, d, a);
  division down = {remainder < 0 ? quotient - 1 : quotient,
                   remainder < 0 ? remainder + d : remainder};
  if (!to_nearest)
    return down;
  vreal short_by = d - down.remainder;
  vmask is_tie = short_by == down.remainder;
  vmask up = (short_by < down.remainder) | (is_tie & is_odd(bits(down.quotient + ROUND_SHIFT)));
  return (division){up ? down.quotient + 1 : down.quotient, up ? -short_by : down.remainder};
}

// Returns (a mod 2^KEPT_BITS d) times `up`, by long division of the mantissas. That leaves a small
// quotient with the same low bits. Only the `wanted` lanes, whose quotient is large, run the loop.
SLOW_PATH vreal reduce_dividend(vreal a, vreal d, vreal up, vmask wanted) {
  unpacked x = unpack(a);
  unpacked y = unpack(d);
  vmask exponent = y.exponent + KEPT_BITS;
  vreal remainder = x.mantissa;
  for (vmask gap = wanted ? x.exponent - exponent : (vmask)0; some_lane(gap > 0);
       gap -= QUOTIENT_BITS - 1)
    remainder =
        divide_once(remainder * pow2(clamp_int(gap, 0, QUOTIENT_BITS - 1)), y.mantissa, false)
            .remainder;
  return scale_pow2(remainder * up, exponent);
}

// Divides |x| by |y|, for any operands. Of a large quotient, only the low KEPT_BITS are right.
INTERNAL division divide(vreal x, vreal y, bool to_nearest) {
  vreal a = fabs(x);
  vreal d = fabs(y);
  division result = divide_once(a, d, to_nearest);
  vmask fits = result.quotient < POW2(QUOTIENT_BITS);
  if (any_lane(!(fits & (d >= SMALL) & (d < INFINITY)))) {
    vmask defined = (a < INFINITY) & (d > 0);
    vmask large = defined & (d < INFINITY) & !fits;
    vreal up = d < SMALL ? (vreal)POW2(MANTISSA_BITS) : (vreal)1;
    division again =
        divide_once(large ? reduce_dividend(a, d, up, large) : a * up, d * up, to_nearest);
    again.remainder *= d < SMALL ? (vreal)POW2(-MANTISSA_BITS) : (vreal)1;
    result = (division){defined ? again.quotient : (vreal)0, !defined       ? (vreal)NAN
                                                             : d < INFINITY ? again.remainder
                                                                            : a};
  }
  return result;
}

EXPORT vreal _cl_fmod(vreal x, vreal y) { return copysign(divide(x, y, false).remainder, x); }

// The two results of remquo: the remainder, and the low bits of the quotient with the sign of
// x / y.
INTERNAL int_pair nearest_division(vreal x, vreal y) {
  division nearest = divide(x, y, true);
  vmask kept = AS(vmask, bits(nearest.quotient + ROUND_SHIFT) & ((1 << KEPT_BITS) - 1));
  return (int_pair){xor_sign(nearest.remainder, bits(x)),
                    CAST(vint, has_sign_bit(x) != has_sign_bit(y) ? -kept : kept)};
}

EXPORT vreal _cl_remainder(vreal x, vreal y) { return nearest_division(x, y).value; }

#define EXPORT_REMQUO(space, name) \
  EXPORT vreal name(vreal x, vreal y, space vint *out) { \
    int_pair result = nearest_division(x, y); \
    *out = result.stored; \
    return result.value; \
  } \
  IF_FLOAT(EXPORT vhalf name(vhalf x, vhalf y, space vint *out) { \
    return to_half(name(half_to_float(x), half_to_float(y), out)); \
  })

FOR_EACH_WRITABLE_SPACE(EXPORT_REMQUO, _cl_remquo)
EXPORT_HALF_BINARY(_cl_fmod)
EXPORT_HALF_BINARY(_cl_remainder)
