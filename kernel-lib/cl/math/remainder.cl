// fmod, remainder and remquo, which are exact.
//
// While the quotient is small enough, its rounded form truncates to the whole one or to one more,
// and an fma gives what is left exactly. Larger quotients are taken that many bits at a time.
#include "math/pair.h"
#include "primitive/division.h"
#include "primitive/fma.h"
#include "primitive/round.h"

#define QUOTIENT_BITS (MANTISSA_BITS - 1)
// remquo gives this many low bits of the quotient.
#define KEPT_BITS 7
// Below this divisor, a rest may be subnormal on the way to a normal result. The processor may be
// set to flush it, so both arguments are enlarged first.
#define SMALL (MIN_NORMAL * POW2(MANTISSA_BITS))

// a = quotient d + rest.
typedef struct {
  vreal quotient, rest;
} division;

// The quotient goes toward zero, or else to the nearest whole number and to the even one from a
// tie.
INTERNAL division divide_once(vreal a, vreal d, bool to_nearest) {
  vreal quotient = round_to_whole(_rtz, rounded_quotient(a, d));
  vreal rest = fma(-quotient, d, a);
  division down = {rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + d : rest};
  if (!to_nearest)
    return down;
  vreal short_by = d - down.rest;
  vmask is_tie = short_by == down.rest;
  vmask up = (short_by < down.rest) | (is_tie & is_odd(bits(down.quotient + ROUNDER)));
  return (division){up ? down.quotient + 1 : down.quotient, up ? -short_by : down.rest};
}

// (a modulo 2^KEPT_BITS d) times `up`, for a larger quotient than that. The loop works on
// mantissas.
SLOW_PATH vreal shrink(vreal a, vreal d, vreal up, vmask wanted) {
  unpacked x = unpack(a);
  unpacked y = unpack(d);
  vmask exponent = y.exponent + KEPT_BITS;
  vreal rest = x.mantissa;
  for (vmask gap = wanted ? x.exponent - exponent : (vmask)0; some_lane(gap > 0);
       gap -= QUOTIENT_BITS - 1)
    rest = divide_once(rest * pow2(clamp_int(gap, 0, QUOTIENT_BITS - 1)), y.mantissa, false).rest;
  return scale(rest * up, exponent);
}

// |x| by |y|. Only the low bits of the quotient are right.
INTERNAL division divide(vreal x, vreal y, bool to_nearest) {
  vreal a = magnitude(x);
  vreal d = magnitude(y);
  division result = divide_once(a, d, to_nearest);
  vmask fits = result.quotient < POW2(QUOTIENT_BITS);
  if (any_lane(!(fits & (d >= SMALL) & (d < INFINITY)))) {
    vmask defined = (a < INFINITY) & (d > 0);
    vmask large = defined & (d < INFINITY) & !fits;
    vreal up = d < SMALL ? (vreal)POW2(MANTISSA_BITS) : (vreal)1;
    division again = divide_once(large ? shrink(a, d, up, large) : a * up, d * up, to_nearest);
    again.rest *= d < SMALL ? (vreal)POW2(-MANTISSA_BITS) : (vreal)1;
    result = (division){defined ? again.quotient : (vreal)0, !defined       ? (vreal)NAN
                                                             : d < INFINITY ? again.rest
                                                                            : a};
  }
  return result;
}

EXPORT vreal _cl_fmod(vreal x, vreal y) { return with_sign_of(divide(x, y, false).rest, x); }

INTERNAL int_pair nearest_division(vreal x, vreal y) {
  division nearest = divide(x, y, true);
  vmask kept = AS(vmask, bits(nearest.quotient + ROUNDER) & ((1 << KEPT_BITS) - 1));
  return (int_pair){flip(nearest.rest, bits(x)),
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
