// Conversions among half, float and double. ELEMENT is float.
#pragma once

#include "base/real.h"

#define HALF_SIGN 0x8000U
#define HALF_INFINITY 0x7c00U
#define HALF_QUIET 0x0200U
// A float has 13 more mantissa bits than a half, and an exponent bias of 127 in place of 15.
#define HALF_SHIFT 13
#define HALF_REBIAS ((127U - 15) << MANTISSA_BITS)

// Widens a half exactly. A normal half moves its fields and changes its bias, and infinity and NaN
// add the bias twice to fill the exponent field. A subnormal half is its mantissa times 2^-24.
INTERNAL vfloat PRIMITIVE(half_to_float_rte)(vhalf x) {
  vuint h = CAST(vuint, AS(vushort, x));
  vuint a = h & (HALF_SIGN - 1);
  vuint normal =
      (a << HALF_SHIFT) + (a >= HALF_INFINITY ? (vuint)(2 * HALF_REBIAS) : (vuint)HALF_REBIAS);
  vuint subnormal = bits(CAST(vfloat, AS(vint, a)) * 0x1p-24f);
  return from_bits((a < 0x400U ? subnormal : normal) | (h & HALF_SIGN) << 16);
}

INTERNAL vfloat half_to_float(vhalf x) { return PRIMITIVE(half_to_float_rte)(x); }

INTERNAL vhalf PRIMITIVE(float_to_half_rte)(vfloat x) {
  vfloat a = fabs(x);
  // Adding just under half an ULP, plus 1 if the result is odd, carries into the result exactly
  // when rounding to nearest even goes up.
  vuint normal = (bits(a) - HALF_REBIAS + 0xfff + (bits(a) >> HALF_SHIFT & 1)) >> HALF_SHIFT;
  // A float in [1/2, 1) has the ULP of the subnormal halves, 2^-24, so adding 1/2 rounds to those.
  vuint subnormal = bits(a + 0.5f) - bits(0.5f);
  vuint h = a < 0x1p-14f ? subnormal : a < 0x1p16f ? normal : (vuint)HALF_INFINITY;
  h = is_nan(x) ? HALF_INFINITY | HALF_QUIET | (bits(a) >> HALF_SHIFT & 0x3ff) : h;
  return AS(vhalf, CAST(vushort, h | (bits(x) >> 16 & HALF_SIGN)));
}

// The directed conversions round to nearest, convert back to see on which side of x that fell, and
// move one ULP if the mode requires it.
INTERNAL vhalf float_to_half_directed(vfloat x, enum rounding mode) {
  vhalf nearest = PRIMITIVE(float_to_half_rte)(x);
  vfloat y = half_to_float(nearest);
  vint step = rounding_step(mode, has_sign_bit(x), y > x, y < x);
  return AS(vhalf, (vushort)(AS(vushort, nearest) + CAST(vushort, step)));
}

INTERNAL vfloat double_to_float(vdouble x, enum rounding mode) {
  vfloat nearest = CAST(vfloat, x);
  vdouble y = CAST(vdouble, nearest);
  vint step = rounding_step(mode, has_sign_bit(nearest), CAST(vint, y > x), CAST(vint, y < x));
  return from_bits(bits(nearest) + AS(vuint, step));
}

#define STAMP(mode) \
  INTERNAL vhalf PRIMITIVE(float_to_half, mode)(vfloat x) { \
    return float_to_half_directed(x, ROUND##mode); \
  }
STAMP(_rtz)
STAMP(_rtp)
STAMP(_rtn)
#undef STAMP

#define STAMP(mode) \
  INTERNAL vfloat PRIMITIVE(double_to_float, mode)(vdouble x) { \
    return double_to_float(x, ROUND##mode); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP

// Converts to float with rounding to odd: truncates, and sets the last bit if that was inexact.
// Rounding this float to half gives the same result as rounding x to half directly.
INTERNAL vfloat PRIMITIVE(narrow_to_odd)(vdouble x) {
  vfloat y = PRIMITIVE(double_to_float_rtz)(x);
  return CAST(vint, CAST(vdouble, y) != x) ? from_bits(bits(y) | 1) : y;
}

#define STAMP(mode) \
  INTERNAL vhalf PRIMITIVE(double_to_half, mode)(vdouble x) { \
    return PRIMITIVE(float_to_half, mode)(PRIMITIVE(narrow_to_odd)(x)); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP
